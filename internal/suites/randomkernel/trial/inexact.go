package trial

import (
	"errors"
	"fmt"
	"log"
	"math"
	"reflect"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
)

// inexact lists the functions of package math that may differ from Go's, and by how many units in the last place of a
// float64. That is the sum of both libraries' errors. Rounded to a float32, a result may differ by narrowLimit.
var inexact = []struct {
	name  string
	limit float64
	// except, if it is not nil, has the operands for which Go's own float64 result is far from the true one.
	except func(x, y float64) bool
}{
	{"Sin", 8, isHuge}, {"Cos", 8, isHuge},
	{"Tan", 8, func(x, y float64) bool { return isHuge(x, y) || within(x, 1e-8, 1e-7) }},
	{"Asin", 8, isNearOne}, {"Acos", 8, isNearOne}, {"Atan", 8, nil},
	{"Atan2", 8, func(y, x float64) bool { return y != 0 && y/x == 0 && !math.IsInf(x, 0) }},
	{"Sinh", 8, nearlyOverflows}, {"Cosh", 8, nearlyOverflows}, {"Tanh", 8, nil}, {"Asinh", 8, nil}, {"Acosh", 8, nil}, {"Atanh", 8, nil},
	{"Exp", 8, nearlyOverflows}, {"Exp2", 8, nil}, {"Expm1", 8, nil},
	{"Log", 8, isSubnormal}, {"Log2", 8, func(x, _ float64) bool { return x > 1 && x < 1.5 }}, {"Log10", 8, isSubnormal}, {"Log1p", 8, nil},
	{"Pow", 16, func(x, y float64) bool {
		return within(y, 8, math.Inf(1)) || within(x, 0, 1e-3) || within(x, 1e3, math.Inf(1))
	}},
	{"Cbrt", 8, nil}, {"Hypot", 8, nil}, {"Erf", 8, nil}, {"Erfc", 8, nil},
	{"Gamma", 16, func(x, _ float64) bool { return within(x, 33, 200) }},
	{"Lgamma", 1024, func(x, y float64) bool { return x < 0 && x != math.Floor(x) || isSubnormal(x, y) }}, {"Lgamma's sign", 0, nil},
	{"Sincos's sine", 8, isHuge}, {"Sincos's cosine", 8, isHuge},
}

func within(x, above, below float64) bool { return math.Abs(x) > above && math.Abs(x) < below }

func isHuge(x, _ float64) bool          { return within(x, 0x1p29, math.Inf(1)) }
func isNearOne(x, _ float64) bool       { return within(x, 0.9, 1) }
func isSubnormal(x, _ float64) bool     { return within(x, 0, 0x1p-1022) }
func nearlyOverflows(x, _ float64) bool { return within(x, 709, 711) }

const narrowLimit = 1

// AddInexact is Add for a kernel that takes Operands, and then gives the Results of each inexact function as float64 and as float32.
func AddInexact[A any](name string, function func(par.Range, A), translation codelet.Impl[A], draw func(*Draw) A) {
	Add(name, function, translation, draw)
	kernels[len(kernels)-1].judge = measureErrors
}

// specialOperands are those for which package math documents its results.
var specialOperands = []float64{0, math.Copysign(0, -1), 1, -1, 2, -2, 3, -3, 0.5, -0.5, math.Inf(1), math.Inf(-1), math.NaN()}

// Operands returns every pair of special operands, and then random ones.
func (d *Draw) Operands() (x, y data.Handle[float64]) {
	var xs, ys []float64
	for _, first := range specialOperands {
		for _, second := range specialOperands {
			xs, ys = append(xs, first), append(ys, second)
		}
	}
	for range d.turns {
		xs, ys = append(xs, d.operand()), append(ys, d.operand())
	}
	d.keep("x", xs)
	d.keep("y", ys)
	return data.Wrap(xs), data.Wrap(ys)
}

func (d *Draw) operand() float64 {
	x := 2*d.random.Float64() - 1
	switch d.random.IntN(6) {
	case 0:
		return math.Ldexp(x, d.random.IntN(2098)-1074)
	case 1:
		return math.Ldexp(x, d.random.IntN(80)-40)
	case 2:
		return 1 + math.Ldexp(x, -d.random.IntN(50))
	case 3:
		return 750 * x
	case 4:
		return 10 * x
	}
	return x
}

// Results returns a matrix with a column for each inexact function.
func Results[T float32 | float64](d *Draw, rows int) data.Handle[T] {
	results := make([]T, rows*len(inexact))
	d.keep("results", results)
	return data.Wrap(results, data.Shape(rows, len(inexact)))
}

// measureErrors prints each function's greatest distance from Go.
func measureErrors(rt *runtime.Runtime, k kernel) (outcome string) {
	samples := 100_000
	if *small {
		samples = 100
	}
	want, wantErr := run(rt, k.plain, 1, samples)
	got, err := run(rt, k.translated, 1, samples)
	if err := errors.Join(wantErr, err); err != nil {
		log.Print(err)
		return Failed
	}
	outcome = Agreed
	var figures []string
	for column, f := range inexact {
		wide := farthest[float64](got[2], want[2], want, column, f.except)
		narrow := farthest[float32](got[3], want[3], want, column, nil)
		figures = append(figures, fmt.Sprintf("%s %.3g and %.3g", f.name, wide.ulps, narrow.ulps))
		if wide.ulps > f.limit || narrow.ulps > min(f.limit, narrowLimit) {
			log.Printf("%s is too far from Go: as a float64 %+v, and as a float32 %+v", f.name, wide, narrow)
			outcome = Failed
		}
	}
	log.Print("The most ulps from Go, as a float64 and as a float32: ", strings.Join(figures, ", "))
	return outcome
}

type sample struct{ ulps, x, y, got, want float64 }

// farthest returns the worst result in a column. operands starts with those of Operands.
func farthest[T float32 | float64](got, want buffer, operands []buffer, column int, except func(x, y float64) bool) (worst sample) {
	for row := range operands[0].elements.Len() {
		at := row*len(inexact) + column
		s := sample{0, operands[0].elements.Index(row).Float(), operands[1].elements.Index(row).Float(), got.elements.Index(at).Float(), want.elements.Index(at).Float()}
		s.ulps = distance(T(s.got), T(s.want))
		if s.ulps > worst.ulps && (except == nil || !except(s.x, s.y)) {
			worst = s
		}
	}
	return worst
}

// distance counts the floats from one to another. It is infinite if only one is a NaN or an infinity, or if their signs differ.
func distance[T float32 | float64](got, want T) float64 {
	x, y := float64(got), float64(want)
	switch {
	case sameFloat(x, y):
		return 0
	case math.IsNaN(x-y) || math.IsInf(x-y, 0) || math.Signbit(x) != math.Signbit(y):
		return math.Inf(1)
	case reflect.TypeFor[T]().Bits() == 32:
		return math.Abs(float64(int32(math.Float32bits(float32(x)) - math.Float32bits(float32(y)))))
	}
	return math.Abs(float64(int64(math.Float64bits(x) - math.Float64bits(y))))
}
