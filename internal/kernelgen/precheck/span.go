package precheck

import (
	"math"
	"math/bits"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// span covers the values that an integer has in all the turns of a nest, unless one of its risks is true.
//
// Its members are the ints low, low+1 and so on up to high, which may wrap on the way. Each value is a member, cut to the integer's
// type. Sums and products wrap in the same way, so they need no risk of overflow, as long as the members do not come full circle.
type span struct {
	low, high *ir.Expr
	// widthBits are enough for the steps from low to high.
	widthBits int
	// exact says that the members do not wrap, and that none needs cutting.
	exact bool
	risks []*ir.Expr
}

const (
	intBits = 64
	// A span and a factor that are held to these bits have a product that several others can still be added to.
	narrowBits, factorBits = 30, 31
)

var zero, one = ir.IntConst(0), ir.IntConst(1)

func convert(e *ir.Expr, to *ir.Type) *ir.Expr { return ir.Simplify(ir.New(ir.Convert, to, e)) }

func test(op ir.Op, x, y *ir.Expr) *ir.Expr { return ir.Simplify(ir.Test(op, x, y)) }

func compute(op ir.Op, x, y *ir.Expr) *ir.Expr {
	switch {
	case op == ir.Mul && (x.IsConst(0) || y.IsConst(0)):
		return zero
	case op == ir.Add && x.IsConst(0):
		return y
	case (op == ir.Add || op == ir.Sub) && y.IsConst(0):
		return x
	}
	return ir.Simplify(ir.New(op, ir.IntType, x, y))
}

// rangeOf returns the least and the greatest value that a type has in common with int.
func rangeOf(t *ir.Type) (least, most *ir.Expr) {
	if t.Kind == ir.Int {
		greatest := int64(math.MaxInt64) >> (intBits - t.Bits())
		return ir.Integer(ir.IntType, ^greatest), ir.Integer(ir.IntType, greatest)
	}
	greatest := min(uint64(math.MaxUint64)>>(intBits-t.Bits()), math.MaxInt64)
	return zero, ir.Integer(ir.IntType, int64(greatest))
}

// single returns the span of an integer that does not change.
func single(e *ir.Expr) span {
	value := convert(e, ir.IntType)
	return span{low: value, high: value, exact: e.Type.Kind == ir.Int || e.Type.Bits() < intBits}
}

func between(low, high *ir.Expr) span {
	s := span{low: low, high: high, widthBits: intBits}
	if width := compute(ir.Sub, high, low); width.Op == ir.Const {
		s.widthBits = bits.Len64(uint64(width.Int))
	}
	return s
}

func (s span) risking(risks ...*ir.Expr) span {
	s.risks = slices.Concat(s.risks, risks)
	return s
}

// within returns s as an exact span of a type.
func (s span) within(t *ir.Type) span {
	if s.exact {
		return s
	}
	s.exact = true
	if s.widthBits > 0 {
		s = s.risking(test(ir.Greater, s.low, s.high))
	}
	least, most := rangeOf(t)
	if !least.IsConst(math.MinInt64) {
		s = s.risking(test(ir.Less, s.low, least))
	}
	if !most.IsConst(math.MaxInt64) {
		s = s.risking(test(ir.Greater, s.high, most))
	}
	return s
}

// withSpareBits returns s with so many bits to spare, up to factorBits.
func (s span) withSpareBits(spare int) span {
	if s.widthBits+spare <= intBits {
		return s
	}
	s.widthBits = narrowBits
	return s.risking(test(ir.NotBelow, compute(ir.Sub, s.high, s.low), ir.IntConst(1<<narrowBits)))
}

func (s span) negated() span {
	return span{low: compute(ir.Sub, zero, s.high), high: compute(ir.Sub, zero, s.low), widthBits: s.widthBits, risks: s.risks}
}

// sum returns x plus or minus y.
func sum(op ir.Op, x, y span) span {
	carry := 0
	if x.widthBits > 0 && y.widthBits > 0 {
		carry = 1
	}
	x, y = x.withSpareBits(carry), y.withSpareBits(carry)
	if op == ir.Sub {
		y.low, y.high = y.high, y.low
	}
	total := span{low: compute(op, x.low, y.low), high: compute(op, x.high, y.high), widthBits: max(x.widthBits, y.widthBits) + carry}
	return total.risking(x.risks...).risking(y.risks...)
}

// times returns the product with an int that does not change.
func (s span) times(factor *ir.Expr) span {
	if factor.Op == ir.Const && factor.Int < 0 {
		s, factor = s.negated(), compute(ir.Sub, zero, factor)
	}
	added := factorBits
	if factor.Op == ir.Const {
		added = min(added, bits.Len64(uint64(factor.Int)))
	}
	s = s.withSpareBits(added).risking(test(ir.NotBelow, factor, ir.IntConst(1<<factorBits)))
	return span{low: compute(ir.Mul, s.low, factor), high: compute(ir.Mul, s.high, factor), widthBits: s.widthBits + added, risks: s.risks}
}

// monotonic returns the result of an operation that never falls, nor rises faster, as its exact operands rise.
func monotonic(op ir.Op, x, y span) span {
	result := span{low: compute(op, x.low, y.low), high: compute(op, x.high, y.high), widthBits: max(x.widthBits, y.widthBits), exact: true}
	return result.risking(x.risks...).risking(y.risks...)
}
