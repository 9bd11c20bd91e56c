package precheck

import "github.com/starling-go/starling/internal/kernelgen/ir"

// A GPU takes one instruction for the min or the max of two 32-bit integers, and four for two ints.
// A filter that clamps its indices to an image's edges spends most of its time on those.

// narrowClamps makes the clamps in the own expressions of a body's statements 32 bits wide.
func (n *nest) narrowClamps(body *ir.Body) {
	for _, s := range *body {
		for _, e := range s.Parts().Exprs {
			*e = n.withNarrowClamps(*e)
		}
	}
}

func isClamp(e *ir.Expr) bool {
	return (e.Op == ir.Min || e.Op == ir.Max) && e.Type.Name == ir.IntType.Name
}

func (n *nest) withNarrowClamps(e *ir.Expr) *ir.Expr {
	if !isClamp(e) || n.isFixed(n.resolve(e)) {
		return e.WithArgs(n.withNarrowClamps)
	}
	narrow, risks := n.narrowed(e)
	if narrow == nil || isCertain(risks) {
		return e
	}
	n.risks = append(n.risks, risks...)
	return convert(narrow, e.Type)
}

// narrowed returns an int as an int32 that is equal to it unless a risk is true, or nil.
func (n *nest) narrowed(e *ir.Expr) (narrow *ir.Expr, risks []*ir.Expr) {
	if !isClamp(e) {
		values, known := n.spanOf(n.resolve(e))
		if !known {
			return nil, nil
		}
		values.exact = false
		return convert(e, ir.Int32Type), values.within(ir.Int32Type).risks
	}
	narrow = ir.New(e.Op, ir.Int32Type)
	for _, arg := range e.Args {
		operand, more := n.narrowed(arg)
		if operand == nil {
			return nil, nil
		}
		narrow.Args = append(narrow.Args, operand)
		risks = append(risks, more...)
	}
	return narrow, risks
}
