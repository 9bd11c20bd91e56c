package main

import (
	"context"
	_ "embed"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// kernels is both OpenCL C and CUDA C++.
//
//go:embed kernels.cl
var kernels string

// width is the size of a work-group, as in the kernels.
const width = 256

// define makes a codelet whose kernels have a number of work-items, rounded up to whole groups.
func define[A any](name string, onCPU func(A), items func(A) int32) *codelet.Codelet[A] {
	launch := func(a A, l *codelet.Launch) {
		l.Range(int(items(a)))
		l.GroupSize(width)
	}
	return codelet.New(name,
		cpu.Func(func(_ context.Context, a A) error { onCPU(a); return nil }),
		opencl.Kernel[A]{Name: "cg_" + name, Source: kernels, Launch: launch},
		cuda.Kernel[A]{Name: "cg_" + name, Source: kernels, Launch: launch},
	)
}

// csr is some rows of a sparse matrix. Its entries begin with the one at Starts[0].
type csr struct {
	Starts, Columns data.In[int32]
	Values          data.In[float64]
}

// multiplyArgs sets Y to AX, where X begins at a column.
type multiplyArgs struct {
	N, FirstColumn int32
	A              csr
	X              data.In[float64]
	Y              data.Out[float64]
}

var multiply = define("multiply", func(a multiplyArgs) {
	starts := a.A.Starts.Slice()
	columns := a.A.Columns.Slice()
	values := a.A.Values.Slice()
	x := a.X.Slice()
	y := a.Y.Slice()
	for i := range y {
		sum := 0.0
		for at := starts[i] - starts[0]; at < starts[i+1]-starts[0]; at++ {
			sum += values[at] * x[columns[at]-a.FirstColumn]
		}
		y[i] = sum
	}
}, func(a multiplyArgs) int32 { return a.N })

type dotArgs struct {
	N    int32
	X, Y data.In[float64]
	Sum  data.Reduce[float64]
}

var dot = define("dot", func(a dotArgs) {
	sum, y := 0.0, a.Y.Slice()
	for i, x := range a.X.Slice() {
		sum += x * y[i]
	}
	*a.Sum.Value() += sum
}, func(a dotArgs) int32 { return min(1+a.N/16, 512*width) }) // few groups, for they take turns with the sum

// ratio is a step's length. It is 0 once the residual is.
type ratio struct{ Over, Under data.In[float64] }

func (r ratio) value() float64 {
	if *r.Under.Value() == 0 {
		return 0
	}
	return *r.Over.Value() / *r.Under.Value()
}

type advanceArgs struct {
	N     int32
	Alpha ratio
	P, Q  data.In[float64]
	X, R  data.InOut[float64]
}

var advance = define("advance", func(a advanceArgs) {
	alpha := a.Alpha.value()
	p := a.P.Slice()
	q := a.Q.Slice()
	x := a.X.Slice()
	r := a.R.Slice()
	for i := range x {
		x[i] += alpha * p[i]
		r[i] -= alpha * q[i]
	}
}, func(a advanceArgs) int32 { return a.N })

type turnArgs struct {
	N    int32
	Beta ratio
	R    data.In[float64]
	P    data.InOut[float64]
}

var turn = define("turn", func(a turnArgs) {
	beta := a.Beta.value()
	r := a.R.Slice()
	p := a.P.Slice()
	for i := range p {
		p[i] = r[i] + beta*p[i]
	}
}, func(a turnArgs) int32 { return a.N })

// convergedArgs sets Done to 1 if r·r is small enough, and otherwise to 0.
type convergedArgs struct {
	Enough float64
	RR     data.In[float64]
	Done   data.Out[int32]
}

var converged = define("converged", func(a convergedArgs) {
	*a.Done.Value() = 0
	if *a.RR.Value() <= a.Enough {
		*a.Done.Value() = 1
	}
}, func(convergedArgs) int32 { return 1 })
