package draw

import (
	"fmt"
	"strings"
)

// libraryCall calls one of the exact functions of math and math/bits.
func (g *generator) libraryCall(t *typ, depth int) expr {
	draw := g.bitsCall
	if (t.kind == floatKind) != g.oneIn(8) {
		draw = g.mathCall
	}
	call, result := draw(depth - 1)
	return convert(call, result, t)
}

// float64Value is often a float32 that has been widened, since a translation may narrow the call.
func (g *generator) float64Value(depth int) expr {
	t := pick(g, floats...)
	return convert(g.value(t, depth), t, float64Type)
}

func (g *generator) mathCall(depth int) (expr, *typ) {
	x := g.float64Value(depth)
	switch g.below(16) {
	case 0, 1, 2:
		return primary("math.%s(%s, %s)", pick(g, "Max", "Min", "Dim", "Mod", "Remainder", "Nextafter"), x, g.float64Value(depth)), float64Type
	case 3:
		return primary("math.FMA(%s, %s, %s)", x, g.float64Value(depth), g.float64Value(0)), float64Type
	case 4:
		return primary("math.Copysign(%s, lib.NotNaN(%s))", x, g.float64Value(depth)), float64Type
	case 5: // Go's own sum of the exponents wraps for the largest ints
		return primary("math.Ldexp(%s, int(%s))", x, g.operand(int32Type, depth)), float64Type
	case 6:
		return primary("math.Ilogb(%s)", x), intType
	case 7:
		return primary("math.Nextafter32(float32(%s), %s)", x, g.operand(float32Type, depth)), float32Type
	case 8:
		if g.oneIn(2) {
			return primary("math.Float32frombits(%s)", g.value(uint32Type, depth)), float32Type
		}
		return primary("math.Float64frombits(%s)", g.value(uint64Type, depth)), float64Type
	case 9:
		return primary(pick(g, "math.Inf(%s)", "math.Pow10(%s)", "math.Pow10(%s)"), g.value(intType, depth)), float64Type
	}
	return primary("math.%s(%s)", pick(g, "Abs", "Sqrt", "Sqrt", "Floor", "Ceil", "Trunc", "Round", "RoundToEven", "Logb"), x), float64Type
}

func (g *generator) floatTest(depth int) expr {
	return primary(pick(g, "math.IsNaN(%s)", "math.IsInf(%s, 0)", "math.IsInf(%s, 1)", "math.IsInf(%s, -1)", "math.Signbit(lib.NotNaN(%s))"), g.float64Value(depth))
}

// bitsSuffix ends the name of a function of math/bits for an unsigned type.
func bitsSuffix(t *typ) string { return strings.TrimPrefix(t.name, "uint") }

func (g *generator) bitsCall(depth int) (expr, *typ) {
	t := pick(g, uintType, uint8Type, uint16Type, uint32Type, uint64Type)
	x := g.value(t, depth)
	switch form := g.below(9); {
	case form == 0:
		return primary("bits.RotateLeft%s(%s, %s)", bitsSuffix(t), x, g.operand(intType, depth)), t
	case form == 1:
		return primary("bits.Reverse%s(%s)", bitsSuffix(t), x), t
	case form == 2 && t.bits > 8:
		return primary("bits.ReverseBytes%s(%s)", bitsSuffix(t), x), t
	case form == 3 && t.bits > 16:
		return primary("bits.Rem%s(%s, %s, %s)", bitsSuffix(t), x, g.operand(t, 0), binary(g.value(t, 0), "|", primary("1"))), t
	case form == 4:
		return primary("lib.Text[uint(%s)%%uint(len(lib.Text))]", x), uint8Type
	}
	return primary("bits.%s%s(%s)", pick(g, "LeadingZeros", "TrailingZeros", "OnesCount", "Len"), bitsSuffix(t), x), intType
}

// pairCall calls a library function that has two results.
func (g *generator) pairCall() (string, []*typ) {
	t := pick(g, uintType, uint32Type, uint64Type)
	x, y := g.value(t, 1), g.operand(t, 1)
	switch g.below(6) {
	case 0:
		return fmt.Sprintf("math.Modf(%s)", g.float64Value(1)), []*typ{float64Type, float64Type}
	case 1:
		return fmt.Sprintf("math.Frexp(%s)", g.float64Value(1)), []*typ{float64Type, intType}
	case 2:
		return fmt.Sprintf("bits.Mul%s(%s, %s)", bitsSuffix(t), x, y), []*typ{t, t}
	case 3:
		shift := g.between(1, t.bits-1) // the divisor must exceed the high word
		return fmt.Sprintf("bits.Div%s((%s)>>%d, %s, (%s)|1<<%d)", bitsSuffix(t), x, shift, y, g.value(t, 0), t.bits-shift), []*typ{t, t}
	}
	return fmt.Sprintf("bits.%s%s(%s, %s, (%s)&1)", pick(g, "Add", "Sub"), bitsSuffix(t), x, y, g.value(t, 0)), []*typ{t, t}
}
