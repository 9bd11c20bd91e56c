package tidy

import (
	"math/big"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A counter is an int that only the last statement of one loop changes, as in
//
//	for i := start; i < limit; i += step
//
// If the step is never negative and the sum cannot wrap, the counter never falls below its start. It
// also has one value throughout the rest of a turn, so the prover may treat it there as if it never changed.

// assignedOnce returns the variables that one statement assigns, and whose address is not taken.
func assignedOnce(body ir.Body) ir.Roots {
	once, others := ir.Roots{}, ir.Addressed(body.Stmts())
	for assign := range ir.Find[*ir.Assign](body.Stmts()) {
		if v := assign.To.Base().Var; v != nil {
			once[v] = !others[v]
			others[v] = true
		}
	}
	return once
}

// stepOf returns the statement that advances a loop's counter, or nil if it has none.
func (p *prover) stepOf(loop *ir.Loop) *ir.Assign {
	if loop.Cond.Op != ir.Less || len(loop.Body) == 0 {
		return nil
	}
	counter, limit := loop.Cond.Args[0], loop.Cond.Args[1]
	if counter.Op != ir.Variable || counter.Type.Kind != ir.Int || counter.Type.Size != ir.IntType.Size || !p.assignedOnce[counter.Var] {
		return nil
	}
	step, is := loop.Body[len(loop.Body)-1].(*ir.Assign)
	if !is || step.To.Var != counter.Var || step.Value.Op != ir.Add || step.Value.Args[0].Var != counter.Var {
		return nil
	}
	by := p.rangeOf(step.Value.Args[1])
	beyondLast := new(big.Int).Add(p.rangeOf(limit).high, by.high)
	if by.low.Sign() < 0 || !beyondLast.Sub(beyondLast, big.NewInt(1)).IsInt64() {
		return nil
	}
	return step
}

// countedLoop works on the body of a loop that has a counter.
func (p *prover) countedLoop(loop *ir.Loop, step *ir.Assign) {
	step.NeverWraps = true
	counter, limit := loop.Cond.Args[0], loop.Cond.Args[1]
	values := interval{wholeRange(counter.Type).low, new(big.Int).Sub(p.rangeOf(limit).high, big.NewInt(1))}
	if start, known := p.starts[counter.Var]; known {
		values.low = start.low
	}
	var untrue []*ir.Expr
	if values.low.Sign() >= 0 {
		for _, bound := range leastOf(p.definitions.Resolve(limit)) {
			untrue = append(untrue, ir.Test(ir.NotBelow, counter, bound))
		}
	}
	p.changing[counter.Var], p.ranges[counter.Var] = false, values.orWhole(counter.Type)
	loop.Body = append(p.body(loop.Body[:len(loop.Body)-1], untrue), step)
	p.changing[counter.Var] = true
	delete(p.ranges, counter.Var)
}

// leastOf returns e, and each expression that it is the minimum of.
func leastOf(e *ir.Expr) []*ir.Expr {
	bounds := []*ir.Expr{e}
	if e.Op == ir.Min {
		for _, arg := range e.Args {
			bounds = append(bounds, leastOf(arg)...)
		}
	}
	return bounds
}
