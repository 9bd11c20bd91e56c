package main

import (
	"math"

	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

// These kernels were once refused, or gave wrong results.

func init() {
	trial.Add("besideGoto", besideGoto, besideGotoKernel, caseDraw)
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
