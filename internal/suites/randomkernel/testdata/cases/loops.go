package main

import (
	"fmt"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

type loopsArgs struct {
	// Overstep is the number of the loop that goes one element too far, or 0.
	Overstep int
	M        data.In[int32]
	Picks    data.In[uint8]
	Sums     data.Out[int32]
}

func init() {
	for overstep := range 7 {
		trial.Add(fmt.Sprint("innerLoops", overstep), innerLoops, innerLoopsKernel, func(d *trial.Draw) loopsArgs {
			rows, columns := 3+d.Size(40), d.Shape(1, 8)[0]
			return loopsArgs{
				overstep, trial.Data[int32](d, "M", rows, columns).In(), trial.Data[uint8](d, "Picks", 50).In(),
				trial.Data[int32](d, "Sums", rows, columns).Out(),
			}
		})
	}
}

func (a loopsArgs) extra(loop int) int {
	if a.Overstep == loop {
		return 1
	}
	return 0
}

func element(m data.In[int32], y, x int) int32 {
	row := m.Row(y)
	return row[x]
}

//starling:kernel
func innerLoops(r par.Range, a loopsArgs) {
	rows, columns := a.M.Size(0), a.M.Size(1)
	picks := a.Picks.Slice()
	for y, x := range r.Each2(rows, columns) {
		var sum int32
		for k := range rows + a.extra(1) {
			sum = sum*3 + element(a.M, k, x)
		}
		width := columns + a.extra(2)
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				if y+dy < 0 || y+dy >= rows || x+dx < 0 || x+dx >= width {
					continue
				}
				sum = sum*5 + a.M.Row(y + dy)[x+dx]
			}
		}
		last := rows - 1 + a.extra(3)
		for dy := -9; dy < 10; dy += 2 {
			sum = sum*7 + a.M.Row(min(max(y+dy, 0), last))[x]
		}
		// Both of these may fail, in different turns of the loop. The first failure is the one to report.
		first, second := a.M.Row(y), a.M.Row(0)
		early, late := uint8(min(columns, 200)+a.extra(4)+a.extra(6)), uint8(min(columns, 200)+a.extra(5)+a.extra(6))
		for j := y & 1; j < 20+int(picks[y]&15); j++ {
			sum += first[picks[j]%early]
			sum ^= second[picks[j+1]%late]
		}
		var counter int
		for counter = x & 3; counter < rows; counter += 3 {
			sum += a.M.Row(counter)[0]
		}
		for k := range 2 {
			found := 2
			for ; found >= 0; found-- {
				if a.M.Row(found)[x]&3 == int32(k) {
					break
				}
			}
			if found >= 0 && found < rows {
				sum += a.M.Row(found)[0]
			}
		}
		a.Sums.Row(y)[x] = sum + int32(counter)
	}
}

type shiftArgs struct {
	From data.In[int32]
	To   data.InOut[int32]
}

func init() {
	for _, inPlace := range []bool{false, true} {
		trial.Add(fmt.Sprint("shiftDown", inPlace), shiftDown, shiftDownKernel, func(d *trial.Draw) shiftArgs {
			rows, columns := 20+d.Size(40), d.Shape(1, 8)[0]
			from, to := trial.Data[int32](d, "From", rows, columns), trial.Data[int32](d, "To", rows, columns)
			if inPlace {
				from = to
			}
			return shiftArgs{from.In(), to.InOut()}
		})
	}
}

// In place, each turn of the inner loop reads what the last one wrote.
//
//starling:kernel
func shiftDown(r par.Range, a shiftArgs) {
	for x := range r.Each(a.To.Size(1)) {
		for y := range a.To.Size(0) - 1 {
			a.To.Row(y + 1)[x] = a.From.Row(y)[x]*3 + 1
		}
	}
}
