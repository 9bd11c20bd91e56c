package precheck

import "github.com/starling-go/starling/internal/kernelgen/ir"

// A condition that has a check, as j < starts[i+1] does, is lowered as statements at the start of an endless loop.
// Those that are the same in every turn can run once before it instead, and the loop then shows its counter.

func withConditions(body ir.Body) (changed ir.Body) {
	for _, s := range body {
		for _, inner := range s.Parts().Bodies {
			*inner = withConditions(*inner)
		}
		if loop, is := s.(*ir.Loop); is && loop.Cond.IsConst(1) && isPlainLoop(loop) {
			changed = append(changed, restoreCondition(loop)...)
		}
		changed = append(changed, s)
	}
	return changed
}

// restoreCondition returns the statements that it has moved out of a loop.
func restoreCondition(loop *ir.Loop) (before ir.Body) {
	written := ir.Written(loop.Body.Reached())
	addressed := ir.Addressed(loop.Body.Stmts())
	for i, s := range loop.Body {
		switch s := s.(type) {
		case *ir.Check:
			if s.Fails.Op == ir.Const || written.MayOverlap(s.Fails.Reads()) {
				return nil
			}
		case *ir.Declare:
			if written[s.Var] || addressed[s.Var] || written.MayOverlap(s.Value.Reads()) {
				return nil
			}
		default:
			goesOn := ir.ConditionOf(loop.Label, s)
			if goesOn == nil {
				return nil
			}
			before = loop.Body[:i]
			loop.Cond, loop.Body = goesOn, loop.Body[i+1:]
			return before
		}
	}
	return nil
}
