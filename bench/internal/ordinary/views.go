package ordinary

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// The programs in this file make many views that overlap. Their tasks run on the CPU and
// touch an element or two, so that a task's cost is what the runtime spends on its views.

// afresh samples three rounds, each on new data, because what a handle remembers is what is measured.
// A round returns the microseconds of a task.
func (t *trial) afresh(round func() float64) {
	for range 3 {
		t.samples = append(t.samples, round())
	}
}

func zeros(n int, options ...data.Option) data.Handle[int32] {
	return data.Clone(make([]int32, n), options...)
}

type windowArgs struct {
	Start  int32
	Window data.In[int32]
}

var look = codelet.New("look", cpu.Func(func(_ context.Context, a windowArgs) error {
	if first := a.Window.Slice()[0]; first != a.Start {
		return fmt.Errorf("the window at %d starts with %d", a.Start, first)
	}
	return nil
}))

// slidingWindow moves a window that is only read over one buffer, an element at a time.
func slidingWindow(t *trial, n []int) {
	const width = 4096
	steps := n[0]
	indices := make([]int32, steps+width)
	for i := range indices {
		indices[i] = int32(i)
	}
	t.afresh(func() float64 {
		buffer := data.Clone(indices)
		return t.once(func(g *runtime.Group) {
			for i := range steps {
				runtime.Submit(g, look, windowArgs{int32(i), buffer.Part(data.Span{From: i, To: i + width}).In()})
			}
		}) / float64(steps)
	})
}

type countArgs struct{ View data.InOut[int32] }

// countFirst adds one to a view's first element.
var countFirst = codelet.New("count", cpu.Func(func(_ context.Context, a countArgs) error {
	a.View.Strided()[0]++
	return nil
}))

// growingViews has each request use a random first part of one buffer, and wait.
func growingViews(t *trial, n []int) {
	const length = 1 << 16
	requests := n[0]
	t.afresh(func() float64 {
		buffer, random := zeros(length), rand.New(rand.NewPCG(1, 2))
		took := t.once(func(g *runtime.Group) {
			for range requests {
				runtime.Submit(g, countFirst, countArgs{buffer.Part(data.Span{To: 1 + random.IntN(length)}).InOut()})
				t.check(g.Wait())
			}
		})
		t.check(allEqual(take(t, buffer)[:1], requests))
		return took / float64(requests)
	})
}

// rowsThenColumns gives a task to every row of a matrix, and then to every column.
func rowsThenColumns(t *trial, n []int) {
	side := n[0]
	t.afresh(func() float64 {
		matrix := zeros(side*side, data.Shape(side, side))
		t.once(func(g *runtime.Group) { runtime.Fill(g, matrix, 0) }) // so that no page is first touched by a timed task
		rows, columns := matrix.Tiles(1, side), matrix.Tiles(side, 1)
		took := t.once(func(g *runtime.Group) {
			for i := range side {
				runtime.Submit(g, countFirst, countArgs{rows.At(i, 0).InOut()})
			}
			for j := range side {
				runtime.Submit(g, countFirst, countArgs{columns.At(0, j).InOut()})
			}
		})
		got := take(t, matrix)
		for i := range side {
			got[i*side]--
			got[i]--
		}
		t.check(allEqual(got, 0))
		return took / float64(2*side)
	})
}

type followArgs struct {
	Whole data.In[int32]
	Tile  data.InOut[int32]
}

// follow sets a tile to one more than its mirror image in the other vector.
var follow = codelet.New("follow", cpu.Func(func(_ context.Context, a followArgs) error {
	a.Tile.Slice()[0] = a.Whole.Slice()[a.Whole.Len()-1-a.Tile.Origin(0)] + 1
	return nil
}))

// readWhole has each task read the whole of one vector and write its tile of the other, as in an n-body step.
func readWhole(t *trial, n []int) {
	tiles := n[0]
	sweeps := (n[1] + tiles - 1) / tiles
	t.afresh(func() float64 {
		x, y := zeros(tiles), zeros(tiles)
		took := t.once(func(g *runtime.Group) {
			for range sweeps {
				parts := y.Tiles(1)
				for i := range tiles {
					runtime.Submit(g, follow, followArgs{x.In(), parts.At(i).InOut()})
				}
				x, y = y, x
			}
		})
		t.check(allEqual(take(t, x), sweeps))
		return took / float64(sweeps*tiles)
	})
}
