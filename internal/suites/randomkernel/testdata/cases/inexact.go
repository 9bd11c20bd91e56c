package main

import (
	"math"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

type inexactArgs struct {
	X, Y   data.In[float64]
	Wide   data.Out[float64]
	Narrow data.Out[float32]
}

// inexact gives each pair of operands a row of results, in the order of package trial's list.
//
//starling:kernel
func inexact(r par.Range, a inexactArgs) {
	for i := range r.Each(a.X.Len()) {
		x, y := a.X.Slice()[i], a.Y.Slice()[i]
		u, v := float32(x), float32(y)
		wide, narrow := a.Wide.Row(i), a.Narrow.Row(i)
		wide[0], narrow[0] = math.Sin(x), float32(math.Sin(float64(u)))
		wide[1], narrow[1] = math.Cos(x), float32(math.Cos(float64(u)))
		wide[2], narrow[2] = math.Tan(x), float32(math.Tan(float64(u)))
		wide[3], narrow[3] = math.Asin(x), float32(math.Asin(float64(u)))
		wide[4], narrow[4] = math.Acos(x), float32(math.Acos(float64(u)))
		wide[5], narrow[5] = math.Atan(x), float32(math.Atan(float64(u)))
		wide[6], narrow[6] = math.Atan2(x, y), float32(math.Atan2(float64(u), float64(v)))
		wide[7], narrow[7] = math.Sinh(x), float32(math.Sinh(float64(u)))
		wide[8], narrow[8] = math.Cosh(x), float32(math.Cosh(float64(u)))
		wide[9], narrow[9] = math.Tanh(x), float32(math.Tanh(float64(u)))
		wide[10], narrow[10] = math.Asinh(x), float32(math.Asinh(float64(u)))
		wide[11], narrow[11] = math.Acosh(x), float32(math.Acosh(float64(u)))
		wide[12], narrow[12] = math.Atanh(x), float32(math.Atanh(float64(u)))
		wide[13], narrow[13] = math.Exp(x), float32(math.Exp(float64(u)))
		wide[14], narrow[14] = math.Exp2(x), float32(math.Exp2(float64(u)))
		wide[15], narrow[15] = math.Expm1(x), float32(math.Expm1(float64(u)))
		wide[16], narrow[16] = math.Log(x), float32(math.Log(float64(u)))
		wide[17], narrow[17] = math.Log2(x), float32(math.Log2(float64(u)))
		wide[18], narrow[18] = math.Log10(x), float32(math.Log10(float64(u)))
		wide[19], narrow[19] = math.Log1p(x), float32(math.Log1p(float64(u)))
		wide[20], narrow[20] = math.Pow(x, y), float32(math.Pow(float64(u), float64(v)))
		wide[21], narrow[21] = math.Cbrt(x), float32(math.Cbrt(float64(u)))
		wide[22], narrow[22] = math.Hypot(x, y), float32(math.Hypot(float64(u), float64(v)))
		wide[23], narrow[23] = math.Erf(x), float32(math.Erf(float64(u)))
		wide[24], narrow[24] = math.Erfc(x), float32(math.Erfc(float64(u)))
		wide[25], narrow[25] = math.Gamma(x), float32(math.Gamma(float64(u)))
		log, sign := math.Lgamma(x)
		wide[26], wide[27] = log, float64(sign)
		log, sign = math.Lgamma(float64(u))
		narrow[26], narrow[27] = float32(log), float32(sign)
		wide[28], wide[29] = math.Sincos(x)
		sin, cos := math.Sincos(float64(u))
		narrow[28], narrow[29] = float32(sin), float32(cos)
	}
}

func init() {
	trial.AddInexact("inexact", inexact, inexactKernel, func(d *trial.Draw) inexactArgs {
		x, y := d.Operands()
		return inexactArgs{x.In(), y.In(), trial.Results[float64](d, x.Len()).Out(), trial.Results[float32](d, x.Len()).Out()}
	})
}
