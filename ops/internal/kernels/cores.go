package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/par"
)

// A group of work-items passes over a tile many times, so that they can all work at once. A core that plays all of them
// takes several times as long as a plain loop. So these kernels do the same jobs with one loop for each tile.
// Each shares a codelet with the kernel for devices that has its name.

// ScanOnCores returns the kernel.
func ScanOnCores[T, Wide Summand]() codelet.Impl[ScanArgs[T, Wide]] {
	return scanOnCoresKernel[T, Wide]()
}

//starling:kernel cores uint32,uint32 uint64,uint64 float32,float64 float64,float64
func scanOnCores[T, Wide Summand](r par.Range, a ScanArgs[T, Wide]) {
	from, to, before := a.From.Slice(), a.To.Slice(), a.Before.Slice()
	for g := range r.Each(len(before)) {
		var total Wide
		for _, x := range tileOf(from, g) {
			total += Wide(x)
		}
		before[g] = total
	}
	par.Scan(before)
	for g := range r.Each(len(before)) {
		own, sum := tileOf(from, g), before[g]
		out := tileOf(to, g)[:len(own)]
		if a.Inclusive {
			for t, x := range own {
				sum += Wide(x)
				out[t] = T(sum)
			}
			continue
		}
		for t, x := range own {
			out[t] = T(sum)
			sum += Wide(x)
		}
	}
}

// FilterOnCores returns the kernel.
func FilterOnCores[B Bits]() codelet.Impl[FilterArgs[B]] { return filterOnCoresKernel[B]() }

//starling:kernel cores uint32 uint64
func filterOnCores[B Bits](r par.Range, a FilterArgs[B]) {
	from, to, keep, before := a.From.Slice(), a.To.Slice(), a.Keep.Slice(), a.Before.Slice()
	passes := func(i int) int {
		if len(keep) > 0 {
			return int(oneIf(keep[i]))
		}
		return int(a.inRange(from[i]))
	}
	tiles := len(before) - 1
	before[tiles] = 0
	for g := range r.Each(tiles) {
		count := 0
		for t := range tileOf(from, g) {
			count += passes(g*tile + t)
		}
		before[g] = count
	}
	par.Scan(before)
	for g := range r.Each(tiles) {
		// Every element is written, and the next overwrites one that does not pass. That needs no branch.
		out := to[before[g]:before[g+1]]
		for i, count := g*tile, 0; count < len(out); i++ {
			out[count] = from[i]
			count += passes(i)
		}
	}
	*a.Count.Value() = before[tiles]
}

// HistogramOnCores returns the kernel for up to SharedBins.
func HistogramOnCores[T Summand]() codelet.Impl[HistogramArgs[T]] { return histogramOnCoresKernel[T]() }

//starling:kernel cores uint32 uint64 float32 float64
func histogramOnCores[T Summand](r par.Range, a HistogramArgs[T]) {
	const share = 16 * SharedBins
	x, bins := a.X.Slice(), a.Bins.Slice()
	for g := range r.Groups((len(x) + share - 1) / share) {
		var counts [SharedBins]uint32
		for _, element := range x[g*share : min((g+1)*share, len(x))] {
			if bin := a.binOf(element); bin < SharedBins {
				counts[bin]++
			}
		}
		for bin := range par.Items(len(bins)) {
			if counts[bin] != 0 {
				par.Add(&bins[bin], int(counts[bin]))
			}
		}
	}
}

// PassOnCores returns the kernel.
func PassOnCores[K, V Bits]() codelet.Impl[PassArgs[K, V]] { return passOnCoresKernel[K, V]() }

//starling:kernel cores uint32,uint32 uint32,uint64 uint64,uint32 uint64,uint64
func passOnCores[K, V Bits](r par.Range, a PassArgs[K, V]) {
	// Each stripe writes to a place for every digit, so short ones would share most of their lines of memory.
	const tilesEach = 8
	keys, values, toKeys, toValues := a.Keys.Slice(), a.Values.Slice(), a.ToKeys.Slice(), a.ToValues.Slice()
	stripes := min(len(a.Counts.Slice())/Digits, Tiles(len(keys))/tilesEach+1)
	counts := a.Counts.Slice()[:stripes*Digits]
	for stripe := range r.Groups(stripes) {
		from, to := stripeOf(len(keys), stripe, stripes)
		var found [Digits]int
		for _, key := range keys[from:to] {
			found[a.digitOf(key)]++
		}
		for digit, count := range found {
			counts[digit*stripes+stripe] = count
		}
	}
	par.Scan(counts)
	for stripe := range r.Groups(stripes) {
		from, to := stripeOf(len(keys), stripe, stripes)
		var next [Digits]int
		for digit := range next {
			next[digit] = counts[digit*stripes+stripe]
		}
		for i, key := range keys[from:to] {
			digit := a.digitOf(key)
			place := next[digit]
			next[digit] = place + 1
			toKeys[place] = key
			if len(values) > 0 {
				toValues[place] = values[from+i]
			}
		}
	}
}

// SortFewOnCores returns the kernel.
func SortFewOnCores[K, V Bits]() codelet.Impl[FewArgs[K, V]] { return sortFewOnCoresKernel[K, V]() }

// sortFewOnCores inserts each element among those before it.
//
//starling:kernel cores uint32,uint32 uint32,uint64 uint64,uint32 uint64,uint64
func sortFewOnCores[K, V Bits](_ par.Range, a FewArgs[K, V]) {
	keys, values := a.Keys.Slice(), a.Values.Slice()
	var ranked [Few]K
	for i, key := range keys {
		rank := a.Order.Key(key)
		place, end := 0, i
		for place < end {
			if middle := (place + end) / 2; ranked[middle] <= rank {
				place = middle + 1
			} else {
				end = middle
			}
		}
		insertLast(keys[place : i+1])
		ranked[i] = rank
		insertLast(ranked[place : i+1])
		if len(values) > 0 {
			insertLast(values[place : i+1])
		}
	}
}

// insertLast moves a slice's last element to its start.
func insertLast[T any](s []T) {
	last := s[len(s)-1]
	copy(s[1:], s)
	s[0] = last
}

// NarrowOnCores returns the kernel.
func NarrowOnCores[B Bits]() codelet.Impl[NarrowArgs[B]] { return narrowOnCoresKernel[B]() }

//starling:kernel cores uint32 uint64
func narrowOnCores[B Bits](r par.Range, a NarrowArgs[B]) {
	const block = tilesInBlock * tile
	x, cut, leastKeys := a.X.Slice(), *a.Cut.Value(), a.Least.Slice()
	order, shift := a.Order, a.Shift&63
	var counts [Digits]int
	for g := range r.Groups(len(leastKeys)) {
		if leastKeys[g]>>shift > cut.Key>>shift|(Digits-1) {
			continue
		}
		var found [Digits]uint32
		least := ^B(0)
		for _, element := range x[g*block : min((g+1)*block, len(x))] {
			key := order.Key(element)
			least = min(least, key)
			if digit := (key ^ cut.Key) >> shift; digit < Digits {
				found[digit]++
			}
		}
		leastKeys[g] = least
		for digit := range par.Items(Digits) {
			par.Add(&counts[digit], int(found[digit]))
		}
	}
	next := 0
	for ; next < Digits-1 && counts[next] < cut.Ties; next++ {
		cut.Ties -= counts[next]
	}
	cut.Key |= B(next) << shift
	*a.Cut.Value() = cut
}

// GatherOnCores returns the kernel.
func GatherOnCores[B Bits]() codelet.Impl[GatherArgs[B]] { return gatherOnCoresKernel[B]() }

//starling:kernel cores uint32 uint64
func gatherOnCores[B Bits](r par.Range, a GatherArgs[B]) {
	x, cut, order := a.X.Slice(), *a.Cut.Value(), a.Order
	values, indices := a.Values.Slice(), a.Indices.Slice()
	before, tiesBefore := a.Before.Slice(), a.TiesBefore.Slice()
	for g := range r.Each(len(before)) {
		var tally uint32
		if a.Least.Slice()[g/tilesInBlock] <= cut.Key {
			for _, element := range tileOf(x, g) {
				tally += tallyOf(order.Key(element), cut.Key)
			}
		}
		before[g], tiesBefore[g] = int(tally%oneTie), int(tally/oneTie)
	}
	par.Scan(before)
	par.Scan(tiesBefore)
	for g := range r.Each(len(before)) {
		if hasNone(before, tiesBefore, g, cut.Ties) {
			continue
		}
		place, tiePlace := before[g], len(values)-cut.Ties+tiesBefore[g]
		for t, element := range tileOf(x, g) {
			switch key := order.Key(element); {
			case key < cut.Key:
				values[place], indices[place] = element, g*tile+t
				place++
			case key == cut.Key && tiePlace < len(values):
				values[tiePlace], indices[tiePlace] = element, g*tile+t
				tiePlace++
			}
		}
	}
}
