package precheck

import "github.com/starling-go/starling/internal/kernelgen/ir"

// spanOf returns the span of a resolved expression, if that is made of counters and of what does not change.
func (n *nest) spanOf(e *ir.Expr) (values span, known bool) {
	switch {
	case !e.Type.IsInteger():
		return span{}, false
	case n.isFixed(e):
		return single(e), true
	}
	switch e.Op {
	case ir.Variable:
		values, known = n.counters[e.Var]
		return values, known
	case ir.Convert:
		values, known = n.spanOf(e.Args[0])
		if known {
			values = converted(values, e.Args[0].Type, e.Type)
		}
		return values, known
	case ir.Neg:
		return n.spanOf(ir.New(ir.Sub, e.Type, ir.ZeroOf(e.Type), e.Args[0]))
	case ir.Add, ir.Sub, ir.Mul, ir.Min, ir.Max, ir.Shl, ir.Shr, ir.Div, ir.Rem, ir.And:
		x, xIsKnown := n.spanOf(e.Args[0])
		y, yIsKnown := n.spanOf(e.Args[1])
		if xIsKnown && yIsKnown {
			return combined(e, x, y)
		}
	default:
	}
	return span{}, false
}

func converted(s span, from, to *ir.Type) span {
	if to.Size <= from.Size {
		s.exact = false
		return s
	}
	s = s.within(from)
	s.exact = to.Kind == ir.Int || from.Kind == ir.Uint
	return s
}

// combined returns the span of an operation, from those of its two operands.
func combined(e *ir.Expr, x, y span) (values span, known bool) {
	t, right := e.Type, e.Args[1]
	isSmallShift := right.Op == ir.Const && uint64(right.Int) < factorBits
	switch op := e.Op; {
	case op == ir.Add || op == ir.Sub:
		return sum(op, x, y), true
	case op == ir.Min || op == ir.Max:
		return monotonic(op, x.within(t), y.within(t)), true
	case op == ir.Mul && x.widthBits == 0:
		return y.times(x.low).risking(x.risks...), true
	case y.widthBits > 0:
		return span{}, false
	case op == ir.Mul:
		return x.times(y.low).risking(y.risks...), true
	case op == ir.Shl && isSmallShift:
		return x.times(ir.IntConst(1 << right.Int)), true
	case op == ir.Shr && isSmallShift:
		return monotonic(op, x.within(t), span{low: right, high: right}), true
	case op == ir.Div && right.Op == ir.Const && right.Int > 0:
		return monotonic(op, x.within(t), y), true
	case op == ir.Rem:
		x, y = x.within(t), y.within(t)
		remainders := between(zero, compute(ir.Sub, y.low, one)).risking(x.risks...).risking(y.risks...)
		return remainders.risking(test(ir.Less, x.low, zero), test(ir.Less, y.low, one)), true
	case op == ir.And:
		return between(zero, y.low).risking(y.risks...), true
	}
	return span{}, false
}
