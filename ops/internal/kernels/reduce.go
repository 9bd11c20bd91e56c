package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// Each turn of a sum takes an element from each of several parts, because a GPU reaches its memory's speed only with several loads in flight.
// Their sum is added up in type Wide, since a float32 stops growing after some millions of terms.

// SumArgs sets Result to the sum of X.
type SumArgs[T any] struct {
	X      data.In[T]
	Result data.Out[T]
}

// Sum returns the kernel.
func Sum[T, Wide Summand]() codelet.Impl[SumArgs[T]] { return sumKernel[T, Wide]() }

//starling:kernel uint32,uint32 uint64,uint64 float32,float64 float64,float64
func sum[T, Wide Summand](r par.Range, a SumArgs[T]) {
	x := a.X.Slice()
	part := len(x) / 8
	var total Wide
	for i := range r.Each(part) {
		low := Wide(x[i]) + Wide(x[i+part]) + (Wide(x[i+2*part]) + Wide(x[i+3*part]))
		high := Wide(x[i+4*part]) + Wide(x[i+5*part]) + (Wide(x[i+6*part]) + Wide(x[i+7*part]))
		par.Add(&total, low+high)
	}
	for _, last := range x[8*part:] {
		total += Wide(last)
	}
	*a.Result.Value() = T(total)
}

// DotArgs sets Result to the sum of the products of X and Y.
type DotArgs[T any] struct {
	X, Y   data.In[T]
	Result data.Out[T]
}

// Dot returns the kernel.
func Dot[T, Wide Summand]() codelet.Impl[DotArgs[T]] { return dotKernel[T, Wide]() }

//starling:kernel uint32,uint32 uint64,uint64 float32,float64 float64,float64
func dot[T, Wide Summand](r par.Range, a DotArgs[T]) {
	x, y := a.X.Slice(), a.Y.Slice()
	half := len(x) / 2
	var total Wide
	for i := range r.Each(half) {
		par.Add(&total, Wide(x[i])*Wide(y[i])+Wide(x[i+half])*Wide(y[i+half]))
	}
	if last := 2 * half; last < len(x) {
		total += Wide(x[last]) * Wide(y[last])
	}
	*a.Result.Value() = T(total)
}

// FirstArgs finds the element of X that comes first in an order, and the earliest of those that tie. X is not empty.
type FirstArgs[B Bits] struct {
	Order Order[B]
	X     data.In[B]
	Value data.Out[B]
	Index data.Out[int]
}

// First returns the kernel.
func First[B Bits]() codelet.Impl[FirstArgs[B]] { return firstKernel[B]() }

//starling:kernel uint32 uint64
func first[B Bits](r par.Range, a FirstArgs[B]) {
	x := a.X.Slice()
	least, at := ^B(0), len(x)
	for i := range r.Each(len(x)) {
		par.Min(&least, a.Order.Key(x[i]))
	}
	for i := range r.Each(len(x)) {
		if a.Order.Key(x[i]) == least {
			par.Min(&at, i)
		}
	}
	*a.Value.Value() = x[at]
	*a.Index.Value() = at
}
