package tidy

import "github.com/starling-go/starling/internal/kernelgen/ir"

// A guard is a test such as i < len(s), which a kernel has wherever its turns outnumber its elements. It is signed, and a check
// is not, so no later compiler sees that one implies the other. On a GPU each check that stays keeps a load from overlapping the next.

// checksPassed returns the checks that cannot fail where a condition has some outcome.
func (p *prover) checksPassed(condition *ir.Expr, outcome bool) (untrue []*ir.Expr) {
	switch op, args := condition.Op, condition.Args; {
	case op == ir.Not:
		return p.checksPassed(args[0], !outcome)
	case op == ir.AndAlso && outcome, op == ir.OrElse && !outcome:
		return append(p.checksPassed(args[0], outcome), p.checksPassed(args[1], outcome)...)
	case op == ir.Less && outcome, op == ir.GreaterEqual && !outcome:
		return p.below(args[0], args[1])
	case op == ir.Greater && outcome, op == ir.LessEqual && !outcome:
		return p.below(args[1], args[0])
	}
	return nil
}

// below returns the checks that an index passes because it is less than a limit.
func (p *prover) below(index, limit *ir.Expr) (untrue []*ir.Expr) {
	if isMadeUnsigned(index) && isMadeUnsigned(limit) {
		return []*ir.Expr{ir.Test(ir.NotBelow, index.Args[0], limit.Args[0])}
	}
	if !isInt(index.Type) || p.rangeOf(index).low.Sign() < 0 {
		return nil
	}
	for _, bound := range leastOf(p.definitions.Resolve(limit)) {
		untrue = append(untrue, ir.Test(ir.NotBelow, index, bound))
	}
	return untrue
}

func isInt(t *ir.Type) bool { return t.Kind == ir.Int && t.Size == ir.IntType.Size }

// isMadeUnsigned reports whether e is like uint(i), for an int.
func isMadeUnsigned(e *ir.Expr) bool {
	return e.Op == ir.Convert && e.Type.Kind == ir.Uint && e.Type.Size == ir.IntType.Size && isInt(e.Args[0].Type)
}

// leaves reports whether the statement after a body is never reached from its end.
func leaves(body ir.Body) bool {
	if len(body) == 0 {
		return false
	}
	switch body[len(body)-1].(type) {
	case *ir.Jump, *ir.Return:
		return true
	}
	return false
}
