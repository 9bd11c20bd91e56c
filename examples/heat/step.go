package main

import (
	"context"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// stepArgs advances one tile. Around is the tile with one more point on every side.
type stepArgs struct {
	Around data.In[float32]
	Tile   data.Out[float32]
}

var step = codelet.New("step",
	cpu.Func(stepOnCPU),
	opencl.Kernel[stepArgs]{Name: "diffuse", Source: stepOpenCL, Launch: stepLaunch, Strided: true},
	cuda.Kernel[stepArgs]{Name: "diffuse", Source: stepCUDA, Launch: stepLaunch, Strided: true},
)

// On the CPU a task works in place, so the rows of a tile have gaps between them.
func stepOnCPU(_ context.Context, a stepArgs) error {
	for y := range a.Tile.Size(0) {
		above := a.Around.Row(y)
		row := a.Around.Row(y + 1)
		below := a.Around.Row(y + 2)
		out := a.Tile.Row(y)
		for x := range out {
			out[x] = (above[x+1] + below[x+1] + row[x] + row[x+2] + row[x+1]) / 5
		}
	}
	return nil
}

// The kernels are Strided, so they too work in place. On CUDA the offsets are 0.
func stepLaunch(a stepArgs, l *codelet.Launch) {
	height, width := a.Tile.Size(0), a.Tile.Size(1)
	l.Range(width, height)
	l.GroupSize(32, 8)
	l.Args(int32(width), int32(height),
		a.Around, int64(a.Around.Offset()), int64(a.Around.Stride(0)),
		a.Tile, int64(a.Tile.Offset()), int64(a.Tile.Stride(0)))
}

const stepOpenCL = `
kernel void diffuse(int width, int height,
		global const float *around, long aroundOffset, long aroundStride,
		global float *tile, long tileOffset, long tileStride) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= width || y >= height)
		return;
	global const float *p = around + aroundOffset + (y + 1) * aroundStride + x + 1;
	tile[tileOffset + y * tileStride + x] = (p[-aroundStride] + p[aroundStride] + p[-1] + p[1] + p[0]) / 5;
}`

const stepCUDA = `
__global__ void diffuse(int width, int height,
		const float *around, long long aroundOffset, long long aroundStride,
		float *tile, long long tileOffset, long long tileStride) {
	int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
	if (x >= width || y >= height)
		return;
	const float *p = around + aroundOffset + (y + 1) * aroundStride + x + 1;
	tile[tileOffset + y * tileStride + x] = (p[-aroundStride] + p[aroundStride] + p[-1] + p[1] + p[0]) / 5;
}`
