package host

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Go's compiler moves nothing out of a loop, and finding a row or an argument costs more than a stencil's arithmetic.

// hoisted returns a body with plain loops for its Items loops, and with what they can all share moved before each loop.
// It leaves outer loops to be printed by themselves. params are those of the body's function.
func (p *printer) hoisted(body ir.Body, params ...*ir.Var) ir.Body {
	h := &hoister{printer: p, addressed: ir.Addressed(body.Stmts()), written: ir.Written(body.Reached())}
	body = h.body(body)
	h.setApart(body, params)
	return body
}

type hoister struct {
	*printer
	addressed, written ir.Roots
}

func (h *hoister) body(body ir.Body) (hoisted ir.Body) {
	for _, s := range body {
		if loop, is := s.(*ir.Parallel); is {
			if loop.Level == ir.Items {
				hoisted = append(hoisted, h.body(h.itemLoops(loop))...)
			} else {
				hoisted = append(hoisted, s)
			}
			continue
		}
		for _, inner := range s.Parts().Bodies {
			*inner = h.body(*inner)
		}
		switch s := s.(type) {
		case *ir.Loop:
			hoisted = append(hoisted, h.outOf(s)...)
			hoisted = append(hoisted, s)
		case *ir.Count:
			hoisted = append(hoisted, h.outOf(s)...)
			hoisted = append(hoisted, h.promoted(s)...)
		default:
			hoisted = append(hoisted, s)
		}
	}
	return hoisted
}

// hoisting is the work on one loop.
type hoisting struct {
	*hoister
	// varying has the variables that the loop declares or writes.
	varying ir.Roots
	before  ir.Body
	// known has the variable for each expression that has been hoisted, under its Key.
	known map[string]*ir.Var
}

// outOf returns the statements that it has moved out of a loop.
func (h *hoister) outOf(loop ir.Stmt) ir.Body {
	g := &hoisting{hoister: h, varying: ir.Body{loop}.Varying(), known: map[string]*ir.Var{}}
	body := loop.Parts().Bodies[0]
	count, _ := loop.(*ir.Count)
	var kept ir.Body
	for _, s := range *body {
		if !g.moves(s, kept, count != nil && count.IsNeverEmpty()) {
			kept = append(kept, s)
		}
	}
	*body = kept
	g.flattenRows(kept)
	for s := range kept.Stmts() {
		g.replaceIn(s)
	}
	if count == nil {
		g.replaceIn(loop)
	}
	return g.before
}

// moves moves a statement before the loop if it can. earlier are those before it that have stayed.
func (g *hoisting) moves(s ir.Stmt, earlier ir.Body, hasTurns bool) bool {
	switch s := s.(type) {
	case *ir.Declare:
		if g.written[s.Var] || g.addressed[s.Var] || s.Var.Type.Holds(ir.Array) || !g.isInvariant(s.Value) {
			return false
		}
		delete(g.varying, s.Var)
	case *ir.Check:
		if !hasTurns || s.Fails.Op == ir.Const || !g.isInvariant(s.Fails) || !g.isReachedFirst(s, earlier) {
			return false
		}
	default:
		return false
	}
	g.before = append(g.before, s)
	return true
}

// isReachedFirst reports whether the first turn comes to a check, unless it panics on the same line.
func (g *hoisting) isReachedFirst(check *ir.Check, earlier ir.Body) bool {
	return !slices.ContainsFunc(earlier, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Declare, *ir.Assign:
			return false
		case *ir.Check:
			return g.sites.Line(s.Site.Pos) != g.sites.Line(check.Site.Pos)
		default:
			return true
		}
	})
}

func (g *hoisting) isInvariant(e *ir.Expr) bool { return ir.IsInvariant(e, g.varying) }

func (g *hoisting) replaceIn(s ir.Stmt) {
	if assign, is := s.(*ir.Assign); is {
		assign.To, assign.Value = g.replaceOperands(assign.To), g.replace(assign.Value)
		return
	}
	for _, e := range s.Parts().Exprs {
		*e = g.replace(*e)
	}
}

// replace puts a variable in place of each part of an expression that is worth hoisting.
func (g *hoisting) replace(e *ir.Expr) *ir.Expr {
	if !g.isWorthHoisting(e) || !g.isInvariant(e) {
		if e.Op == ir.Address || e.Op == ir.Whole {
			return e.WithArgs(g.replaceOperands)
		}
		return e.WithArgs(g.replace)
	}
	key := e.Key()
	if g.known[key] == nil {
		g.known[key] = &ir.Var{Name: hoistedName(e), Type: e.Type}
		g.before = append(g.before, &ir.Declare{Var: g.known[key], Value: e})
	}
	return ir.Use(g.known[key])
}

// replaceOperands is replace for a place, which must stay the same place.
func (g *hoisting) replaceOperands(place *ir.Expr) *ir.Expr {
	return place.WithArgs(func(arg *ir.Expr) *ir.Expr {
		if place.IsMember() && arg == place.Args[0] {
			return g.replaceOperands(arg)
		}
		return g.replace(arg)
	})
}

func (g *hoisting) isWorthHoisting(e *ir.Expr) bool {
	if e.Op == ir.Variable || e.Type.Holds(ir.Array, ir.Struct, ir.Access) {
		return false
	}
	if e.Op == ir.Min || e.Op == ir.Max { // as in the limit of a loop over a group's share
		return true
	}
	return !e.All(func(part *ir.Expr) bool { return part.Var != g.kernel.Args && part.Type.Kind != ir.Access })
}

func hoistedName(e *ir.Expr) string {
	switch {
	case e.Op == ir.Select:
		return "field" + e.Args[0].Type.Fields[e.Int].Name
	case e.Op == ir.Row:
		return "row"
	case e.Type.Kind == ir.Bool:
		return "holds"
	}
	return "fixed"
}
