package main

import (
	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

func init() { trial.Add("totalsInArrays", totalsInArrays, totalsInArraysKernel, caseDraw) }

// The first loop's elements can be kept in variables. Each of the others has a reason why they cannot.
//
//starling:kernel
func totalsInArrays(r par.Range, a caseArgs) {
	for t := range r.Each(a.Log.Len()) {
		x, at := int(a.X.Slice()[t]), t&3
		var kept, read, moved, seen [4]int
		var grid [2][4]int
		for k := range 5 {
			kept[at] += x * k
			grid[1][at] ^= kept[at]
		}
		for k := range 4 {
			read[at] += read[k] + x
		}
		for k := range 4 {
			moved[at&3] += x
			at += k
		}
		alias := &seen[t&3]
		for range 4 {
			seen[t&3] += *alias + x
		}
		log := &a.Log.Slice()[t]
		for k := range 4 {
			log[k], log[4+k] = uint64(kept[k]+grid[1][k]), uint64(read[k])
			log[8+k], log[12+k] = uint64(moved[k]), uint64(seen[k])
		}
	}
}
