package main

import (
	"math"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/randomkernel/batch/lib"
	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

// exactResults has a field for each function of package math that must give Go's bits.
type exactResults struct {
	Sqrt, Floor, Ceil, Trunc, Round, RoundToEven, Logb, Mod, Remainder, Nextafter, FMA, Ldexp, Fraction, Whole, Part float64
	Ilogb, Exponent                                                                                                  int
	Nextafter32, Sqrt32, Round32, Quotient32                                                                         float32
}

type exactArgs struct {
	X, Y    data.In[float64]
	Results data.Out[exactResults]
}

func init() {
	trial.Add("exact", exact, exactKernel, func(d *trial.Draw) exactArgs {
		n := 30 * d.Shape(1, 1)[0]
		return exactArgs{trial.Data[float64](d, "X", n).In(), trial.Data[float64](d, "Y", n).In(), trial.Data[exactResults](d, "Results", n).Out()}
	})
}

// exact tries far more operands than the random kernels do.
//
//starling:kernel
func exact(r par.Range, a exactArgs) {
	for i := range r.Each(a.X.Len()) {
		x, y, to := a.X.Slice()[i], a.Y.Slice()[i], &a.Results.Slice()[i]
		to.Sqrt, to.Logb = math.Sqrt(x), math.Logb(x)
		to.Floor, to.Ceil = math.Floor(x), math.Ceil(x)
		to.Trunc, to.Ilogb = math.Trunc(x), math.Ilogb(x)
		to.Round, to.RoundToEven = math.Round(x), math.RoundToEven(x)
		to.Mod, to.Remainder = math.Mod(x, y), math.Remainder(x, y)
		to.Nextafter, to.FMA = math.Nextafter(x, y), math.FMA(x, y, -(x*y))
		to.Ldexp = math.Ldexp(x, int(lib.Mix(uint64(i))%4400)-2200)
		to.Fraction, to.Exponent = math.Frexp(x)
		to.Whole, to.Part = math.Modf(x)
		u, v := float32(x), float32(y)
		to.Nextafter32, to.Quotient32 = math.Nextafter32(u, v), u/v
		to.Sqrt32, to.Round32 = float32(math.Sqrt(float64(u))), float32(math.Round(float64(u)))
	}
}
