package ops

import (
	"reflect"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/runtime"
)

// Sum sets result, which has one element, to the sum of x. Integers wrap as they do in Go.
// Floats are added as float64, in an order that may change from run to run.
func Sum[T Number](g *runtime.Group, result, x data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "Sum", options, untyped(result))
	c.needOneElement(untyped(result))
	byKind := map[reflect.Kind]func(*call, data.Handle[T], data.Handle[T]){
		reflect.Uint32: sum[uint32, uint32, T], reflect.Uint64: sum[uint64, uint64, T],
		reflect.Float32: sum[float32, float64, T], reflect.Float64: sum[float64, float64, T],
	}
	return c.run(func() { byKind[summandOf[T]()](c, result, x) })
}

func sum[U, Wide kernels.Summand, T Number](c *call, result, x data.Handle[T]) {
	submit(c, "", kernels.SumArgs[U]{X: input[U](c, x).In(), Result: as[U](result).Out()}, kernels.Sum[U, Wide])
}

// Dot sets result to the sum of the products of the elements of x and y, as [Sum] would.
func Dot[T Number](g *runtime.Group, result, x, y data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "Dot", options, untyped(result))
	c.needOneElement(untyped(result))
	c.needSameLength(untyped(x), untyped(y))
	byKind := map[reflect.Kind]func(*call, data.Handle[T], data.Handle[T], data.Handle[T]){
		reflect.Uint32: dot[uint32, uint32, T], reflect.Uint64: dot[uint64, uint64, T],
		reflect.Float32: dot[float32, float64, T], reflect.Float64: dot[float64, float64, T],
	}
	return c.run(func() { byKind[summandOf[T]()](c, result, x, y) })
}

func dot[U, Wide kernels.Summand, T Number](c *call, result, x, y data.Handle[T]) {
	submit(c, "", kernels.DotArgs[U]{X: input[U](c, x).In(), Y: input[U](c, y).In(), Result: as[U](result).Out()}, kernels.Dot[U, Wide])
}

// Min sets value to the least element of x, which must have one, and index to where that first occurs.
// As in slices.Min, it is a NaN if there is any, and -0 is less than 0.
func Min[T Number](g *runtime.Group, value data.Handle[T], index data.Handle[int], x data.Handle[T], options ...runtime.Option) runtime.Task {
	return extreme(begin(g, "Min", options, untyped(value), untyped(index)), value, index, x, false)
}

// Max is [Min] for the greatest element.
func Max[T Number](g *runtime.Group, value data.Handle[T], index data.Handle[int], x data.Handle[T], options ...runtime.Option) runtime.Task {
	return extreme(begin(g, "Max", options, untyped(value), untyped(index)), value, index, x, true)
}

func extreme[T Number](c *call, value data.Handle[T], index data.Handle[int], x data.Handle[T], greatest bool) runtime.Task {
	c.needOneElement(untyped(value))
	c.needOneElement(untyped(index))
	c.need(untyped(x) == nil || x.Len() > 0, "data %v has no element to find", untyped(x))
	find := first[uint64, T]
	if isNarrow[T]() {
		find = first[uint32, T]
	}
	return c.run(func() { find(c, value, index, x, greatest) })
}

func first[B kernels.Bits, T Number](c *call, value data.Handle[T], index data.Handle[int], x data.Handle[T], greatest bool) {
	order := ascending[B, T]()
	if greatest {
		order = descending[B, T]()
	}
	order.NaN, order.MinusZero = 0, 0
	submit(c, "", kernels.FirstArgs[B]{Order: order, X: input[B](c, x).In(), Value: as[B](value).Out(), Index: index.Out()}, kernels.First[B])
}
