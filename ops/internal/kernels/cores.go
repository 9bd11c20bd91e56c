package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/par"
)

// A group of work-items passes over a tile many times, so that they can all work at once. A core that plays all of them
// takes several times as long as a plain loop. So these kernels do the same jobs with one loop for each tile.

// ScanOnCores returns the kernel.
func ScanOnCores[T, Wide Summand]() codelet.Impl[ScanArgs[T, Wide]] {
	return scanOnCoresKernel[T, Wide]()
}

//starling:kernel uint32,uint32 uint64,uint64 float32,float64 float64,float64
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

//starling:kernel uint32 uint64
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

//starling:kernel uint32 uint64 float32 float64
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

//starling:kernel uint32,uint32 uint32,uint64 uint64,uint32 uint64,uint64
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
