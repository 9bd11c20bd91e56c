package host

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A work-item's running total is an element of its group's array, as in sums[y][x] += left[y][k] * right[k][x].
// Go's compiler stores and loads that at every turn, which costs more than the arithmetic.

// promoted returns a loop with a variable in place of each element that every turn assigns, between their loads and their stores.
// The loop must have a turn, and no check or branch. Then those elements exist, and nothing sees them until it ends.
func (h *hoister) promoted(loop *ir.Count) ir.Body {
	all := ir.Body{loop}
	if !loop.IsNeverEmpty() || slices.ContainsFunc(loop.Body, isMoreThanArithmetic) {
		return all
	}
	declared := all.Declared()
	g := &hoisting{hoister: h, varying: all.Varying()}
	varies := func(e *ir.Expr) bool { return !g.isInvariant(e) }
	for assign := range ir.Find[*ir.Assign](loop.Body.Stmts()) {
		element, array := assign.To, assign.To.Base().Var
		isNumber := element.Type.IsInteger() || element.Type.Kind == ir.Float
		if element.Op != ir.Index || !isNumber || array == nil || declared[array] || h.addressed[array] || h.printer.addressed[array] {
			continue
		}
		if slices.ContainsFunc(element.Operands(), varies) || !isOnlyUse(element, loop.Body) {
			continue
		}
		v := &ir.Var{Name: "element", Type: element.Type}
		h.written[v], g.varying[v] = true, true
		loop.Body.Rewrite(func(e *ir.Expr) *ir.Expr {
			if e.Key() == element.Key() {
				return ir.Use(v)
			}
			return e
		})
		load, store := &ir.Declare{Var: v, Value: element}, &ir.Assign{To: element, Value: ir.Use(v), Pos: assign.Pos}
		all = slices.Concat(ir.Body{load}, all, ir.Body{store})
	}
	return all
}

func isMoreThanArithmetic(s ir.Stmt) bool {
	switch s.(type) {
	case *ir.Declare, *ir.Assign:
		return false
	}
	return true
}

// isOnlyUse reports whether a body names an element's array only for that element.
func isOnlyUse(element *ir.Expr, body ir.Body) bool {
	uses := 0
	ir.VisitExprs(body.Stmts(), func(e *ir.Expr) {
		if e.Key() == element.Key() {
			uses++
		}
	})
	return uses == body.Mentions()[element.Base().Var]
}
