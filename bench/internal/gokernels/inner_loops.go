package gokernels

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// Each turn of these kernels has a loop of its own, whose indices have bounds to check.

//starling:kernel
func multiplyUntiled(r par.Range, a MultiplyArgs) {
	for i, j := range r.Each2(a.C.Size(0), a.C.Size(1)) {
		var sum float32
		for k := range a.A.Size(1) {
			sum += a.A.Row(i)[k] * a.B.Row(k)[j]
		}
		a.C.Row(i)[j] = sum
	}
}

// BlurArgs asks for the sum of the square within Radius of each pixel. The image's edges repeat beyond it.
type BlurArgs struct {
	Radius int32
	Image  data.In[float32]
	Sums   data.Out[float32]
}

//starling:kernel
func blur(r par.Range, a BlurArgs) {
	rows, columns, radius := a.Image.Size(0), a.Image.Size(1), int(a.Radius)
	for y, x := range r.Each2(rows, columns) {
		var sum float32
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				sum += a.Image.Row(min(max(y+dy, 0), rows-1))[min(max(x+dx, 0), columns-1)]
			}
		}
		a.Sums.Row(y)[x] = sum
	}
}

// SparseArgs asks for Y = A×X. Row i of A has the Values and the Columns from Starts[i] to before Starts[i+1].
type SparseArgs struct {
	Starts, Columns data.In[int32]
	Values, X       data.In[float32]
	Y               data.Out[float32]
}

//starling:kernel
func multiplySparse(r par.Range, a SparseArgs) {
	starts, columns, values := a.Starts.Slice(), a.Columns.Slice(), a.Values.Slice()
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(y)) {
		var sum float32
		for j := starts[i]; j < starts[i+1]; j++ {
			sum += values[j] * x[columns[j]]
		}
		y[i] = sum
	}
}
