package host

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// looksLikeASlip reports whether go vet would complain of a && or a ||, as it does of k > 9 || k > 9 and of v != 1 || v != 2.
// Those arise when a helper's parameters give way to its arguments, and would fail the user's go test.
func looksLikeASlip(e *ir.Expr) bool {
	if e.Op != ir.AndAlso && e.Op != ir.OrElse {
		return false
	}
	suspect := ir.Equal
	if e.Op == ir.OrElse {
		suspect = ir.NotEqual
	}
	right := operandsOf(e.Op, e.Args[1])
	return slices.ContainsFunc(operandsOf(e.Op, e.Args[0]), func(x *ir.Expr) bool {
		return slices.ContainsFunc(right, func(y *ir.Expr) bool {
			return x.Key() == y.Key() || x.Op == suspect && y.Op == suspect && compared(x).Key() == compared(y).Key()
		})
	})
}

// operandsOf returns those of a chain of one operation.
func operandsOf(op ir.Op, e *ir.Expr) []*ir.Expr {
	if e.Op != op {
		return []*ir.Expr{e}
	}
	return append(operandsOf(op, e.Args[0]), operandsOf(op, e.Args[1])...)
}

// compared returns the side of a comparison that is no constant.
func compared(e *ir.Expr) *ir.Expr {
	if e.Args[0].Op == ir.Const {
		return e.Args[1]
	}
	return e.Args[0]
}
