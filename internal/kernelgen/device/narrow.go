package device

import (
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Package math takes float64, so Go computes with a float32 as float32(math.F(float64(x))). Most GPUs are far slower
// in double precision, so this does such a sum in single precision: always if that gives the same bits, and otherwise under fastmath.

var (
	exactInSingle = []string{"math.Sqrt", "math.Abs", "math.Floor", "math.Ceil", "math.Trunc", "math.Round"}
	// singleNames has the C function for each that a device has in single precision.
	singleNames = map[string]string{"math.Abs": "fabs", "math.FMA": "fma", "math.Mod": "fmod", "math.Min": "fmin", "math.Max": "fmax"}
)

func init() {
	for name := range strings.FieldsSeq("Sqrt Floor Ceil Trunc Round Acos Acosh Asin Asinh Atan Atan2 Atanh Cbrt Copysign Cos Cosh " +
		"Erf Erfc Exp Exp2 Expm1 Hypot Log Log10 Log1p Log2 Pow Sin Sinh Tan Tanh") {
		singleNames["math."+name] = strings.ToLower(name)
	}
}

func narrowFloats(k *ir.Kernel) {
	narrow := func(e *ir.Expr) *ir.Expr {
		if e.Op != ir.Convert || e.Type.Name != "float32" || !canNarrow(e.Args[0], k.FastMath) {
			return e
		}
		return narrowed(e.Args[0], e.Type)
	}
	k.Body.Rewrite(narrow)
	for _, f := range k.Body.Funcs() {
		f.Body.Rewrite(narrow)
	}
}

func isWidened(e *ir.Expr) bool { return e.Op == ir.Convert && e.Args[0].Type.Name == "float32" }

func canNarrow(e *ir.Expr, fast bool) bool {
	switch {
	case e.Type.Name != "float64":
		return false
	case isWidened(e):
		return true
	case !fast:
		return e.Op == ir.Library && slices.Contains(exactInSingle, e.Name) && isWidened(e.Args[0])
	case e.Op == ir.Const:
		const least, greatest = 1e-30, 1e30
		magnitude := max(e.Float, -e.Float)
		return magnitude == 0 || magnitude > least && magnitude < greatest
	case e.Op == ir.Library && singleNames[e.Name] != "", slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Neg}, e.Op):
		return !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !canNarrow(arg, fast) })
	}
	return false
}

func narrowed(e *ir.Expr, single *ir.Type) *ir.Expr {
	if isWidened(e) {
		return e.Args[0]
	}
	narrow := *e.WithArgs(func(arg *ir.Expr) *ir.Expr { return narrowed(arg, single) })
	narrow.Type, narrow.Float = single, float64(float32(e.Float))
	return &narrow
}

// isNarrowed reports whether e is a function of package math that narrowFloats has made one of float32.
func isNarrowed(e *ir.Expr) bool {
	return e.Op == ir.Library && e.Type.Name == "float32" && singleNames[e.Name] != ""
}
