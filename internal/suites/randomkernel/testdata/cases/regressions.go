package main

import (
	"math"

	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

// These kernels were once refused, or gave wrong results.

func init() {
	trial.Add("besideGoto", besideGoto, besideGotoKernel, caseDraw)
	trial.Add("eitherVariable", eitherVariable, eitherVariableKernel, caseDraw)
	trial.Add("earlyEnd", earlyEnd, earlyEndKernel, caseDraw)
	trial.Add("sharedOddities", sharedOddities, sharedOdditiesKernel, caseDraw)
	trial.Add("groupTotals", groupTotals, groupTotalsKernel, caseDraw)
	trial.Add("hugeConstants", hugeConstants, hugeConstantsKernel, caseDraw)
	trial.Add("leastInt16", leastInt16, leastInt16Kernel, caseDraw)
	trial.Add("largeCopy", largeCopy, largeCopyKernel, caseDraw)
	trial.Add("constantLiterals", constantLiterals, constantLiteralsKernel, caseDraw)
}

func lastAndAny(from [5]float32, i uint) [2]float32 { return [2]float32{from[4], from[i%5]} }

// constantLiterals indexes arrays that are all constants, and that no variable holds.
//
//starling:kernel
func constantLiterals(r par.Range, a caseArgs) {
	for i := range r.Each(a.X.Len()) {
		h, at := &a.Log.Slice()[i], uint(a.X.Slice()[i])
		found := lastAndAny([5]float32{10, 2, 0, 0, 7}, at)
		h[0], h[1] = uint64(found[0]), uint64(found[1])
		h[2] = [...]uint64{3, 1, 4, 1, 5, 9, 2, 6, 5}[at%9]
		h[3] = uint64([...][3]int32{{1, 2, 3}, {4, 5, 6}}[at%2][at%3])
	}
}

// hugeConstants gives package math constants that no integer can hold.
//
//starling:kernel
func hugeConstants(r par.Range, a caseArgs) {
	for i := range r.Each(a.X.Len()) {
		huge, large := 1e300, float32(1e30)
		h := &a.Log.Slice()[i]
		for j, whole := range [...]float64{math.RoundToEven(huge), math.Round(huge), math.Floor(-huge), math.Ceil(huge), math.Trunc(huge), math.Mod(huge, 7)} {
			h[j] = math.Float64bits(whole)
		}
		h[6] = uint64(math.Float32bits(float32(math.Floor(float64(large)))))
	}
}

// leastInt16 negates the one int16 that stays negative.
//
//starling:kernel
func leastInt16(r par.Range, a caseArgs) {
	for i := range r.Each(a.X.Len()) {
		x := int16(i/2+int(a.X.Slice()[i]&1)*(i&1)) + math.MinInt16 // the least in the first turn
		h := &a.Log.Slice()[i]
		h[0], h[1], h[2] = uint64(-x), uint64(max(x, -x)), uint64(-x/3)
		h[3], h[4] = math.Float64bits(float64(-x)), uint64(-x>>(i&7))
		if -x < int16(i) {
			h[5] = 1
		}
		if ^(x - 1) == -x {
			h[6] = 1
		}
		if x+x+math.MaxInt16+int16(i&1) == ^-x {
			h[7] = 1
		}
		h[8] = uint64(uint16(-int8(i+67) - int8(x+61)))
		size := x
		if size < 0 {
			size = -size
		}
		h[9] = uint64(size >> 3)
	}
}

// largeCopy passes on a large struct whose first member is the first argument.
//
//starling:kernel
func largeCopy(r par.Range, a caseArgs) {
	type large struct {
		Seed, Turn int
		Rest       [30]int
	}
	for i := range r.Each(a.X.Len()) {
		var copies [2]large
		copies[i&1] = large{a.Seed, i, [30]int{3: 7}}
		h := &a.Log.Slice()[i]
		h[0], h[1], h[2] = uint64(copies[0].Seed), uint64(copies[1].Turn), uint64(copies[1].Rest[3])
	}
}

// besideGoto has a reference and a parallel loop that a goto backwards does not repeat, and a reference that it does.
//
//starling:kernel
func besideGoto(r par.Range, a caseArgs) {
	var counts [2]int
	view := counts[:]
again:
	step := 2
	by := &step
	view[1] += *by
	if counts[1] < 5 {
		goto again
	}
	for i := range r.Each(a.X.Len()) {
		h := &a.Log.Slice()[i]
		h[0] = uint64(view[1])
		h[1] = math.Float64bits(math.Pow10(i*17 - 330))
	}
}

// groupTotals updates a group's variables, and one in ways whose order matters.
//
//starling:kernel
func groupTotals(r par.Range, a caseArgs) {
	for g := range r.Groups(a.X.Len()) {
		least, mixed := ^uint64(a.X.Slice()[g]), 1
		var sums [4]float32
		for t := range par.Items(7) {
			par.Min(&least, uint64(a.F.Slice()[(g+t)%a.F.Len()]))
			par.Add(&sums[t&3], float32(t))
			if t == 3 {
				par.Add(&mixed, 2)
				par.Max(&mixed, 5)
				par.Add(&mixed, 4)
			}
		}
		h := &a.Log.Slice()[g]
		h[0], h[1], h[2] = least, uint64(mixed), uint64(sums[g&3])
	}
}

// eitherVariable has pointers to two variables of the kernel, and to two of a group, that a device would rather keep apart.
//
//starling:kernel
func eitherVariable(r par.Range, a caseArgs) {
	total := 1
	for i := range 3 {
		spare := i
		p := &spare
		if i == 1 {
			p = &total
		}
		*p += 5
		total += spare
	}
	for g := range r.Groups(a.X.Len()) {
		var own, seen [40]int
		for t := range par.Items(40) {
			p := &own[t]
			if t&1 == 0 {
				p = &seen[t]
			}
			*p = t + total
		}
		if g&1 == 0 {
			spare := [2]int{g, 7}
			s := spare[:]
			if g&2 == 0 {
				s = seen[:]
			}
			s[1] += spare[0]
		}
		for t := range par.Items(40) {
			par.Add(&a.Log.Slice()[g][t&7], uint64(own[t]*3+seen[39-t]))
		}
	}
}

// earlyEnd has a loop that ends the kernel, before one that does not.
//
//starling:kernel
func earlyEnd(r par.Range, a caseArgs) {
	log := a.Log.Slice()
	log[0][0]++
	if a.Seed&1 == 0 {
		for i := range r.Each(len(log)) {
			log[i][1] = 7
		}
		return
	}
	for i := range r.Each(len(log)) {
		log[i][1] = 8
	}
	log[0][2] = 9
}

func kindOf[T any](x T) uint64 {
	switch any(x).(type) {
	case int64:
		return 1
	case struct{ v int64 }:
		return 2
	}
	return 3
}

func kindsOfLocals[T any]() uint64 {
	type celsius int64
	type box struct{ v T }
	return 10*kindOf(celsius(0)) + kindOf(box{})
}

// sharedOddities has types that only look like others, a shared slice of a serial array, and floats that are stored and then updated.
//
//starling:kernel
func sharedOddities(r par.Range, a caseArgs) {
	weights := [4]uint64{uint64(a.Seed), 2, 3, kindsOfLocals[int64]()}
	for g := range r.Groups(a.X.Len()) {
		halves := [2][]uint64{weights[:2], weights[2:]}
		var bins [2]float32
		for t := range par.Items(2) {
			bins[t] = 5
		}
		for t := range par.Items(4) {
			a.Log.Slice()[g][t] = halves[t%2][t/2]
			par.Add(&bins[t&1], 2)
		}
		a.Log.Slice()[g][0] += uint64(bins[g&1])
		if n := copy(halves[:1], halves[1:]); false {
			a.Log.Slice()[g][1] = uint64(n)
		}
	}
}
