package codelettest_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/codelettest"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/conformance/translated"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// recorder is a test that keeps its failures and its log.
type recorder struct {
	testing.TB
	failures, logs []string
}

func (r *recorder) Error(args ...any) { r.failures = append(r.failures, fmt.Sprint(args...)) }

func (r *recorder) Log(args ...any) { r.logs = append(r.logs, fmt.Sprint(args...)) }

// wantLines checks that there is a line for each phrase, which has it, and no other line.
func wantLines(t *testing.T, what string, lines []string, phrases ...string) {
	t.Helper()
	if !slices.EqualFunc(lines, phrases, strings.Contains) {
		t.Errorf("the %s are %q, want %q", what, lines, phrases)
	}
}

type scaleArgs struct {
	A float32
	X data.In[float32]
	Y data.Out[float32]
}

func onCPU(change func(y []float32)) codelet.Impl[scaleArgs] {
	return cpu.Func(func(_ context.Context, a scaleArgs) error {
		for i, x := range a.X.Slice() {
			a.Y.Slice()[i] = a.A * x
		}
		change(a.Y.Slice())
		return nil
	})
}

var scaleOnCPU = onCPU(func([]float32) {})

const openCLKernels = `#define I get_global_id(0)
kernel void scale(float a, global const float *x, global float *y) { y[I] = a * x[I]; }
kernel void swapped(global const float *x, global float *y, float a) { y[I] = a * x[I]; }
kernel void wrong(float a, global const float *x, global float *y) { y[I] = a * x[I] + (I == 2); }`

const cudaKernels = `#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void scale(float a, const float *x, float *y) { y[I] = a * x[I]; }
__global__ void swapped(const float *x, float *y, float a) { y[I] = a * x[I]; }
__global__ void wrong(float a, const float *x, float *y) { y[I] = a * x[I] + (I == 2); }`

type hook = func(scaleArgs, *codelet.Launch)

// backend makes kernels of one back end. compiler is what Build needs, and device what Compare needs.
type backend struct {
	name, kernels    string
	compiler, device testenv.Driver
	kernel           func(name, source string, launch hook) codelet.Impl[scaleArgs]
}

var backends = []backend{
	{"opencl", openCLKernels, testenv.PoCL, testenv.PoCL, func(name, source string, launch hook) codelet.Impl[scaleArgs] {
		return opencl.Kernel[scaleArgs]{Name: name, Source: source, Launch: launch}
	}},
	{"cuda", cudaKernels, testenv.CUDACompilers, testenv.CUDA, func(name, source string, launch hook) codelet.Impl[scaleArgs] {
		return cuda.Kernel[scaleArgs]{Name: name, Source: source, Launch: launch}
	}},
}

// eachBackend runs a test where PoCL is the only OpenCL driver.
func eachBackend(t *testing.T, test func(*testing.T, backend)) {
	for _, b := range backends {
		t.Run(b.name, func(t *testing.T) {
			if inChild, _ := testenv.Child(t, testenv.OnlyICD(t, "libpocl.so.2")...); inChild {
				test(t, b)
			}
		})
	}
}

func sample() scaleArgs {
	return scaleArgs{2, data.Wrap([]float32{1, 2, 3, 4}).In(), data.New[float32](4).Out()}
}

func TestBuild(t *testing.T) {
	reorder := func(a scaleArgs, l *codelet.Launch) { l.Args(a.X, a.Y, a.A) }
	divide := func(a scaleArgs, l *codelet.Launch) { l.GroupSize(4 / a.X.Len()) }
	then := func(name string) hook {
		return func(a scaleArgs, l *codelet.Launch) {
			l.Then(name)
			reorder(a, l)
		}
	}
	eachBackend(t, func(t *testing.T, b backend) {
		if skipped := codelettest.Build(t, codelet.New("c", scaleOnCPU, b.kernel("scale", b.kernels, nil))); skipped != nil {
			b.compiler.Missing(t, fmt.Errorf("%s", skipped))
		}
		for name, c := range map[string]struct {
			impl              codelet.Impl[scaleArgs]
			samples           []scaleArgs
			failures, skipped []string
		}{
			"not C":                 {impl: b.kernel("scale", "this is not C", nil), failures: []string{"build failed"}},
			"no such kernel":        {impl: b.kernel("absent", b.kernels, divide), failures: []string{`no kernel "absent"`}},
			"fields that differ":    {impl: b.kernel("swapped", b.kernels, nil), failures: []string{"field A"}},
			"a hook that fits":      {impl: b.kernel("swapped", b.kernels, reorder)},
			"a hook that does not":  {impl: b.kernel("scale", b.kernels, reorder), failures: []string{"the hook's argument 1"}},
			"a second launch":       {impl: b.kernel("scale", b.kernels, then("swapped"))},
			"a wrong second launch": {impl: b.kernel("scale", b.kernels, then("wrong")), failures: []string{"kernel wrong"}},
			"a hook with no sample": {impl: b.kernel("swapped", b.kernels, divide), skipped: []string{"give Build a sample"}},
			"a hook with a sample":  {impl: b.kernel("swapped", b.kernels, divide), samples: []scaleArgs{sample()}, failures: []string{"field A"}},
			"a hook that panics":    {impl: b.kernel("scale", b.kernels, divide), samples: []scaleArgs{sample(), {}}, failures: []string{"sample 2"}},
		} {
			r := &recorder{TB: t}
			wantLines(t, name+": skips", codelettest.Build(r, codelet.New("c", scaleOnCPU, c.impl), c.samples...), c.skipped...)
			wantLines(t, name+": failures", r.failures, c.failures...)
			wantLines(t, name+": logs", r.logs, c.skipped...)
		}
	})
}

func TestBuildTakesATargetAndAKernelInGo(t *testing.T) {
	const onlyOn80 = "#if __CUDA_ARCH__ != 800\n#error another target\n#endif\n" + cudaKernels
	if inChild, _ := testenv.Child(t, append(testenv.OnlyICD(t, "libpocl.so.2"), "CUDA_VISIBLE_DEVICES=")...); !inChild {
		return
	}
	program := &cuda.Program{Source: onlyOn80, Options: cuda.Options{Target: "sm_80"}}
	if skipped := codelettest.Build(t, codelet.New("c", cuda.Kernel[scaleArgs]{Name: "scale", Program: program})); skipped != nil {
		testenv.CUDACompilers.Missing(t, fmt.Errorf("%s", skipped))
	}
	if skipped := codelettest.Build(t, codelet.New("c", translated.Combine)); skipped != nil {
		testenv.PoCL.Missing(t, fmt.Errorf("%s", skipped))
	}
}

func TestWhatCannotBeCheckedIsSkippedWithItsCure(t *testing.T) {
	if inChild, _ := testenv.Child(t, append(testenv.OnlyICD(t, ""), "CUDA_VISIBLE_DEVICES=")...); !inChild {
		return
	}
	library := cuda.Func[scaleArgs]{Run: func(*cuda.Call, scaleArgs) error { return nil }}
	c := codelet.New("c", scaleOnCPU, backends[0].kernel("scale", "this is not C", nil), library)
	wantLines(t, "skips", codelettest.Build(t, c), "pocl-opencl-icd", "cuda.Func")
	wantLines(t, "skips", codelettest.Compare(t, c, sample(), codelettest.Tolerance{}), "pocl-opencl-icd", "cuda.Func", "nothing was compared: only the CPU function")
	r := &recorder{TB: t}
	wantLines(t, "skips", codelettest.Compare(r, codelet.New("c", library), sample(), codelettest.Tolerance{}), "cuda.Func", "nothing was compared: no")
	wantLines(t, "logs", r.logs, "cuda.Func", "nothing was compared")
}

func TestCompareOnDevices(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		r := &recorder{TB: t}
		c := codelet.New("c", scaleOnCPU, b.kernel("scale", b.kernels, nil), b.kernel("wrong", b.kernels, nil))
		if skipped := codelettest.Compare(r, c, sample(), codelettest.Tolerance{Relative: 1e-6}); skipped != nil {
			b.device.Missing(t, fmt.Errorf("%s", skipped))
		}
		wantLines(t, "failures", r.failures, "kernel wrong on "+b.name+"0: Y[2] is 7, but the CPU function gives 6: 1 of its 4 elements differ")
	})
}

func TestCompareWithinATolerance(t *testing.T) {
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		first, second float32
		tolerance     codelettest.Tolerance
		alike         bool
	}{
		{1, 1, codelettest.Tolerance{}, true},
		{1, 1.0000001, codelettest.Tolerance{}, false},
		{1000, 1001, codelettest.Tolerance{Relative: 1e-3}, true},
		{1e-9, 2e-9, codelettest.Tolerance{Relative: 1e-3}, false},
		{0, 1e-9, codelettest.Tolerance{Absolute: 1e-6}, true},
		{nan, nan, codelettest.Tolerance{}, true},
		{nan, 1, codelettest.Tolerance{Absolute: 9, Relative: 9}, false},
		{infinity, infinity, codelettest.Tolerance{}, true},
		{infinity, 1, codelettest.Tolerance{Relative: 1e-3}, false},
	} {
		r := &recorder{TB: t}
		pair := codelet.New("c", onCPU(func(y []float32) { y[3] = c.first }), onCPU(func(y []float32) { y[3] = c.second }))
		codelettest.Compare(r, pair, sample(), c.tolerance)
		if c.alike != (r.failures == nil) {
			t.Errorf("%v and %v within %+v give %q", c.first, c.second, c.tolerance, r.failures)
		}
	}
}

func TestCompareFindsBrokenModesAndMisuse(t *testing.T) {
	lazy := cpu.Func(func(_ context.Context, a scaleArgs) error { clear(a.Y.Slice()[:3]); return nil })
	vandal := cpu.Func(func(_ context.Context, a scaleArgs) error { clear(a.X.Slice()); clear(a.Y.Slice()); return nil })
	r := &recorder{TB: t}
	codelettest.Compare(r, codelet.New("c", lazy, vandal, scaleOnCPU), sample(), codelettest.Tolerance{})
	codelettest.Compare(r, codelet.New("c", scaleOnCPU), scaleArgs{X: data.New[float32](4).In()}, codelettest.Tolerance{})
	codelettest.Compare(r, codelet.New("c", scaleOnCPU), scaleArgs{}, codelettest.Tolerance{})
	codelettest.Compare(r, codelet.New("c", scaleOnCPU), sample(), codelettest.Tolerance{Relative: -1})
	codelettest.Compare(r, nil, sample(), codelettest.Tolerance{})
	codelettest.Build(r, codelet.New[scaleArgs]("c"))
	wantLines(t, "failures", r.failures, "#1: Y[3] was not written", "#2: ", "field X", "field X", "negative", "codelet.New", "no implementation")
}

type cell struct {
	weight complex64
	count  int32
	_      int32
}

type tileArgs struct {
	Tiles []data.InOut[cell]
	Total data.Reduce[int32]
	Room  data.Scratch[byte]
}

func TestEachRunStartsFromTheCallersData(t *testing.T) {
	bump := func(last int32) codelet.Impl[tileArgs] {
		return cpu.Func(func(_ context.Context, a tileArgs) error {
			for _, tile := range a.Tiles {
				tile.Row(0)[0].weight++
				*a.Total.Value() += tile.Row(1)[1].count
			}
			a.Tiles[1].Row(1)[2].count += last
			return nil
		})
	}
	cells := make([]cell, 4*8)
	for i := range cells {
		cells[i].count = int32(i)
	}
	before := slices.Clone(cells)
	matrix := data.Wrap(cells, data.Shape(4, 6), data.Strides(8))
	args := tileArgs{
		Tiles: []data.InOut[cell]{matrix.Part(data.Span{From: 0, To: 2}, data.Span{From: 0, To: 3}).InOut(), matrix.Part(data.Span{From: 2, To: 4}, data.Span{From: 3, To: 6}).InOut()},
		Total: data.CloneValue[int32](5).Reduce(data.Sum[int32]()),
		Room:  data.NewScratch[byte](3),
	}
	r := &recorder{TB: t}
	codelettest.Compare(r, codelet.New("c", bump(0), bump(0), bump(1)), args, codelettest.Tolerance{Absolute: 9})
	wantLines(t, "failures", r.failures, "#3: Tiles[1][1][2].count is 30, but the CPU function #1 gives 29: 1 of its 6")
	if !slices.Equal(cells, before) {
		t.Error("the caller's data has changed")
	}
}

type batchArgs struct {
	Same, Rows []data.Out[int32]
	Nested     []struct{ Parts []data.Out[int32] }
}

func TestASliceOfAccessesGetsOneLine(t *testing.T) {
	outs := func(n int) (all []data.Out[int32]) {
		for range n {
			all = append(all, data.New[int32](1).Out())
		}
		return all
	}
	fill := func(by int32) codelet.Impl[batchArgs] {
		return cpu.Func(func(_ context.Context, a batchArgs) error {
			a.Same[0].Slice()[0] = 0
			for _, list := range [][]data.Out[int32]{a.Rows, a.Nested[1].Parts} {
				for i, out := range list {
					out.Slice()[0] = by * int32(i/2)
				}
			}
			return nil
		})
	}
	r := &recorder{TB: t}
	args := batchArgs{outs(1), outs(300), []struct{ Parts []data.Out[int32] }{{}, {outs(3)}}}
	wantLines(t, "skips", codelettest.Compare(r, codelet.New("c", fill(1), fill(2)), args, codelettest.Tolerance{}))
	wantLines(t, "failures", strings.Split(strings.Join(r.failures, "\n"), "\n"),
		"Rows[2][0] is 2, but the CPU function #1 gives 1: 1 of its 1 elements differ, and there are differences in 297 more of the accesses in Rows",
		"Nested[1].Parts[2][0] is 2")
}
