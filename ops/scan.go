package ops

import (
	"reflect"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/runtime"
)

// Scan sets each element of dst to the sum of the elements of src before it, so the first is 0. dst may be src.
// Floats may round differently from a loop that adds them one by one.
func Scan[T Number](g *runtime.Group, dst, src data.Handle[T], options ...runtime.Option) runtime.Task {
	return prefixSums(begin(g, "Scan", options, untyped(dst)), dst, src, false)
}

// CumSum is [Scan] with each element included in its own sum.
func CumSum[T Number](g *runtime.Group, dst, src data.Handle[T], options ...runtime.Option) runtime.Task {
	return prefixSums(begin(g, "CumSum", options, untyped(dst)), dst, src, true)
}

func prefixSums[T Number](c *call, dst, src data.Handle[T], inclusive bool) runtime.Task {
	c.needSameLength(untyped(dst), untyped(src))
	byKind := map[reflect.Kind]func(*call, data.Handle[T], data.Handle[T], bool){
		reflect.Uint32: scan[uint32, uint32, T], reflect.Uint64: scan[uint64, uint64, T],
		reflect.Float32: scan[float32, float64, T], reflect.Float64: scan[float64, float64, T],
	}
	return c.run(func() { byKind[summandOf[T]()](c, dst, src, inclusive) })
}

func scan[U, Wide kernels.Summand, T Number](c *call, dst, src data.Handle[T], inclusive bool) {
	submit(c, "", kernels.ScanArgs[U, Wide]{
		Inclusive: inclusive, From: input[U](c, src).In(), To: output[U](c, dst).Out(), Before: data.NewScratch[Wide](kernels.Tiles(src.Len())),
	}, kernels.Scan[U, Wide], kernels.ScanOnCores[U, Wide])
}
