package ir

import "go/token"

// Kernel is one instance of a kernel.
type Kernel struct {
	Name     string
	Pos      token.Pos
	FastMath bool
	// Args is the codelet's arguments. Nothing assigns to it or takes its address.
	Args *Var
	Body Body
}

// Func is a helper function. It has no Parallel loop and no Fold, and never calls itself.
type Func struct {
	Name    string
	Params  []*Var
	Results []*Type
	Body    Body
}

// Body is a list of statements. It is the scope of the variables that they declare.
type Body []Stmt

// Stmt is a pointer to one of the structs below.
type Stmt interface{ Parts() Parts }

// Parts is what a statement is made of, in a form that lets a pass change it.
type Parts struct {
	Exprs    []**Expr
	Bodies   []*Body
	Declares []*Var
}

// Label is the target of jumps.
type Label struct{ Name string }

// Site is a place that can panic.
type Site struct {
	Pos  token.Pos
	Text string
}

// Declare makes a variable.
type Declare struct {
	Var   *Var
	Value *Expr
}

// Assign stores in a place.
type Assign struct {
	To, Value *Expr
	Pos       token.Pos
	// NeverWraps says that Value is a sum of ints which always fits one.
	NeverWraps bool
}

// Check panics if Fails is true.
type Check struct {
	Fails *Expr
	Site  Site
}

// Call declares its results.
type Call struct {
	Func    *Func
	Args    []*Expr
	Results []*Var
}

// Atomic is one of package par's Add, Min, Max, CompareAndSwap and Load. It declares Result, if that is not nil.
type Atomic struct {
	Name    string
	Pointer *Expr
	Args    []*Expr
	Result  *Var
	Pos     token.Pos
}

// Fold is par.Sum or par.Scan. It declares Result.
type Fold struct {
	Scan   bool
	Slice  *Expr
	Result *Var
	Pos    token.Pos
}

// Copy copies Count elements between two slices, which may overlap.
type Copy struct {
	To, From, Count *Expr
	Pos             token.Pos
}

// If chooses one of two bodies.
type If struct {
	Cond       *Expr
	Then, Else Body
	// Prechecks says that Else has a copy of the loop in Then, which makes its checks beforehand or afterwards.
	Prechecks bool
}

// Block is a body that jumps can leave.
type Block struct {
	Label *Label
	Body  Body
}

// Loop repeats its body while Cond holds.
type Loop struct {
	Label *Label
	Cond  *Expr
	Body  Body
}

// Count has a turn for each Index from From to below To, which are evaluated once. Nothing else changes Index.
type Count struct {
	Label    *Label
	Index    *Var
	From, To *Expr
	Body     Body
	// Backwards starts with the last turn.
	Backwards bool
	// NotEmpty says that there is at least one turn.
	NotEmpty bool
	// Independent says that the turns neither panic nor depend on each other.
	Independent bool
}

// Level is a kind of parallel loop.
type Level uint8

// The levels are named as in package par.
const (
	Each Level = iota + 1
	Groups
	Items
)

// Parallel is a loop whose turns may run at once. No jump leaves it, and nothing else changes its Indices.
type Parallel struct {
	Label   *Label
	Level   Level
	Indices []*Var
	Counts  []*Expr
	Body    Body
	Pos     token.Pos
}

// Jump leaves the statement that has a label, or with Next starts that loop's next turn.
type Jump struct {
	Label *Label
	Next  bool
}

// Return ends a function or the kernel.
type Return struct{ Values []*Expr }

func addresses(exprs []*Expr) (each []**Expr) {
	for i := range exprs {
		each = append(each, &exprs[i])
	}
	return each
}

// Parts makes s a Stmt.
func (s *Declare) Parts() Parts { return Parts{Exprs: []**Expr{&s.Value}, Declares: []*Var{s.Var}} }

// Parts makes s a Stmt.
func (s *Assign) Parts() Parts { return Parts{Exprs: []**Expr{&s.To, &s.Value}} }

// Parts makes s a Stmt.
func (s *Check) Parts() Parts { return Parts{Exprs: []**Expr{&s.Fails}} }

// Parts makes s a Stmt.
func (s *Call) Parts() Parts { return Parts{Exprs: addresses(s.Args), Declares: s.Results} }

// Parts makes s a Stmt.
func (s *Atomic) Parts() Parts {
	parts := Parts{Exprs: append(addresses(s.Args), &s.Pointer)}
	if s.Result != nil {
		parts.Declares = []*Var{s.Result}
	}
	return parts
}

// Parts makes s a Stmt.
func (s *Fold) Parts() Parts { return Parts{Exprs: []**Expr{&s.Slice}, Declares: []*Var{s.Result}} }

// Parts makes s a Stmt.
func (s *Copy) Parts() Parts { return Parts{Exprs: []**Expr{&s.To, &s.From, &s.Count}} }

// Parts makes s a Stmt.
func (s *If) Parts() Parts { return Parts{Exprs: []**Expr{&s.Cond}, Bodies: []*Body{&s.Then, &s.Else}} }

// Parts makes s a Stmt.
func (s *Block) Parts() Parts { return Parts{Bodies: []*Body{&s.Body}} }

// Parts makes s a Stmt.
func (s *Loop) Parts() Parts { return Parts{Exprs: []**Expr{&s.Cond}, Bodies: []*Body{&s.Body}} }

// Parts makes s a Stmt.
func (s *Count) Parts() Parts {
	return Parts{Exprs: []**Expr{&s.From, &s.To}, Bodies: []*Body{&s.Body}, Declares: []*Var{s.Index}}
}

// Parts makes s a Stmt.
func (s *Parallel) Parts() Parts {
	return Parts{Exprs: addresses(s.Counts), Bodies: []*Body{&s.Body}, Declares: s.Indices}
}

// Parts makes s a Stmt.
func (s *Jump) Parts() Parts { return Parts{} }

// Parts makes s a Stmt.
func (s *Return) Parts() Parts { return Parts{Exprs: addresses(s.Values)} }
