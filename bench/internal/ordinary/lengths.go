package ordinary

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

type axpyArgs struct {
	A float32
	X data.In[float32]
	Y data.InOut[float32]
}

// axpy is the README's kernel, which has no guard and no hook.
var axpy = kernel[axpyArgs]("axpy", `KERNEL axpy(float a, GLOBAL const float *x, GLOBAL float *y) {
	size_t i = ID_X;
	y[i] += a * x[i];
}`, nil)

// boxAxpy has no guard either. Its hook gives a range of two or three dimensions, and no group size.
var boxAxpy = kernel("box", `KERNEL box(float a, GLOBAL const float *x, GLOBAL float *y, int w, int h) {
	size_t column = ID_X, row = ID_Y, plane = ID_Z;
	size_t i = (plane * h + row) * w + column;
	y[i] += a * x[i];
}`, func(a axpyArgs, l *codelet.Launch) {
	if a.Y.Size(0) == 1 {
		l.Range(a.Y.Size(2), a.Y.Size(1))
	} else {
		l.Range(a.Y.Size(2), a.Y.Size(1), a.Y.Size(0))
	}
	l.Args(a.A, a.X, a.Y, int32(a.Y.Size(2)), int32(a.Y.Size(1)))
})

func (t *trial) add(g *runtime.Group, c *codelet.Codelet[axpyArgs], x, y vector) {
	runtime.Submit(g, c, axpyArgs{1, x.In(), y.InOut()}, t.on)
}

func (t *trial) chain(c *codelet.Codelet[axpyArgs], kernels int, x, y vector) {
	t.timed(kernels, func(g *runtime.Group) {
		for range kernels {
			t.add(g, c, x, y)
		}
	})
	t.expect(y, rounds*kernels)
	free(t, x)
}

func axpyChain(t *trial, n []int) { t.chain(axpy, n[1], filled(n[0], 1), filled(n[0], 0)) }

func box(t *trial, sizes []int) {
	length, shape := sizes[0]*sizes[1]*sizes[2], data.Shape(sizes...)
	t.chain(boxAxpy, 10, filled(length, 1, shape), filled(length, 0, shape))
}

// blocksThenWhole alternates between a vector's blocks and the whole of it.
func blocksThenWhole(t *trial, n []int) {
	const turns = 10
	x, y := filled(n[0], 1), filled(n[0], 0)
	xs, ys := x.Blocks(n[1]), y.Blocks(n[1])
	t.timed(turns, func(g *runtime.Group) {
		for range turns {
			for i := range ys.Count(0) {
				t.add(g, axpy, xs.At(i), ys.At(i))
			}
			t.add(g, axpy, x, y)
		}
	})
	t.expect(y, rounds*turns*2)
	free(t, x)
}
