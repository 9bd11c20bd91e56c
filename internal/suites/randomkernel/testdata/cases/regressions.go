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
	trial.Add("groupTotals", groupTotals, groupTotalsKernel, caseDraw)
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
