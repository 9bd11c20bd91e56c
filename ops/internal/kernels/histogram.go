package kernels

import (
	"math/bits"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// HistogramArgs adds to each bin the number of elements of X in its interval. The first starts at Low, and each has one Width.
type HistogramArgs[T Summand] struct {
	Low, Width T
	// An integer is in no bin if it is more than Reach above Low, in arithmetic that wraps.
	Reach T
	X     data.In[T]
	Bins  data.InOut[int]
	// Reciprocal is the greatest uint64 divided by an integer Width. A multiplication by it takes a fifth of the time of a division.
	Reciprocal uint64
}

// binOf returns a bin's index, which is out of range if the element has none.
func (a HistogramArgs[T]) binOf(x T) uint32 {
	const none = ^uint32(0)
	var bin uint64
	offset := x - a.Low
	switch any(x).(type) {
	case uint32:
		bin, _ = bits.Mul64(uint64(offset)+1, a.Reciprocal) // which is exact for 32 bits
	case uint64:
		bin = uint64(offset / a.Width)
	default:
		if index := offset / a.Width; x >= a.Low && index < 1<<31 {
			return uint32(int32(index))
		}
		return none
	}
	if offset > a.Reach {
		return none
	}
	return uint32(bin)
}

// SharedBins is the most that a group counts in shared memory.
const SharedBins = 4096

// Histogram returns the kernel for up to SharedBins.
func Histogram[T Summand]() codelet.Impl[HistogramArgs[T]] { return histogramKernel[T]() }

//starling:kernel devices uint32 uint64 float32 float64
func histogram[T Summand](r par.Range, a HistogramArgs[T]) {
	const tilesEach = 8
	x, bins := a.X.Slice(), a.Bins.Slice()
	tiles := Tiles(len(x))
	for g := range r.Groups((tiles + tilesEach - 1) / tilesEach) {
		var counts [SharedBins]uint32
		for i := g * tilesEach; i < min((g+1)*tilesEach, tiles); i++ {
			own := tileOf(x, i)
			var values [tile]T // which are all loaded before any is counted
			for t := range par.Items(tile) {
				values[t] = elementOrZero(own, t)
			}
			for t := range par.Items(tile) {
				if bin := a.binOf(values[t]); t < len(own) && bin < uint32(len(bins)) {
					par.Add(&counts[bin%SharedBins], 1)
				}
			}
		}
		for bin := range par.Items(len(bins)) {
			if counts[bin] != 0 {
				par.Add(&bins[bin], int(counts[bin]))
			}
		}
	}
}

// WideHistogram returns the kernel for any number of bins.
func WideHistogram[T Summand]() codelet.Impl[HistogramArgs[T]] { return wideHistogramKernel[T]() }

//starling:kernel uint32 uint64 float32 float64
func wideHistogram[T Summand](r par.Range, a HistogramArgs[T]) {
	x, bins := a.X.Slice(), a.Bins.Slice()
	for i := range r.Each(len(x)) {
		if bin := a.binOf(x[i]); uint(bin) < uint(len(bins)) {
			par.Add(&bins[bin], 1)
		}
	}
}
