package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A place is some memory: a variable, and the steps from there. The zero value is memory that is not known.
//
// Each step ends in a slash, and is a field's name or one of the constants below. So the
// elements of the slice p.xs are p with "*/xs/*/", and any one of them has "#/" after that.
type place struct {
	root *types.Var
	path string
}

const (
	// indirect follows a pointer or a slice.
	indirect = "*/"
	// some takes an element, or several. Two places with this step need not be the same.
	some = "#/"
	// wrapped leads from a parameter that is a handle to whatever its caller has wrapped.
	wrapped = "@/"
)

func (p place) known() bool { return p.root != nil }

func (p place) exact() bool { return p.known() && !strings.Contains(p.path, some) }

func (p place) then(steps string) place {
	if p.known() {
		p.path += steps
	}
	return p
}

// leadsTo returns the steps from p to q, if there are any.
func (p place) leadsTo(q place) (steps string, leads bool) {
	steps, leads = strings.CutPrefix(q.path, p.path)
	return steps, leads && p.known() && p.root == q.root
}

// redirects reports whether q is other memory after an assignment to p.
func (p place) redirects(q place) bool {
	steps, leads := p.leadsTo(q)
	return leads && (strings.Contains(steps, indirect) || strings.Contains(steps, wrapped))
}

func (p place) contains(q place) bool {
	_, leads := p.leadsTo(q)
	return leads && !p.redirects(q)
}

func (p place) overlaps(q place) bool { return p.contains(q) || q.contains(p) }

// String names the variable or field as the program does.
func (p place) String() string {
	names := []string{p.root.Name()}
	for step := range strings.SplitAfterSeq(p.path, "/") {
		if step == some {
			break
		}
		if step != indirect && step != wrapped && step != "" {
			names = append(names, strings.TrimSuffix(step, "/"))
		}
	}
	return strings.Join(names, ".")
}

// addressed returns x for &x, and nil for anything else.
func addressed(e ast.Expr) ast.Expr {
	if unary, is := ast.Unparen(e).(*ast.UnaryExpr); is && unary.Op == token.AND {
		return unary.X
	}
	return nil
}

func (c *checker) underlying(e ast.Expr) types.Type {
	if t := c.info.TypeOf(e); t != nil {
		return t.Underlying()
	}
	return nil
}

// placeOf returns the memory that e reads or, on the left of an assignment, writes.
func (c *checker) placeOf(e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return place{root: c.variableOf(e)}
	case *ast.StarExpr:
		return c.behind(e.X)
	case *ast.IndexExpr:
		return c.elementsOf(e.X).then(some)
	case *ast.SelectorExpr:
		if selection := c.info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			return c.placeOf(e.X).then(fieldSteps(selection))
		}
	}
	return place{}
}

func fieldSteps(selection *types.Selection) (steps string) {
	t := selection.Recv()
	for _, i := range selection.Index() {
		if pointer, is := t.Underlying().(*types.Pointer); is {
			steps += indirect
			t = pointer.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		steps += field.Name() + "/"
		t = field.Type()
	}
	return steps
}

// behind returns the memory that a slice or a pointer refers to.
func (c *checker) behind(e ast.Expr) place {
	if x := addressed(e); x != nil {
		return c.placeOf(x)
	}
	if cut, is := ast.Unparen(e).(*ast.SliceExpr); is {
		if cut.Low != nil || cut.High != nil {
			return c.elementsOf(cut.X).then(some)
		}
		return c.elementsOf(cut.X)
	}
	switch c.underlying(e).(type) {
	case *types.Slice, *types.Pointer:
		return c.placeOf(e).then(indirect)
	}
	return place{}
}

// elementsOf is behind, and also takes an array.
func (c *checker) elementsOf(e ast.Expr) place {
	if _, is := c.underlying(e).(*types.Array); is {
		return c.placeOf(e)
	}
	return c.behind(e)
}

// through returns where some steps lead from a parameter that is given the value e.
func (c *checker) through(e ast.Expr, steps string) place {
	if rest, is := strings.CutPrefix(steps, indirect); is {
		return c.behind(e).then(rest)
	}
	literal, is := ast.Unparen(e).(*ast.CompositeLit)
	if !is {
		return c.placeOf(e).then(steps)
	}
	fields, is := c.underlying(literal).(*types.Struct)
	if !is {
		return place{}
	}
	for i, value := range literal.Elts {
		name := fields.Field(i).Name()
		if pair, keyed := value.(*ast.KeyValueExpr); keyed {
			name, value = pair.Key.(*ast.Ident).Name, pair.Value
		}
		if rest, is := strings.CutPrefix(steps, name+"/"); is {
			return c.through(value, rest)
		}
	}
	return place{}
}
