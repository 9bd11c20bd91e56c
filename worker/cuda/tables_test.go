package cuda_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"unsafe" // cuBLAS takes its scalars by address

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/support/clib"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
)

const tablesCXX = `#include <cuda_fp16.h>
#include <cuda_bf16.h>
__constant__ float factor = 1, extra = 0;
__device__ int item() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void gather(float** from, float* to) { to[item()] += factor * *from[item()] + extra; }
__global__ void scatter(const float* from, float* const* to) { *to[item()] = factor * from[item()] + extra; }
__global__ void reads(const float* const* from, float* to) { to[item()] = *from[item()]; }
__global__ void halves(__half by, const __half* x, const __nv_bfloat16* y, const float* maybe, float* out) {
  out[item()] = __half2float(by) * __half2float(x[item()]) + __bfloat162float(y[item()]) + (maybe ? maybe[0] : 0);
}
__global__ void pairs(const __half2* x, __nv_bfloat162* y) { y[item()] = __float22bfloat162_rn(__half22float2(x[item()])); }
__global__ void moves(const __half* x, __half* y) { y[item()] = x[item()]; }
__global__ void lengths(const float3* p, float* out) { out[item()] = p[item()].x + 10 * p[item()].y + 100 * p[item()].z; }`

// paramsOf builds a program with no GPU, and returns each kernel's parameters as a launch checks them.
func paramsOf(t *testing.T, p cuda.Program) map[string][]abi.Param {
	t.Helper()
	a, err := sourceOf(t, p).Build(0, compile.ToKeep)
	succeed(t, err)
	params := map[string][]abi.Param{}
	for _, k := range a.Kernels {
		params[k.Name] = k.Params
	}
	return params
}

func checkOne[A any](p abi.Param, regroup bool) error {
	argument := spec.Argument(reflect.TypeFor[A](), 0)
	if signature, _ := spec.SignatureOf[struct{ Field A }](); len(signature.Accesses) == 1 {
		argument = spec.Argument(signature.Accesses[0].Type, signature.Accesses[0].Mode)
	}
	argument.Name, argument.Field = "it", "it"
	_, err := abi.Check("k", []abi.Param{p}, []abi.Argument{argument}, regroup)
	return err
}

func TestTablesHalvesAndVectorsFitOrNameTheWay(t *testing.T) {
	needsHeaders(t)
	k := paramsOf(t, cuda.Program{Source: tablesCXX})
	if k["gather"][0].EachWriting != abi.NeverWritten || k["scatter"][1].EachWriting != abi.MayBeWritten {
		t.Errorf("the tables that are read and written are %+v and %+v", k["gather"][0], k["scatter"][1])
	}
	succeed(t, checkOne[[]data.In[float32]](k["gather"][0], false))
	succeed(t, checkOne[[]data.Out[float32]](k["scatter"][1], false))
	failsWith(t, checkOne[[]data.Out[float32]](k["reads"][0], false), "it is const")
	failsWith(t, checkOne[[]data.In[float64]](k["gather"][0], false), "each access in it is a buffer of float64")
	failsWith(t, checkOne[data.In[float32]](k["gather"][0], false), "pass a slice of accesses")
	failsWith(t, checkOne[[]data.In[float32]](k["gather"][1], false), "array of pointers")

	const bits = "bits of each as a uint16"
	succeed(t, checkOne[uint16](k["halves"][0], false))
	failsWith(t, checkOne[float32](k["halves"][0], false), bits)
	for _, p := range []abi.Param{k["halves"][1], k["halves"][2], k["moves"][0]} {
		succeed(t, checkOne[data.In[uint16]](p, false))
		failsWith(t, checkOne[data.In[float32]](p, true), bits)
	}
	for _, p := range k["pairs"] {
		succeed(t, checkOne[data.InOut[[2]uint16]](p, false))
		succeed(t, checkOne[data.InOut[uint16]](p, true))
		failsWith(t, checkOne[data.InOut[float32]](p, true), bits)
		failsWith(t, checkOne[data.InOut[uint16]](p, false), "Launch.Range")
	}
	succeed(t, checkOne[data.In[float32]](k["lengths"][0], true))
	succeed(t, checkOne[data.In[[3]float32]](k["lengths"][0], false))
	failsWith(t, checkOne[data.In[float32]](k["lengths"][0], false), "Launch.Range")
}

func TestGPUTakesHalvesNullAndFlatVectors(t *testing.T) {
	g, p := onGPU(t, runtime.NoCache).Group(t.Context()), cuda.Program{Source: tablesCXX}
	type halves struct {
		By   uint16
		X, Y data.In[uint16]
		Out  data.Out[float32]
	}
	type flat struct {
		Points data.In[float32]
		Out    data.Out[float32]
	}
	const half2, half3, bfloat1, bfloat4 = 0x4000, 0x4200, 0x3f80, 0x4080
	got := make([]float32, 4)
	runtime.Submit(g, define("halves", p, func(a halves, l *codelet.Launch) { l.Args(a.By, a.X, a.Y, nil, a.Out) }),
		halves{half2, data.Clone([]uint16{half2, half3}).In(), data.Clone([]uint16{bfloat1, bfloat4}).In(), data.Wrap(got[:2]).Out()})
	runtime.Submit(g, define("lengths", p, func(a flat, l *codelet.Launch) { l.Range(a.Out.Len()) }),
		flat{data.Clone([]float32{1, 2, 3, 4, 5, 6}).In(), data.Wrap(got[2:]).Out()})
	succeed(t, g.Wait())
	if want := []float32{5, 10, 321, 654}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

type cycleArgs struct {
	Cells []data.InOut[float32]
	Row   data.InOut[float32]
}

// cycle adds twice each cell to the row, and then sets each cell to twice its neighbour in the row, plus 1.
func cycle(a cycleArgs, l *codelet.Launch) {
	l.Range(len(a.Cells))
	l.Symbol("factor", float32(2))
	l.Then("scatter")
	l.Range(len(a.Cells))
	l.Symbol("extra", float32(1))
	l.Args(a.Row, slices.Concat(a.Cells[1:], a.Cells[:1]))
}

func TestGPURunsSequencesWithTables(t *testing.T) {
	rt := onGPU(t, runtime.NoCache)
	c := define("gather", cuda.Program{Source: tablesCXX}, cycle)
	for _, n := range []int{1, 256, 257, 5000} {
		cells, row := make([]float32, n), make([]float32, n)
		a := cycleArgs{Row: data.Wrap(row).InOut()}
		for i := range cells {
			cells[i] = float32(i % 7)
			a.Cells = append(a.Cells, data.Wrap(cells[i:i+1]).InOut())
		}
		wantCells, wantRow := slices.Clone(cells), slices.Clone(row)
		recording, err := runtime.Record(func(g *runtime.Group) { runtime.Submit(g, c, a) })
		succeed(t, err)
		g := rt.Group(t.Context())
		for range 7 {
			runtime.Replay(g, recording)
			for i := range wantRow {
				wantRow[i] += 2 * wantCells[i]
			}
			for i := range wantRow {
				wantCells[(i+1)%n] = 2*wantRow[i] + 1
			}
		}
		if err := g.Wait(); err != nil || !slices.Equal(cells, wantCells) || !slices.Equal(row, wantRow) {
			t.Errorf("%d cells give %v... for %v..., and the error %v", n, cells[0], wantCells[0], err)
		}
	}
}

func TestGPUPassesPointersToABatchedRoutine(t *testing.T) {
	g := onGPU(t, runtime.NoCache).Group(t.Context())
	var create, destroy, setStream, gemm clib.Func
	err := toolkit.CUBLAS.Bind(map[string]*clib.Func{
		"cublasCreate_v2": &create, "cublasDestroy_v2": &destroy, "cublasSetStream_v2": &setStream, "cublasSgemmBatched": &gemm,
	})
	if err != nil {
		t.Skip(err)
	}
	blas := &cuda.Resource[uintptr]{
		Open: func(c *cuda.Call) (handle uintptr, err error) {
			if int32(create.Call(uintptr(unsafe.Pointer(&handle)))) != 0 || int32(setStream.Call(handle, c.Stream())) != 0 {
				return 0, errors.New("cuBLAS did not start")
			}
			return handle, nil
		},
		Close: func(handle uintptr) { destroy.Call(handle) },
	}
	type args struct {
		A, B []data.In[float32]
		C    []data.Out[float32]
	}
	one, zero := new(float32(1)), new(float32(0))
	dots := codelet.New("dots", cuda.Func[args]{Run: func(c *cuda.Call, a args) error {
		handle, err := blas.Get(c)
		left, errA := cuda.Pointers(c, a.A)
		right, errB := cuda.Pointers(c, a.B)
		out, errC := cuda.Pointers(c, a.C)
		if err := errors.Join(err, errA, errB, errC); err != nil {
			return err
		}
		status := gemm.Call(handle, 0, 0, 1, 1, 2, uintptr(unsafe.Pointer(one)), left, 1, right, 2, uintptr(unsafe.Pointer(zero)), out, 1, uintptr(len(a.C)))
		if int32(status) != 0 {
			return fmt.Errorf("cuBLAS returned %d", int32(status))
		}
		return nil
	}})
	var got, want [][]float32
	for task := range 20 { // more than are guarded
		results, expected, shared := make([]float32, 15*task+1), []float32{}, data.Clone([]float32{1, float32(task)})
		var a args
		for i := range results {
			a.A = append(a.A, data.Clone([]float32{float32(i), 3}).In())
			a.B = append(a.B, shared.In())
			a.C = append(a.C, data.Wrap(results[i:i+1]).Out())
			expected = append(expected, float32(i+3*task))
		}
		runtime.Submit(g, dots, a)
		got, want = append(got, results), append(want, expected)
	}
	if err := g.Wait(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v..., want %v..., and the error %v", got[1], want[1], err)
	}
}

func TestGPUSumsComplexNumbers(t *testing.T) {
	rt := onGPU(t, runtime.NoCache)
	sumsComplex[complex64](t, rt, "float2")
	sumsComplex[complex128](t, rt, "double2")
}

func sumsComplex[T complex64 | complex128](t *testing.T, rt *runtime.Runtime, cType string) {
	t.Helper()
	type args struct{ Sum data.Reduce[T] }
	c := define[args]("add", cuda.Program{Source: "__global__ void add(" + cType + "* z) { z += blockIdx.x * blockDim.x + threadIdx.x; z->x += 1; z->y += 2; }"}, nil)
	g, got := rt.Group(t.Context()), []T{10 + 20i, 0, -1i}
	sum := data.Wrap(got)
	for range 5 {
		runtime.Submit(g, c, args{sum.Reduce(data.Sum[T]())})
	}
	if err := g.Wait(); err != nil || !slices.Equal(got, []T{15 + 30i, 5 + 10i, 5 + 9i}) {
		t.Errorf("got %v (%v)", got, err)
	}
}
