// Package translated has the kernel in Go that the model test draws. "starling gen" does not read test files.
package translated

//go:generate go tool starling gen

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// Combine is the suite's kernel of that name, for views of any shape.
var Combine = combineKernel

// CombineArgs are the arguments of Combine. A task that Panics does so in its last turn, and may have run the others.
type CombineArgs struct {
	Panics bool
	A, B   data.In[uint32]
	Out    data.Out[uint32]
}

//starling:kernel
func combine(r par.Range, a CombineArgs) {
	for i := range r.Each(a.Out.Len()) {
		if a.Panics && i == a.Out.Len()-1 {
			panic("broken on purpose")
		}
		switch second, third := a.Out.Size(1), a.Out.Size(2); {
		case second == 0:
			a.Out.Slice()[i] = a.A.Slice()[i]*5 + a.B.Slice()[i]
		case third == 0:
			y, x := i/second, i%second
			a.Out.Row(y)[x] = a.A.Row(y)[x]*5 + a.B.Row(y)[x]
		default:
			z, y, x := i/third/second, i/third%second, i%third
			a.Out.Row(z, y)[x] = a.A.Row(z, y)[x]*5 + a.B.Row(z, y)[x]
		}
	}
}
