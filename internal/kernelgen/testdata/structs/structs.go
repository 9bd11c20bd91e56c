package structs

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

type args struct {
	X, Y data.In[complex64]
	Wide data.Out[complex128]
}

//starling:kernel
func widen(r par.Range, a args) {
	x, y, wide := a.X.Slice(), a.Y.Slice(), a.Wide.Slice()
	for i := range r.Each(len(wide)) {
		wide[i] = complex128(x[i]) + complex128(y[i]*y[i])
	}
}

func choose(from [5]float32, i int) float32 { return from[i%5] }

//starling:kernel
func literal(r par.Range, a args) {
	for i := range r.Each(a.Wide.Len()) {
		a.Wide.Slice()[i] = complex(float64(choose([5]float32{10, 2, 0, 0, 7}, i)), 0)
	}
}
