package conformance

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// Each step adds to every inner row the rows above and below it, so a device must
// put views together from the tiles that it has just written.
func checkHalos(t *testing.T, r rig, device string) {
	const height, width, steps = 14, 9, 6
	g, on := r.rt.Group(t.Context()), runtime.On(device)
	got, want := counting(1, height*width), counting(1, height*width)
	shape := data.Shape(height, width)
	from, to := data.Wrap(got, shape), data.Temp[uint32](len(got), shape)
	shifted := func(h, tile data.Handle[uint32], by int) data.Handle[uint32] {
		row, column := tile.Origin(0)+by, tile.Origin(1)
		return h.Part(data.Span{From: row, To: row + tile.Size(0)}, data.Span{From: column, To: column + tile.Size(1)})
	}
	for _, row := range []int{0, height - 1} {
		edge := data.Span{From: row, To: row + 1}
		runtime.Submit(g, r.fill, fillArgs{want[row*width], to.Part(edge).Out()}, on)
	}
	for range steps {
		tiles := to.Part(data.Span{From: 1, To: height - 1}).Tiles(5, 4)
		for i := range tiles.Count(0) {
			for j := range tiles.Count(1) {
				tile := tiles.At(i, j)
				runtime.Submit(g, r.combine, combineArgs{shifted(from, tile, -1).In(), shifted(from, tile, 1).In(), tile.Out()}, on)
			}
		}
		before := slices.Clone(want)
		combine(before, before[2*width:], want[width:len(want)-width])
		from, to = to, from
	}
	succeed(t, runtime.Read(g, from.Part(data.Span{From: 1, To: 2}), make([]uint32, width)))
	succeed(t, g.Wait())
	same(t, "the result", got, want)
	for _, link := range g.Stats().Links {
		// The first step's two inputs overlap, and may both be sent. Nothing else crosses twice.
		if link.From != link.To && link.Bytes > int64(4*len(got))*map[bool]int64{true: 2, false: 1}[link.From == "host"] {
			t.Errorf("the steps went through the host:\n%v", g.Stats())
		}
	}
}

// These take several turns of a lane's staging memory, which ends inside rows and between planes.
func checkLargeViews(t *testing.T, r rig, device string) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, shape := range [][]int{{2, 530_000}, {2, 760, 700}, {20, 100, 300}} {
		if r.slow {
			shape = []int{3, 4, 5}[:len(shape)]
		}
		g, on, c := r.rt.Group(t.Context()), runtime.On(device), newCell(shape, 3, 7)
		c.lent = slices.Clone(c.want)
		c.handle = data.Wrap(c.lent, c.options()...)
		smaller := slices.Clone(shape)
		for dim := range smaller {
			smaller[dim]--
		}
		// Each leaves the one before it with some points that only it has.
		for k, size := range [][]int{shape, smaller, smaller} {
			o := c.part(size, random)
			runtime.Submit(g, r.update, updateArgs{uint32(k), o.view.In(), o.view.InOut()}, on)
			o.change(func(x []uint32) { update(uint32(k), x, x) })
			if k == 0 {
				o = c.part(smaller, random)
				o.change(func(x []uint32) { fill(9, x) })
				succeed(t, runtime.Write(g, o.view, o.values()))
			}
		}
		succeed(t, g.Wait())
		same(t, "the slice, with its gaps", c.lent, c.want)
	}
}

func checkOnlyThePartsUsed(t *testing.T, r rig, device string) {
	const side, tileBytes = 1000, 4 * 10 * 10
	r = r.restart(t, limited(2*10*10))
	g, got := r.rt.Group(t.Context()), make([]uint32, side*side)
	tiles := data.Wrap(got, data.Shape(side, side)).Tiles(10, 10)
	runtime.Submit(g, r.update, updateArgs{5, tiles.At(0, 0).In(), tiles.At(99, 98).InOut()}, runtime.On(device))
	succeed(t, g.Wait())
	same(t, "the end of the last row", got[len(got)-21:], slices.Concat([]uint32{0}, slices.Repeat([]uint32{5}, 10), make([]uint32, 10)))
	copied(t, g.Stats(), "host "+device+" 2", device+" host 1")
	for _, link := range g.Stats().Links {
		if link.Bytes != link.Copies*tileBytes {
			t.Errorf("more than the tiles moved:\n%v", g.Stats())
		}
	}
}
