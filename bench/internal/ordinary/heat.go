package ordinary

import (
	"fmt"
	"slices"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

const (
	// heatSteps is the number of steps in a round.
	heatSteps = 20
	// period is how often a plate's first values repeat. It is prime, so that no two tiles start alike.
	period = 61
	// reach is how many points at each edge the border affects by the end, with the border itself.
	reach = rounds*heatSteps + 1
)

type stepArgs struct {
	Around data.In[float32]
	Tile   data.Out[float32]
}

// packedStep expects each of its views to have no gaps.
var packedStep = kernel("heat", `KERNEL heat(GLOBAL const float *a, GLOBAL float *t, int w, int h) {
	int x = ID_X, y = ID_Y;
	if (x >= w || y >= h) return;
	GLOBAL const float *c = a + (size_t)(y + 1) * (w + 2) + x + 1;
	t[(size_t)y * w + x] = (c[-(w + 2)] + c[w + 2] + c[-1] + c[1] + c[0]) * 0.2f;
}`, func(a stepArgs, l *codelet.Launch) {
	l.Range(a.Tile.Size(1), a.Tile.Size(0))
	l.GroupSize(64, 4)
	l.Args(a.Around, a.Tile, int32(a.Tile.Size(1)), int32(a.Tile.Size(0)))
})

func heat(t *trial, n []int) { t.stencil(packedStep, n, false) }

func heatReplayed(t *trial, n []int) { t.stencil(packedStep, n, true) }

func (t *trial) stencil(step *codelet.Codelet[stepArgs], n []int, replay bool) {
	rows, columns := n[0]+2, n[1]+2
	plate, shape := newPlate(rows, columns), data.Shape(rows, columns)
	a, b := data.Clone(plate, shape), data.Clone(plate, shape)
	advance := func(g *runtime.Group, now, next vector) {
		tiles := next.Part(data.Span{From: 1, To: rows - 1}, data.Span{From: 1, To: columns - 1}).Tiles(n[2], n[2])
		for i := range tiles.Count(0) {
			for j := range tiles.Count(1) {
				tile := tiles.At(i, j)
				runtime.Submit(g, step, stepArgs{now.Part(widened(tile, 0), widened(tile, 1)).In(), tile.Out()}, t.on)
			}
		}
	}
	twice := func(g *runtime.Group) {
		advance(g, a, b)
		advance(g, b, a)
	}
	if replay {
		twice = t.replayed(twice)
	}
	t.timed(heatSteps, func(g *runtime.Group) {
		for range heatSteps / 2 {
			twice(g)
		}
	})
	t.once(func(g *runtime.Group) { t.check(runtime.Read(g, a, plate)) })
	t.check(expectPlate(plate, rows, columns))
	free(t, a)
	free(t, b)
}

func widened(tile vector, dimension int) data.Span {
	return data.Span{From: tile.Origin(dimension) - 1, To: tile.Origin(dimension) + tile.Size(dimension) + 1}
}

func newPlate(rows, columns int) []float32 {
	plate := make([]float32, rows*columns)
	for i := range min(rows, period) * columns {
		y, x := i/columns, i%columns%period
		plate[i] = float32(1 + (y*7+x*x)%64)
	}
	for y := period; y < rows; y++ {
		copy(plate[y*columns:][:columns], plate[(y-period)*columns:])
	}
	return plate
}

// expectPlate checks every point, bit for bit, without stepping a large plate on the host.
// Out of the border's reach the values keep repeating. So a plate that is smaller by
// whole periods ends with the same edges and the same middle, and only that one is stepped.
func expectPlate(got []float32, rows, columns int) error {
	down, h := shorten(rows)
	across, w := shorten(columns)
	now := newPlate(h, w)
	next := slices.Clone(now)
	for range rounds * heatSteps {
		for y := 1; y < h-1; y++ {
			for i := y*w + 1; i < y*w+w-1; i++ {
				next[i] = (now[i-w] + now[i+w] + now[i-1] + now[i+1] + now[i]) * 0.2
			}
		}
		now, next = next, now
	}
	for y := range rows {
		want := now[down[y]*w:]
		for x, value := range got[y*columns:][:columns] {
			if value != want[across[x]] {
				return fmt.Errorf("the point in row %d and column %d is %v, not %v", y, x, value, want[across[x]])
			}
		}
	}
	return nil
}

// shorten returns a side of the smaller plate, and where each index of the given side falls on it.
func shorten(side int) (indices []int, short int) {
	short = side - max(0, (side-2*reach)/period-1)*period
	for i := range side {
		switch {
		case i < reach:
			indices = append(indices, i)
		case i >= side-reach:
			indices = append(indices, i-side+short)
		default:
			indices = append(indices, reach+(i-reach)%period)
		}
	}
	return indices, short
}
