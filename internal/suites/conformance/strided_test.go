package conformance

import (
	"encoding/binary"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// stridedSources has the suite's kernels for views in place. They have a work-item for each element.
var stridedSources = sources{
	openCL: `struct layouts { int rows, columns, of[9]; };
		#define AT(n) (l.of[3 * n] + i / l.columns / l.rows * l.of[3 * n + 1] + i / l.columns % l.rows * l.of[3 * n + 2] + i % l.columns)
		kernel void fill(uint k, global uint *out, struct layouts l) {
			int i = get_global_id(0);
			out[AT(0)] = k + i;
		}
		kernel void combine(global const uint *a, global const uint *b, global uint *out, struct layouts l) {
			int i = get_global_id(0);
			out[AT(2)] = a[AT(0)] * 5 + b[AT(1)];
		}
		kernel void accumulate(global const uint *in, volatile global uint *spare, global uint *sum, struct layouts l) {
			int i = get_global_id(0);
			spare[i] = in[AT(0)];
			sum[AT(1)] += spare[i];
		}`,
	cxx: `struct layouts { int rows, columns, of[9]; };
		#define AT(n) (l.of[3 * n] + i / l.columns / l.rows * l.of[3 * n + 1] + i / l.columns % l.rows * l.of[3 * n + 2] + i % l.columns)
		__global__ void fill(unsigned k, unsigned *out, layouts l) {
			int i = blockIdx.x * blockDim.x + threadIdx.x;
			out[AT(0)] = k + i;
		}
		__global__ void combine(const unsigned *a, const unsigned *b, unsigned *out, layouts l) {
			int i = blockIdx.x * blockDim.x + threadIdx.x;
			out[AT(2)] = a[AT(0)] * 5 + b[AT(1)];
		}
		__global__ void accumulate(const unsigned *in, volatile unsigned *spare, unsigned *sum, layouts l) {
			int i = blockIdx.x * blockDim.x + threadIdx.x;
			spare[i] = in[AT(0)];
			sum[AT(1)] += spare[i];
		}`,
}

// layouts describes up to three views of one shape. Of has the offset, the plane stride and the row stride of each.
type layouts struct {
	Rows, Columns int32
	Of            [9]int32
}

type placed interface {
	codelet.Access
	Offset() int
}

func layoutsOf(views ...placed) (l layouts) {
	last := 2
	for views[0].Size(last) == 0 && last > 0 {
		last--
	}
	l.Rows, l.Columns = int32(max(1, views[0].Size(last-1))), int32(views[0].Size(last))
	for n, v := range views {
		copy(l.Of[3*n:], []int32{int32(v.Offset()), int32(v.Stride(last - 2)), int32(v.Stride(last - 1))})
	}
	return l
}

func (a fillArgs) launch(l *codelet.Launch)    { l.Args(a.K, a.Out, layoutsOf(a.Out)) }
func (a combineArgs) launch(l *codelet.Launch) { l.Args(a.A, a.B, a.Out, layoutsOf(a.A, a.B, a.Out)) }
func (a addArgs) launch(l *codelet.Launch)     { l.Args(a.In, a.Spare, a.Sum, layoutsOf(a.In, a.Sum)) }

// stridedArithmetic is some of arithmetic again, with Strided kernels.
type stridedArithmetic struct {
	fill    *codelet.Codelet[fillArgs]
	combine *codelet.Codelet[combineArgs]
	add     *codelet.Codelet[addArgs]
}

func defineStrided[A any](s sources, name string, onCPU func(A), hook func(A, *codelet.Launch)) *codelet.Codelet[A] {
	return codelet.New("strided "+name, hosted(onCPU),
		opencl.Kernel[A]{Name: name, Source: s.openCL, Launch: hook, Strided: true},
		cuda.Kernel[A]{Name: name, Source: s.cxx, Launch: hook, Strided: true})
}

func realStrided() stridedArithmetic {
	return stridedArithmetic{
		defineStrided(stridedSources, "fill", fillArgs.run, fillArgs.launch),
		defineStrided(stridedSources, "combine", combineArgs.run, combineArgs.launch),
		defineStrided(stridedSources, "accumulate", addArgs.run, addArgs.launch),
	}
}

// fakeStridedCodelet calls item for each work-item. at returns its element of the n-th view, which is in one of the arguments.
func fakeStridedCodelet[A any](
	d *fakedevice.Driver, name string, onCPU func(A), hook func(A, *codelet.Launch), item func(i int, args [][]byte, at func(n, arg int) *uint32),
) *codelet.Codelet[A] {
	body := func(items int, args [][]byte) {
		var l layouts
		if _, err := binary.Decode(args[len(args)-1], binary.NativeEndian, &l); err != nil {
			panic(err)
		}
		for i := range int32(items) {
			item(int(i), args, func(n, arg int) *uint32 {
				row := i / l.Columns
				return &words(args[arg], len(args[arg])/4)[l.Of[3*n]+row/l.Rows*l.Of[3*n+1]+row%l.Rows*l.Of[3*n+2]+i%l.Columns]
			})
		}
	}
	return codelet.New("strided "+name, hosted(onCPU), fakedevice.StridedKernel(d, name, body, hook, binary.Size(layouts{})))
}

func fakeStrided(d *fakedevice.Driver) stridedArithmetic {
	return stridedArithmetic{
		fakeStridedCodelet(d, "fill", fillArgs.run, fillArgs.launch, func(i int, args [][]byte, at func(n, arg int) *uint32) {
			*at(0, 1) = words(args[0], 1)[0] + uint32(i)
		}),
		fakeStridedCodelet(d, "combine", combineArgs.run, combineArgs.launch, func(_ int, _ [][]byte, at func(n, arg int) *uint32) {
			*at(2, 2) = *at(0, 0)*5 + *at(1, 1)
		}),
		fakeStridedCodelet(d, "add", addArgs.run, addArgs.launch, func(_ int, _ [][]byte, at func(n, arg int) *uint32) {
			*at(1, 2) += *at(0, 0)
		}),
	}
}

// either returns the Strided form of a codelet for a third of the model's calls.
func either[A any](c *call, packed, strided *codelet.Codelet[A]) *codelet.Codelet[A] {
	if c.K%3 == 2 {
		return strided
	}
	return packed
}
