package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// A scan and a filter each read their input twice: to sum or count each tile, and, once those have been scanned, to write it.

// scanByOneGroup scans a short slice that is in the task's data. It goes tile by tile, so that neighbouring work-items read neighbouring elements.
func scanByOneGroup[T par.Number](r par.Range, s []T) {
	for range r.Groups(1) {
		var before T
		for i := range Tiles(len(s)) {
			own := tileOf(s, i)
			var sums [tile]T
			for t := range par.Items(tile) {
				sums[t] = elementOrZero(own, t)
			}
			total := par.Scan(sums[:])
			for t := range par.Items(tile) {
				if t < len(own) {
					own[t] = before + sums[t]
				}
			}
			before += total
		}
	}
}

// ScanArgs sets each element of To, which may be From, to the sum of those of From up to it.
type ScanArgs[T, Wide any] struct {
	// Inclusive counts an element in its own sum.
	Inclusive bool
	From      data.In[T]
	To        data.Out[T]
	// Before has an element for each tile.
	Before data.Scratch[Wide]
}

// Scan returns the kernel.
func Scan[T, Wide Summand]() codelet.Impl[ScanArgs[T, Wide]] { return scanKernel[T, Wide]() }

//starling:kernel devices uint32,uint32 uint64,uint64 float32,float64 float64,float64
func scan[T, Wide Summand](r par.Range, a ScanArgs[T, Wide]) {
	from, to, before := a.From.Slice(), a.To.Slice(), a.Before.Slice()
	for g := range r.Groups(len(before)) {
		own := tileOf(from, g)
		var total Wide
		for t := range par.Items(tile) {
			par.Add(&total, Wide(elementOrZero(own, t)))
		}
		before[g] = total
	}
	scanByOneGroup(r, before)
	for g := range r.Groups(len(before)) {
		own, out := tileOf(from, g), tileOf(to, g)
		var sums [tile + 1]T
		for t := range par.Items(tile) {
			sums[t] = elementOrZero(own, t)
		}
		sums[tile] = par.Scan(sums[:tile])
		start, next := before[g], 0
		if a.Inclusive {
			next = 1
		}
		for t := range par.Items(tile) {
			if t < len(out) {
				out[t] = T(start + Wide(sums[t+next&1]))
			}
		}
	}
}

// FilterArgs copies the elements of From that pass a test to the start of To, and sets Count to their number.
type FilterArgs[B Bits] struct {
	// If Keep is empty, the test is that an element's plain key is from Low to Low+Span, or with an Outside of 1 that it is not.
	Keep      data.In[bool]
	Order     Order[B]
	Low, Span B
	Outside   uint32

	From  data.In[B]
	To    data.Out[B]
	Count data.Out[int]
	// Before has an element for each tile, and one more.
	Before data.Scratch[int]
}

func oneIf(holds bool) uint32 {
	if holds {
		return 1
	}
	return 0
}

// inRange returns 1 or 0, so that a core need not guess at a branch.
func (a FilterArgs[B]) inRange(x B) uint32 {
	return oneIf(a.Order.PlainKey(x)-a.Low <= a.Span) ^ a.Outside
}

// Filter returns the kernel.
func Filter[B Bits]() codelet.Impl[FilterArgs[B]] { return filterKernel[B]() }

//starling:kernel devices uint32 uint64
func filter[B Bits](r par.Range, a FilterArgs[B]) {
	from, to, keep, before := a.From.Slice(), a.To.Slice(), a.Keep.Slice(), a.Before.Slice()
	tiles := len(before) - 1
	before[tiles] = 0
	for g := range r.Groups(tiles) {
		var count uint32
		if len(keep) > 0 {
			own := tileOf(keep, g)
			for t := range par.Items(tile) {
				par.Add(&count, oneIf(elementOrZero(own, t)))
			}
		} else {
			own := tileOf(from, g)
			for t := range par.Items(tile) {
				par.Add(&count, a.inRange(elementOrZero(own, t))&oneIf(t < len(own)))
			}
		}
		before[g] = int(count)
	}
	scanByOneGroup(r, before)
	for g := range r.Groups(tiles) {
		own, out := tileOf(from, g), to[before[g]:]
		var passes, places [tile]uint32
		var values [tile]B
		for t := range par.Items(tile) {
			values[t] = elementOrZero(own, t)
		}
		if len(keep) > 0 {
			kept := tileOf(keep, g)
			for t := range par.Items(tile) {
				passes[t] = oneIf(elementOrZero(kept, t))
			}
		} else {
			for t := range par.Items(tile) {
				passes[t] = a.inRange(values[t]) & oneIf(t < len(own))
			}
		}
		for t := range par.Items(tile) {
			places[t] = passes[t]
		}
		par.Scan(places[:])
		for t := range par.Items(tile) {
			// The second test always holds. It spares the store its bounds check, and so a branch.
			if place := places[t]; passes[t] != 0 && uint(place) < uint(len(out)) {
				out[place] = values[t]
			}
		}
	}
	*a.Count.Value() = before[tiles]
}
