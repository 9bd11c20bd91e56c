package main

import (
	"fmt"
	"math"

	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

// Seed chooses one of the loops. The first needs no check. Each of the others is like it but for one thing, and must panic or wrap.
func init() {
	for loop := range 8 {
		trial.Add(fmt.Sprint("counters", loop), counters, countersKernel, func(d *trial.Draw) caseArgs {
			a := caseDraw(d)
			a.Seed = loop
			return a
		})
	}
}

//starling:kernel
func counters(r par.Range, a caseArgs) {
	x, log := a.X.Slice(), a.Log.Slice()
	for t := range r.Each(len(log)) {
		sum := 0
		switch a.Seed {
		case 0:
			for i := t & 7; i < min(t+100, len(x)); i += 3 {
				sum += int(x[i])
			}
		case 1:
			for i := t&7 - 1; i < len(x); i += 3 {
				sum += int(x[i])
			}
		case 2:
			for i := 0; i < max(t, len(x)+1); i++ {
				sum += int(x[i])
			}
		case 3:
			for i := 0; i < len(x); i += t&1 - 2 {
				sum += int(x[i])
			}
		case 4:
			for i := 0; i < len(x); i++ {
				i += len(x)
				sum += int(x[i])
			}
		case 5:
			for i := 1; i < len(x); i += math.MaxInt {
				sum += int(x[i])
			}
		case 6:
			i := 0
			for i < len(x) {
				i += 2
			}
			sum += int(x[i])
		case 7:
			for i, turns := math.MaxInt-t&3-1, 0; i < math.MaxInt; i += 5 {
				sum += i
				turns++
				if turns == 3 {
					break
				}
			}
		}
		log[t][0] = uint64(sum)
	}
}
