package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// A sort has a pass for each byte of the keys, from the lowest, which orders the elements by that digit and keeps the order of
// those that tie. Each group has a stripe of tiles. It first counts its digits, and scanning those counts tells it where its first
// element of each digit goes. It then sorts each tile in shared memory, so that neighbouring work-items write neighbouring elements.

// Digits is the number of values that a digit has.
const Digits = 256

// Stripes returns how many groups share a pass over n elements.
func Stripes(n int) int {
	const most = 2048
	tilesEach := (Tiles(n) + most - 1) / most
	return (Tiles(n) + tilesEach - 1) / tilesEach
}

// stripeOf returns the elements that one of some stripes starts with and ends before.
func stripeOf(n, stripe, stripes int) (from, to int) {
	length := (Tiles(n) + stripes - 1) / stripes * tile
	return min(stripe*length, n), min((stripe+1)*length, n)
}

// PassArgs orders Keys by one digit, into ToKeys. Values go with them, unless they are empty.
type PassArgs[K, V Bits] struct {
	Order Order[K]
	// Shift is the digit's lowest bit.
	Shift    uint8
	Keys     data.In[K]
	Values   data.In[V]
	ToKeys   data.Out[K]
	ToValues data.Out[V]
	// Counts has a row for each digit, with an element for each stripe, and Totals has an element for each digit.
	Counts, Totals data.Scratch[int]
}

func (a PassArgs[K, V]) digitOf(key K) uint8 { return uint8(a.Order.Key(key) >> (a.Shift & 63)) }

// Pass returns the kernel.
func Pass[K, V Bits]() codelet.Impl[PassArgs[K, V]] { return passKernel[K, V]() }

//starling:kernel devices uint32,uint32 uint32,uint64 uint64,uint32 uint64,uint64
func pass[K, V Bits](r par.Range, a PassArgs[K, V]) {
	keys, counts, totals := a.Keys.Slice(), a.Counts.Slice(), a.Totals.Slice()
	stripes := len(counts) / Digits
	for stripe := range r.Groups(stripes) {
		from, to := stripeOf(len(keys), stripe, stripes)
		var found [Digits]uint32
		for ; from < to; from += tile {
			own := keys[from:min(from+tile, to)]
			var loaded [tile]K
			for t := range par.Items(tile) {
				loaded[t] = elementOrZero(own, t)
			}
			for t := range par.Items(tile) {
				if digit := a.digitOf(loaded[t]); t < len(own) {
					par.Add(&found[digit], 1)
				}
			}
		}
		for digit := range par.Items(Digits) {
			counts[digit*stripes+stripe] = int(found[digit])
		}
	}
	for digit := range r.Groups(Digits) {
		totals[digit] = par.Scan(counts[digit*stripes:][:stripes])
	}
	for stripe := range r.Groups(stripes) {
		var next [Digits]int // where the stripe's next element with each digit goes
		copy(next[:], totals)
		par.Scan(next[:])
		for digit := range par.Items(Digits) {
			next[digit] += counts[digit*stripes+stripe]
		}
		from, to := stripeOf(len(keys), stripe, stripes)
		for ; from < to; from += tile {
			moveTile(a, from, min(tile, to-from), &next)
		}
	}
}

// An entry stands for an element of a tile: its digit, and below that its index there.
const (
	indexBits = 12
	indexMask = 1<<indexBits - 1
)

// moveTile moves n elements from an index on to where their digits say.
func moveTile[K, V Bits](a PassArgs[K, V], from, n int, next *[Digits]int) {
	keys := a.Keys.Slice()[from:][:n]
	var entries [tile]uint32
	for t := range par.Items(tile) {
		entry := uint32(a.digitOf(elementOrZero(keys, t)))<<indexBits | uint32(t)
		if t >= len(keys) {
			entry = (Digits-1)<<indexBits | indexMask // which sorts last
		}
		entries[t] = entry
	}
	for half := range uint8(2) {
		sortByNibble(&entries, indexBits+4*half)
	}
	var shifts [Digits]int // from a sorted entry's place to its element's
	for t := range par.Items(tile) {
		if digit := uint8(entries[t] >> indexBits); t < n && (t == 0 || digit != uint8(entries[t-1]>>indexBits)) {
			shifts[digit] = next[digit] - t
		}
	}
	toKeys, values, toValues := a.ToKeys.Slice(), a.Values.Slice(), a.ToValues.Slice()
	for t := range par.Items(n) {
		digit, index := uint8(entries[t]>>indexBits), int(entries[t]&indexMask)
		place := shifts[digit] + t
		toKeys[place] = keys[index]
		if len(values) > 0 {
			toValues[place] = values[from+index]
		}
		if t == n-1 || digit != uint8(entries[t+1]>>indexBits) {
			next[digit] = place + 1
		}
	}
}

// sortByNibble orders entries by four of their bits. Each work-item counts those in its share, and the scan of all the counts gives it their places.
// A word has two counts: in its lower half for a nibble below 8, and in its upper half for the one that is 8 more.
func sortByNibble(entries *[tile]uint32, shift uint8) {
	const halfBits = 16
	var places [(8 + 1) * items]uint32 // the spare row gives each work-item an odd share of the scan
	var own [items][share]uint32
	countOf := func(entry uint32, t int) (word *uint32, lowestBit uint32) {
		nibble := entry >> (shift & 31)
		return &places[int(nibble&7)*items+t], nibble >> 3 & 1 * halfBits
	}
	for t := range par.Items(items) {
		for i := range share {
			own[t][i] = entries[t*share+i]
			word, lowestBit := countOf(own[t][i], t)
			*word += 1 << lowestBit
		}
	}
	lowerHalves := par.Scan(places[:]) << halfBits // those entries come before any that the upper halves count
	for t := range par.Items(items) {
		for i := range share {
			word, lowestBit := countOf(own[t][i], t)
			entries[uint16((*word+lowerHalves)>>lowestBit)] = own[t][i]
			*word += 1 << lowestBit
		}
	}
}

// Few is the most elements that SortFew takes.
const Few = items

// FewArgs sorts Keys in place. Values go with them, unless they are empty.
type FewArgs[K, V Bits] struct {
	Order  Order[K]
	Keys   data.InOut[K]
	Values data.InOut[V]
}

// SortFew returns the kernel.
func SortFew[K, V Bits]() codelet.Impl[FewArgs[K, V]] { return sortFewKernel[K, V]() }

// sortFew has each element count those that come before it, which takes one launch.
//
//starling:kernel devices uint32,uint32 uint32,uint64 uint64,uint32 uint64,uint64
func sortFew[K, V Bits](r par.Range, a FewArgs[K, V]) {
	keys, values := a.Keys.Slice(), a.Values.Slice()
	for range r.Groups(1) {
		var ranked, oldKeys [Few]K
		var oldValues [Few]V
		copy(oldValues[:], values)
		for i := range par.Items(len(keys)) {
			oldKeys[i], ranked[i] = keys[i], a.Order.Key(keys[i])
		}
		for i := range par.Items(len(keys)) {
			place := 0
			for j, other := range ranked[:len(keys)] {
				if other < ranked[i] || other == ranked[i] && j < i {
					place++
				}
			}
			keys[place] = oldKeys[i]
			if len(values) > 0 {
				values[place] = oldValues[i]
			}
		}
	}
}
