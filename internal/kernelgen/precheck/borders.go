package precheck

import "github.com/starling-go/starling/internal/kernelgen/ir"

// A filter tests each neighbour, as in x+dx >= 0 && x+dx < width. Its copy only runs where all those are inside the
// data, so it needs no such test. The lower bound tells one apart from a condition like j < i, which is seldom the same in all turns.

// removeBorderTests does that for the conditions in a body, once the checks have been removed.
func (n *nest) removeBorderTests(body *ir.Body) {
	for _, s := range *body {
		choice, is := s.(*ir.If)
		if !is {
			continue
		}
		for _, outcome := range []bool{true, false} {
			inside := map[string]span{}
			choice.Cond = assuming(choice.Cond, outcome, func(fact *ir.Expr) bool { return n.isLowerBound(fact, inside) })
			choice.Cond = assuming(choice.Cond, outcome, func(fact *ir.Expr) bool { return n.isUpperBound(fact, inside) })
		}
	}
}

// assuming returns a condition without some of the facts that must all hold for it to have an outcome.
func assuming(condition *ir.Expr, outcome bool, holds func(fact *ir.Expr) bool) *ir.Expr {
	if op := condition.Op; op == ir.AndAlso && outcome || op == ir.OrElse && !outcome {
		return ir.Simplify(condition.WithArgs(func(arg *ir.Expr) *ir.Expr { return assuming(arg, outcome, holds) }))
	}
	fact := condition
	if !outcome {
		fact = ir.Simplify(ir.Test(ir.Not, condition))
	}
	if holds(fact) {
		return ir.BoolConst(outcome)
	}
	return condition
}

// isLowerBound reports whether a fact says that an index which has lost its check is not negative, and then adds that to inside.
func (n *nest) isLowerBound(fact *ir.Expr, inside map[string]span) bool {
	index, op, bound := n.comparison(fact)
	values, isVouchedFor := n.indices[index]
	if op != ir.GreaterEqual || !isVouchedFor || !bound.IsConst(0) {
		return false
	}
	inside[index] = values
	return true
}

// isUpperBound reports whether a fact limits one of those indices, and adds the risk that it does not hold.
func (n *nest) isUpperBound(fact *ir.Expr, inside map[string]span) bool {
	index, op, bound := n.comparison(fact)
	values, isInside := inside[index]
	if op != ir.Less && op != ir.LessEqual || !isInside {
		return false
	}
	risk := ir.Simplify(ir.Test(ir.Not, test(op, values.high, convert(bound, ir.IntType))))
	if risk.IsConst(1) {
		return false
	}
	n.risks = append(n.risks, risk)
	return true
}

var mirrored = map[ir.Op]ir.Op{ir.Less: ir.Greater, ir.LessEqual: ir.GreaterEqual, ir.Greater: ir.Less, ir.GreaterEqual: ir.LessEqual}

// comparison takes apart one of a signed integer with a bound that does not change. index is the integer's Key as an int, or else empty.
func (n *nest) comparison(fact *ir.Expr) (index string, op ir.Op, bound *ir.Expr) {
	if _, compares := mirrored[fact.Op]; !compares || fact.Args[0].Type.Kind != ir.Int {
		return "", fact.Op, nil
	}
	left, right := n.resolve(fact.Args[0]), n.resolve(fact.Args[1])
	switch {
	case n.isFixed(right):
		return convert(left, ir.IntType).Key(), fact.Op, right
	case n.isFixed(left):
		return convert(right, ir.IntType).Key(), mirrored[fact.Op], left
	}
	return "", fact.Op, nil
}
