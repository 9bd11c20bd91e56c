package precheck

import (
	"maps"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// nest is the copy of a loop, with the loops inside it, while it loses its checks.
type nest struct {
	loop ir.Stmt
	// before runs first. Then, unless one of the risks is true, no check that has been removed could have failed.
	before  ir.Body
	risks   []*ir.Expr
	removed int

	// varying is all that may change while the loop runs, and shared what other turns of a parallel loop may change.
	varying, shared ir.Roots
	definitions     ir.Definitions
	// counters has a span for the counter of each loop that the statement in hand lies in.
	counters map[*ir.Var]span
}

func newNest(loop ir.Stmt, shared ir.Roots) *nest {
	all := ir.Body{loop}
	n := &nest{loop: loop, varying: all.Varying(), shared: shared, definitions: ir.DefinitionsIn(all), counters: map[*ir.Var]span{}}
	maps.Copy(n.varying, shared)
	return n
}

// enter adds a statement's counter to counters, if it has one, until leave is called.
func (n *nest) enter(s ir.Stmt) (leave func()) {
	counter, values, found := n.counterOf(s)
	if found {
		n.counters[counter] = values
	}
	return func() { delete(n.counters, counter) }
}

// visit calls f for the body of s and for each that is nested in it, while counters has those that it lies within.
func (n *nest) visit(s ir.Stmt, f func(*ir.Body)) {
	defer n.enter(s)()
	for _, body := range s.Parts().Bodies {
		f(body)
		for _, inner := range *body {
			n.visit(inner, f)
		}
	}
}

func (n *nest) removeChecks(body *ir.Body) {
	*body = slices.DeleteFunc(*body, func(s ir.Stmt) bool {
		check, isCheck := s.(*ir.Check)
		return isCheck && n.vouchesFor(check)
	})
}

// vouchesFor reports whether a check can be made beforehand, and adds its risks if so.
func (n *nest) vouchesFor(check *ir.Check) bool {
	risks := n.risksOf(check.Fails.WithArgs(n.resolve))
	if risks == nil || isCertain(risks) {
		return false
	}
	n.risks = append(n.risks, risks...)
	n.removed++
	return true
}

// isCertain reports whether the copy would never run with some risks.
func isCertain(risks []*ir.Expr) bool {
	return slices.ContainsFunc(risks, func(risk *ir.Expr) bool { return risk.IsConst(1) })
}

// risksOf returns conditions of which one is true if fails ever is, or nil if it knows of none.
func (n *nest) risksOf(fails *ir.Expr) []*ir.Expr {
	if n.isFixed(fails) {
		return []*ir.Expr{ir.Simplify(fails)}
	}
	if fails.Op != ir.NotBelow && fails.Op != ir.Above {
		return nil
	}
	index, known := n.spanOf(fails.Args[0])
	limit := fails.Args[1]
	if !known || !n.isFixed(limit) {
		return nil
	}
	wraps := test(ir.Above, index.low, index.high)
	return index.risking(wraps, test(fails.Op, index.high, limit)).risks
}

// resolve returns e in terms of the variables that have no definition. One of those that varies may stand for an earlier
// value than it has now, so two resolved expressions are not equal for being alike. That is why a whole check is never resolved.
func (n *nest) resolve(e *ir.Expr) *ir.Expr { return n.definitions.Resolve(e).WithoutSlices() }

// isFixed reports whether an expression can be evaluated before the loop, and has that value throughout.
// Arithmetic on floats does not, because under fastmath a compiler may round it differently in each place.
func (n *nest) isFixed(e *ir.Expr) bool {
	computesNoFloat := func(part *ir.Expr) bool { return len(part.Args) < 2 || !part.Type.Holds(ir.Float, ir.Complex) }
	return ir.IsInvariant(e, n.varying) && e.All(computesNoFloat)
}

// pinLimit evaluates the outermost loop's limit before it, so that the test and the loop cannot see two values.
func (n *nest) pinLimit() {
	switch loop := n.loop.(type) {
	case *ir.Count:
		loop.To = n.pinned(loop.To)
	case *ir.Loop:
		if cond := loop.Cond; isOrdering(cond) && !n.varying.MayOverlap(cond.Args[1].Reads()) {
			loop.Cond = ir.Test(cond.Op, cond.Args[0], n.pinned(cond.Args[1]))
		}
	}
}

func (n *nest) pinned(e *ir.Expr) *ir.Expr {
	if n.isFixed(e) {
		return e
	}
	v := &ir.Var{Name: "limit", Type: e.Type}
	n.before = append(n.before, &ir.Declare{Var: v, Value: e})
	return ir.Use(v)
}

// isOrdering reports whether e compares two integers for their order.
func isOrdering(e *ir.Expr) bool {
	return slices.Contains([]ir.Op{ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual}, e.Op) && e.Args[0].Type.IsInteger()
}
