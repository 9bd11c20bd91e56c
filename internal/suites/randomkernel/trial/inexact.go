package trial

import (
	"errors"
	"log"
	"math"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
)

// Inexact lists the functions of package math that may differ from Go's, and by how many units in the last place of a float64.
// The distance is the sum of both libraries' errors. Rounded to a float32, a result may differ by narrowLimit.
var Inexact = []struct {
	name  string
	limit float64
	// floor is the least result that units are taken from. It is 1 where Go's own error is absolute, near the function's zeros.
	floor float64
}{
	{"Sin", 4, 0}, {"Cos", 4, 0}, {"Tan", 4, 0}, {"Asin", 4, 0}, {"Acos", 4, 0}, {"Atan", 4, 0}, {"Atan2", 4, 0},
	{"Sinh", 4, 0}, {"Cosh", 4, 0}, {"Tanh", 4, 0}, {"Asinh", 4, 0}, {"Acosh", 4, 0}, {"Atanh", 4, 0},
	{"Exp", 4, 0}, {"Exp2", 4, 0}, {"Expm1", 4, 0}, {"Log", 4, 0}, {"Log2", 4, 0}, {"Log10", 4, 0}, {"Log1p", 4, 0},
	{"Pow", 4, 0}, {"Cbrt", 4, 0}, {"Hypot", 4, 0}, {"Erf", 4, 0}, {"Erfc", 4, 0}, {"Gamma", 4, 0},
	{"Lgamma", 4, 0}, {"Lgamma's sign", 0, 0}, {"Sincos's sine", 4, 0}, {"Sincos's cosine", 4, 0},
}

const narrowLimit = 1

// AddInexact is Add for a kernel that takes Operands, and then gives the Results of each Inexact function as float64 and as float32.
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

// Results returns a matrix with a column for each Inexact function.
func Results[T float32 | float64](d *Draw, rows int) data.Handle[T] {
	results := make([]T, rows*len(Inexact))
	d.keep("results", results)
	return data.Wrap(results, data.Shape(rows, len(Inexact)))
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
	x, y := want[0].elements, want[1].elements
	for column, f := range Inexact {
		for _, width := range []struct {
			results, bits int
			least, limit  float64
		}{{2, 53, math.SmallestNonzeroFloat64, f.limit}, {3, 24, math.SmallestNonzeroFloat32, min(f.limit, narrowLimit)}} {
			result := func(of []buffer, row int) float64 {
				return of[width.results].elements.Index(row*len(Inexact) + column).Float()
			}
			worst, at := 0.0, 0
			for row := range x.Len() {
				if d := distance(result(got, row), result(want, row), f.floor, width.bits, width.least); d > worst {
					worst, at = d, row
				}
			}
			if worst > 0 {
				log.Printf("%s to %d bits: %.3g ulps of the %g allowed, at (%v, %v), where it is %v and in Go %v",
					f.name, width.bits, worst, width.limit, x.Index(at), y.Index(at), result(got, at), result(want, at))
			}
			if worst > width.limit {
				outcome = Failed
			}
		}
	}
	return outcome
}

// distance is in units in the last place of a float that has so many bits, and whose least value is least.
// It is infinite if only one is a NaN or an infinity, or if they are zeros of different signs.
func distance(got, want, floor float64, bits int, least float64) float64 {
	if sameFloat(got, want) {
		return 0
	}
	apart := math.Abs(got - want)
	if apart == 0 || math.IsNaN(apart) || math.IsInf(apart, 0) {
		return math.Inf(1)
	}
	_, exponent := math.Frexp(max(math.Abs(want), floor, least))
	return apart / max(math.Ldexp(1, exponent-bits), least)
}
