package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// HistogramArgs adds to each bin the number of elements of X in its interval. The first starts at Low, and each has one Width.
type HistogramArgs[T Summand] struct {
	Low, Width T
	// Sign is the sign bit if T stands for a signed integer.
	Sign uint64
	X    data.In[T]
	Bins data.InOut[int]
}

// binOf returns a bin's index, which is out of range if the element has none.
func (a HistogramArgs[T]) binOf(x T) uint {
	const none = ^uint(0)
	switch any(x).(type) {
	case uint32, uint64:
		if uint64(x)^a.Sign < uint64(a.Low)^a.Sign {
			return none
		}
		if a.Width == 1 {
			return uint(x - a.Low)
		}
		return uint((x - a.Low) / a.Width)
	default:
		if index := (x - a.Low) / a.Width; x >= a.Low && index < 1<<31 {
			return uint(int32(index))
		}
		return none
	}
}

// SharedBins is the most that a group counts in shared memory.
const SharedBins = 4096

// Histogram returns the kernel for up to SharedBins.
func Histogram[T Summand]() codelet.Impl[HistogramArgs[T]] { return histogramKernel[T]() }

//starling:kernel uint32 uint64 float32 float64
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
				if t < len(own) {
					values[t] = own[t]
				}
			}
			for t := range par.Items(tile) {
				if bin := a.binOf(values[t]); t < len(own) && bin < uint(len(bins)) {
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
		if bin := a.binOf(x[i]); bin < uint(len(bins)) {
			par.Add(&bins[bin], 1)
		}
	}
}
