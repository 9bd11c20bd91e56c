package precheck

import "github.com/starling-go/starling/internal/kernelgen/ir"

// isCostlyOnCores reports whether a loop's body has an inner loop or finds a row. Go checks
// a slice's bounds anyway, so a loop over plain slices would gain nothing to pay for its test.
func isCostlyOnCores(body ir.Body) bool {
	findsRow := false
	ir.VisitExprs(body.Stmts(), func(e *ir.Expr) { findsRow = findsRow || e.Op == ir.Row })
	return findsRow || body.HasLoop()
}

// riskOfFewTurns returns the condition on which a core runs the loop sooner than it would make the test and call the copy.
func (n *nest) riskOfFewTurns() *ir.Expr {
	const leastTurns = 8
	_, turns, isCounted := n.counterOf(n.loop)
	if !isCounted || n.loop.Parts().Bodies[0].HasLoop() {
		return ir.BoolConst(false)
	}
	return test(ir.Less, compute(ir.Sub, turns.high, turns.low), ir.IntConst(leastTurns-1))
}
