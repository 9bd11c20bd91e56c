package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// Selecting the first k elements in an order takes a pass for each byte of the keys, from the highest. Each finds one more digit
// of the k-th key, by counting the elements that have the digits so far. A last pass gathers the elements up to that key.
//
// The passes note the least key of each block of tiles, and skip a block once that is known to come after the k-th. For a small k, most soon do.

const tilesInBlock = 4

// Blocks returns how many blocks hold n elements.
func Blocks(n int) int { return (Tiles(n) + tilesInBlock - 1) / tilesInBlock }

// Cut is what is known of the k-th key.
type Cut[B Bits] struct {
	// Key has the digits that have been found, and zeros below them.
	Key B
	// Ties is how many of the elements with those digits are among the first k.
	Ties int
}

// NarrowArgs finds the next digit of a Cut.
type NarrowArgs[B Bits] struct {
	Order Order[B]
	// Shift is the digit's lowest bit.
	Shift uint8
	X     data.In[B]
	Cut   data.InOut[Cut[B]]
	// Least has an element for each block, and starts as zeros.
	Least data.InOut[B]
}

// Narrow returns the kernel.
func Narrow[B Bits]() codelet.Impl[NarrowArgs[B]] { return narrowKernel[B]() }

//starling:kernel devices uint32 uint64
func narrow[B Bits](r par.Range, a NarrowArgs[B]) {
	x, cut, leastKeys := a.X.Slice(), *a.Cut.Value(), a.Least.Slice()
	shift := a.Shift & 63
	var counts [Digits]int
	for g := range r.Groups(len(leastKeys)) {
		if leastKeys[g]>>shift > cut.Key>>shift|(Digits-1) {
			continue
		}
		var found [Digits]uint32
		least := ^B(0)
		for i := g * tilesInBlock; i < min((g+1)*tilesInBlock, Tiles(len(x))); i++ {
			own := tileOf(x, i)
			var values [tile]B // which are all loaded before any is counted
			for t := range par.Items(tile) {
				values[t] = elementOrZero(own, t)
			}
			for t := range par.Items(tile) {
				if t >= len(own) {
					continue
				}
				key := a.Order.Key(values[t])
				par.Min(&least, key)
				if digit := (key ^ cut.Key) >> shift; digit < Digits {
					par.Add(&found[digit], 1)
				}
			}
		}
		leastKeys[g] = least
		for digit := range par.Items(Digits) {
			par.Add(&counts[digit], int(found[digit]))
		}
	}
	var next, ahead int // the last digit that has fewer than Ties elements ahead of it, and their number
	for range r.Groups(1) {
		var before [Digits]int
		for digit := range par.Items(Digits) {
			before[digit] = counts[digit]
		}
		par.Scan(before[:])
		for digit := range par.Items(Digits) {
			if before[digit] < cut.Ties {
				par.Max(&next, digit)
				par.Max(&ahead, before[digit])
			}
		}
	}
	*a.Cut.Value() = Cut[B]{Key: cut.Key | B(next)<<shift, Ties: cut.Ties - ahead}
}

// GatherArgs copies the elements of X before a Cut to Values, and after them its ties. Each kind keeps its order.
type GatherArgs[B Bits] struct {
	Order   Order[B]
	X       data.In[B]
	Cut     data.In[Cut[B]]
	Least   data.In[B]
	Values  data.Out[B]
	Indices data.Out[int]
	// Before and TiesBefore have an element for each tile.
	Before, TiesBefore data.Scratch[int]
}

// Gather returns the kernel.
func Gather[B Bits]() codelet.Impl[GatherArgs[B]] { return gatherKernel[B]() }

// oneTie counts a tie in a tally, whose lower half counts the elements before the cut. A tile fills neither half.
const oneTie = 1 << 16

func tallyOf[B Bits](key, cut B) uint32 {
	switch {
	case key < cut:
		return 1
	case key == cut:
		return oneTie
	}
	return 0
}

// hasNone reports whether the scanned counts show that a tile has nothing to gather. That is so of most, if k is small.
func hasNone(before, tiesBefore []int, g, ties int) bool {
	next := g + 1
	return next < len(before) && before[next] == before[g] && (tiesBefore[next] == tiesBefore[g] || tiesBefore[g] >= ties)
}

//starling:kernel devices uint32 uint64
func gather[B Bits](r par.Range, a GatherArgs[B]) {
	x, cut := a.X.Slice(), *a.Cut.Value()
	values, indices := a.Values.Slice(), a.Indices.Slice()
	before, tiesBefore := a.Before.Slice(), a.TiesBefore.Slice()
	for g := range r.Groups(len(before)) {
		own := tileOf(x, g)
		if a.Least.Slice()[g/tilesInBlock] > cut.Key {
			own = own[:0]
		}
		var tally uint32
		for t := range par.Items(len(own)) {
			par.Add(&tally, tallyOf(a.Order.Key(own[t]), cut.Key))
		}
		before[g], tiesBefore[g] = int(tally%oneTie), int(tally/oneTie)
	}
	for range r.Groups(1) {
		par.Scan(before)
		par.Scan(tiesBefore)
	}
	for g := range r.Groups(len(before)) {
		if hasNone(before, tiesBefore, g, cut.Ties) {
			continue
		}
		own := tileOf(x, g)
		var tallies [tile]uint32
		for t := range par.Items(len(own)) {
			tallies[t] = tallyOf(a.Order.Key(own[t]), cut.Key)
		}
		par.Scan(tallies[:])
		for t := range par.Items(len(own)) {
			place := len(values)
			switch key := a.Order.Key(own[t]); {
			case key < cut.Key:
				place = before[g] + int(tallies[t]%oneTie)
			case key == cut.Key:
				place = len(values) - cut.Ties + tiesBefore[g] + int(tallies[t]/oneTie)
			}
			if place < len(values) {
				values[place], indices[place] = own[t], g*tile+t
			}
		}
	}
}
