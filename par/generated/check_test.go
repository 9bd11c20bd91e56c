package generated_test

import (
	"math"
	"slices"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par/generated"
	"github.com/starling-go/starling/runtime"
)

type checkedArgs struct {
	X     data.In[float64]
	Spare data.Scratch[float64]
	Rows  []struct{ Y data.InOut[float64] }
}

type checkedMirror struct {
	X, Spare generated.Access[float64]
	Rows     []struct{ Y generated.Access[float64] }
}

// turnOf is a loop's body, given a checkedMirror's X and Spare, and the second row of its Y.
type turnOf func(i int, x, spare, y []float64)

func checkedKernel(t *testing.T, turn turnOf) *generated.Kernel[checkedArgs, checkedMirror] {
	loop := &generated.Loop{Cost: 1}
	return kernelOf[checkedArgs](t, func(task *generated.Task, m *checkedMirror) {
		generated.Run(task, loop, 3, m, func(m *checkedMirror, turns generated.Turns) {
			for i := turns.From; i < turns.To; i++ {
				turn(i, m.X.Row(0, 1), m.Spare.Slice(), m.Rows[0].Y.Row(0, 1))
			}
		})
	})
}

func TestCheckingRunsTheTurnsInReverse(t *testing.T) {
	g := start(t, runtime.Config{Check: true})
	shift := func(i int, x, _, y []float64) { y[i] = x[(i+1)%3] }
	first := func(i int, _, _, y []float64) { y[1] = float64(i) }
	for _, c := range []struct {
		name      string
		turn      turnOf
		aliased   bool
		edit      func(*generated.Kernel[checkedArgs, checkedMirror])
		want      []float64
		complaint string
	}{
		{name: "sound", turn: func(i int, x, _, y []float64) { y[i] += x[i] }, want: []float64{10, 12, 14}},
		{name: "shift", turn: shift, want: []float64{6, 7, 5}},
		{name: "scratch", turn: func(i int, _, spare, _ []float64) { spare[0] = float64(i) }, want: []float64{5, 6, 7}},
		{name: "NaNs", turn: func(i int, _, _, y []float64) { y[0] = math.Float64frombits(0x7ff8<<48 | uint64(i)) }},
		{name: "unordered", turn: first, want: []float64{5, 2, 7}, edit: func(k *generated.Kernel[checkedArgs, checkedMirror]) { k.Unordered = []string{"Rows.Y"} }},
		{name: "two writers", turn: first, complaint: `element 4 of field Rows[].Y, data [0:2][0:3] of "y"`},
		{name: "shift in place", turn: shift, aliased: true, complaint: "element 3 of field Rows[].Y"},
		{name: "work-items", turn: shift, complaint: "fails when its turns run in reverse, with a panic at", edit: func(k *generated.Kernel[checkedArgs, checkedMirror]) {
			k.Reversed = func(*generated.Task, *checkedMirror) { panic(generated.Panic(0)) }
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			values := []float64{1, 2, 3, 4, 5, 6, 7, 8}
			tile := func(values []float64, name string) data.Handle[float64] {
				return data.Wrap(values, data.Shape(2, 4), data.Name(name)).Part(data.Span{To: 2}, data.Span{To: 3})
			}
			x, y := tile(slices.Clone(values), "x"), tile(values, "y")
			if c.aliased {
				x = y
			}
			k := checkedKernel(t, c.turn)
			if c.edit != nil {
				c.edit(k)
			}
			err := runOnce(g, k, checkedArgs{x.In(), data.NewScratch[float64](1), []struct{ Y data.InOut[float64] }{{y.InOut()}}})
			if c.complaint != "" {
				mustSay(t, err, c.complaint, "kernel step", "par.Add")
				return
			}
			must(t, err)
			if c.want != nil && !slices.Equal(values[4:7], c.want) {
				t.Errorf("the row is %v, want %v", values[4:7], c.want)
			}
		})
	}
}
