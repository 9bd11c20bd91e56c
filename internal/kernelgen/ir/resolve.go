package ir

// Definitions has the values of variables that never change.
type Definitions map[*Var]*Expr

// DefinitionsIn returns those of the variables that a body declares.
func DefinitionsIn(b Body) Definitions {
	definitions, written := Definitions{}, Written(b.Reached())
	for declare := range Find[*Declare](b.Stmts()) {
		if !written[declare.Var] {
			definitions[declare.Var] = declare.Value
		}
	}
	return definitions
}

// maxResolved bounds the variables that Resolve replaces, because a chain of definitions can double the result with each.
const maxResolved = 200

// Resolve returns e in terms of variables that have no definition. The caller must make
// sure that all which the result reads is the same as where the definitions were.
func (d Definitions) Resolve(e *Expr) *Expr {
	left := maxResolved
	var resolve func(*Expr) *Expr
	resolve = func(e *Expr) *Expr {
		if (e.Op == Address || e.Op == Whole) && e.Args[0].Base().Op == Variable && d[e.Args[0].Base().Var] != nil {
			return e // a value has no address
		}
		if e.Op == Variable && d[e.Var] != nil && left > 0 {
			left--
			return resolve(d[e.Var])
		}
		return Simplify(e.WithArgs(resolve))
	}
	return resolve(e)
}

// WithoutSlices replaces the lengths of slices with what they were made from.
func (e *Expr) WithoutSlices() *Expr {
	if e.Op != Len && e.Op != Cap {
		return Simplify(e.WithArgs((*Expr).WithoutSlices))
	}
	switch x := e.Args[0]; {
	case x.Op == Elements:
		return PropertyOf("Len", x.Args[0]).WithoutSlices()
	case x.Op == Row:
		return PropertyOf("Size", x.Args[0], IntConst(len(x.Args)-1)).WithoutSlices()
	case x.Op == Reslice && e.Op == Len:
		return New(Sub, IntType, x.Args[2], x.Args[1]).WithoutSlices()
	case x.Op == Reslice:
		return New(Sub, IntType, x.Args[3], x.Args[1]).WithoutSlices()
	}
	return e.WithArgs((*Expr).WithoutSlices)
}
