package ops

import (
	"math"
	"math/bits"
	"reflect"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/runtime"
)

// Histogram sets each element of bins to the number of elements of x in its interval. The first interval starts at low, and each
// has one width, so an element's bin is (element - low) / width, rounded down. One that has no bin, such as a NaN, is not counted.
func Histogram[T Number](g *runtime.Group, bins data.Handle[int], x data.Handle[T], low, width T, options ...runtime.Option) runtime.Task {
	c := begin(g, "Histogram", options, untyped(bins))
	c.need(width > 0 && !math.IsInf(float64(width), 0), "the width of a bin is %v: it must be above 0, and finite", width)
	c.need(!math.IsNaN(float64(low)) && !math.IsInf(float64(low), 0), "the first bin starts at %v: it must be finite", low)
	c.need(bins.Len() <= math.MaxInt32, "data %v has too many bins: use at most %d", untyped(bins), math.MaxInt32)
	c.needApart(untyped(bins), untyped(x))
	byKind := map[reflect.Kind]func(*call, data.Handle[int], data.Handle[T], T, T){
		reflect.Uint32: histogram[uint32, T], reflect.Uint64: histogram[uint64, T], reflect.Float32: histogram[float32, T], reflect.Float64: histogram[float64, T],
	}
	return c.run(func() { byKind[summandOf[T]()](c, bins, x, low, width) })
}

func histogram[U kernels.Summand, T Number](c *call, bins data.Handle[int], x data.Handle[T], low, width T) {
	counts := output[int](c, bins)
	args := kernels.HistogramArgs[U]{Low: valueAs[U](low), Width: valueAs[U](width), X: input[U](c, x).In(), Bins: counts.InOut()}
	if kind := summandOf[T](); kind == reflect.Uint32 || kind == reflect.Uint64 {
		args.Reach, args.Reciprocal = U(reachOf(low, width, bins.Len())), math.MaxUint64/uint64(width)
	}
	runtime.Fill(c.g, counts, 0, c.options...)
	if bins.Len() <= kernels.SharedBins {
		submit(c, "", args, kernels.Histogram[U], kernels.HistogramOnCores[U])
	} else {
		submit(c, ".wide", args, kernels.WideHistogram[U])
	}
}

// reachOf returns how far above low the greatest integer in any of some bins is.
func reachOf[T Number](low, width T, bins int) uint64 {
	greatest := uint64(math.MaxUint64) >> (64 - reflect.TypeFor[T]().Bits())
	if isSigned[T]() {
		greatest /= 2
	}
	reach := greatest - uint64(low) // which wraps to the right answer for a negative low
	if overflow, covered := bits.Mul64(uint64(width), uint64(bins)); overflow == 0 {
		return min(reach, covered-1)
	}
	return reach
}
