package ordinary

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// The offsets are for OpenCL, and are 0 on CUDA.
const stridedSource = `KERNEL strided(GLOBAL const float *a, int aOffset, int aStride, GLOBAL float *t, int tOffset, int tStride, int w, int h) {
	int x = ID_X, y = ID_Y;
	if (x >= w || y >= h) return;
	GLOBAL const float *c = a + aOffset + (size_t)(y + 1) * aStride + x + 1;
	t[tOffset + (size_t)y * tStride + x] = (c[-aStride] + c[aStride] + c[-1] + c[1] + c[0]) * 0.2f;
}`

// stridedStep works on any tile in place.
var stridedStep = codelet.New("strided",
	cuda.Kernel[stepArgs]{Name: "strided", Source: inCUDA.Replace(stridedSource), Launch: launchStrided, Strided: true},
	opencl.Kernel[stepArgs]{Name: "strided", Source: inOpenCL.Replace(stridedSource), Launch: launchStrided, Strided: true},
)

func launchStrided(a stepArgs, l *codelet.Launch) {
	l.Range(a.Tile.Size(1), a.Tile.Size(0))
	l.GroupSize(64, 4)
	l.Args(
		a.Around, int32(a.Around.Offset()), int32(a.Around.Stride(0)),
		a.Tile, int32(a.Tile.Offset()), int32(a.Tile.Stride(0)),
		int32(a.Tile.Size(1)), int32(a.Tile.Size(0)),
	)
}

func heatStrided(t *trial, n []int) { t.stencil(stridedStep, n, false) }
