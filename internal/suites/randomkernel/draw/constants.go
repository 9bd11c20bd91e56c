package draw

import (
	"fmt"
	"math"
	"strings"
)

// constant returns an untyped constant that fits a type of number or bool.
func (g *generator) constant(t *typ) expr {
	var text string
	switch t.kind {
	case boolKind:
		text = pick(g, "true", "false")
	case complexKind:
		text = pick(g, "2i", "(1 + 1i)", "(0.1 - 3i)", "1", "0", "-0.5")
	case floatKind:
		text = g.floatConstant(t)
	default:
		text = g.integerConstant(t)
	}
	if strings.HasPrefix(text, "-") {
		return expr{text, unaryLevel}
	}
	return primary("%s", text)
}

func (g *generator) nonzeroConstant(t *typ) expr {
	for {
		if c := g.constant(t); c.text != "0" {
			return c
		}
	}
}

func (g *generator) floatConstant(t *typ) string {
	switch {
	case !g.oneIn(4):
		return pick(g, "0", "1", "-1", "2", "3", "0.5", "0.1", "-2.5", "10", "1e-3", "(1.0 / 3)", "(7 / 2)", "math.Pi", "lib.Third", "255")
	case t.bits == 64 && g.oneIn(2):
		return pick(g, "math.MaxFloat64", "math.SmallestNonzeroFloat64", "0x1p-1022", "1e300", "-1e-300", "9007199254740993")
	}
	return pick(g, "math.MaxFloat32", "math.SmallestNonzeroFloat32", "0x1p-126", "16777217", "0x1p31", "-0x1p31", "0x1p32", "0x1p63", "0x1p64", "3e9",
		"1.00000005960464477539062500001") // rounding this to a float64 first gives another float32
}

func (g *generator) integerConstant(t *typ) string {
	most := uint64(math.MaxUint64) >> (64 - t.bits)
	if t.kind == signedKind {
		most >>= 1
	}
	var magnitude uint64
	switch g.below(10) {
	case 0:
		return pick(g, "'a'", "lib.Second", "lib.Fourth", "(1 << 70 >> 68)", "4.0", "0b101", "0o17")
	case 1:
		if t.kind == signedKind {
			return fmt.Sprint("-", most+1)
		}
		magnitude = most/2 + 1
	case 2:
		magnitude = most - uint64(g.below(2))
	case 3:
		magnitude = min(most, uint64(1)<<g.below(t.bits)-uint64(g.below(2)))
	case 4:
		magnitude = g.random.Uint64() & most
	default:
		magnitude = uint64(g.below(11))
	}
	if t.kind == signedKind && magnitude > 0 && g.oneIn(3) {
		return fmt.Sprint("-", magnitude)
	}
	return fmt.Sprint(magnitude)
}
