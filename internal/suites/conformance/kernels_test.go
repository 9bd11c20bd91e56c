package conformance

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

type line struct {
	Sign   int8
	Slope  float32
	Offset int64
}

type affineArgs[L, T any] struct {
	Line L
	X    data.InOut[T]
}

func checkStructByValue(t *testing.T, r rig, device string) {
	affine := define(r.sources, "affine", func(a affineArgs[line, float32]) {
		for i, x := range a.X.Slice() {
			a.X.Slice()[i] = x*a.Line.Slope + float32(int64(a.Line.Sign)*a.Line.Offset)
		}
	}, nil)
	g, got := r.rt.Group(t.Context()), []float32{0, 1 << 30, -1 << 31}
	runtime.Submit(g, affine, affineArgs[line, float32]{line{-1, 0.5, 1 << 33}, data.Wrap(got).InOut()}, runtime.On(device))
	succeed(t, g.Wait())
	same(t, "the result", got, []float32{-1 << 33, 1<<29 - 1<<33, -1<<30 - 1<<33})
}

// visitArgs is not the kernel's argument list, and holds what no device could take.
type visitArgs struct {
	Size, Group []int
	Points      data.InOut[uint32]
}

func (a visitArgs) extent() (width, height, depth uint32) {
	size := [3]int{1, 1, 1}
	copy(size[:], a.Size)
	return uint32(size[0]), uint32(size[1]), uint32(size[2])
}

func (a visitArgs) visit(points []uint32) {
	width, height, _ := a.extent()
	for i := range uint32(len(points)) {
		points[i] += 1 + (i%width<<2 | i/width%height<<12 | i/width/height<<22)
	}
}

func (a visitArgs) launch(l *codelet.Launch) {
	width, height, depth := a.extent()
	l.Range(a.Size...)
	l.GroupSize(a.Group...)
	l.Args(a.Points, width, height, depth)
}

func (s sources) visitor() *codelet.Codelet[visitArgs] {
	return define(s, "visit", func(a visitArgs) { a.visit(a.Points.Slice()) }, visitArgs.launch)
}

func checkRanges(t *testing.T, r rig, device string) {
	g, visitor := r.rt.Group(t.Context()), r.sources.visitor()
	for _, a := range []visitArgs{
		{Size: []int{1000}, Group: []int{64}},
		{Size: []int{37, 41}},
		{Size: []int{5, 0}},
		{Size: []int{9, 7, 5}, Group: []int{4, 4, 2}},
	} {
		width, height, depth := a.extent()
		got, want := counting(0, int(width*height*depth)), counting(0, int(width*height*depth))
		a.Points = data.Wrap(got).InOut()
		runtime.Submit(g, visitor, a, runtime.On(device))
		succeed(t, g.Wait())
		a.visit(want)
		same(t, "the points", got, want)
	}
}

func checkBadLaunches(t *testing.T, r rig, device string) {
	g, on, visitor, got := r.rt.Group(t.Context()), runtime.On(device), r.sources.visitor(), []uint32{0}
	x := data.Wrap(got)
	for phrase, a := range map[string]visitArgs{
		"none negative":  {Size: []int{-1}},
		"one to three":   {Size: []int{1, 1, 1, 1}},
		"each dimension": {Size: []int{1, 1}, Group: []int{1}},
		"too many":       {Size: []int{1 << 30, 1 << 30, 1 << 30}},
		"1048576":        {Size: []int{1}, Group: []int{1 << 20}},
	} {
		a.Points = x.InOut()
		runtime.Submit(g, visitor, a, on)
		failWith(t, g.Wait(), nil, phrase, device)
	}
	runtime.Submit(g, r.update, updateArgs{1, data.Wrap([]uint32{1, 2}).In(), x.InOut()}, on)
	failWith(t, g.Wait(), nil, "needs a Launch hook", "differ in length")

	runtime.Submit(g, define(r.sources, "fill", nil, func(fillArgs, *codelet.Launch) { panic(errBroken) }), fillArgs{1, x.Out()}, on)
	failWith(t, g.Wait(), errBroken, "launch hook panicked", "checkBadLaunches")

	for phrase, hook := range map[string]func(*codelet.Launch){
		"negative or too large":       func(l *codelet.Launch) { l.Offset(-1) },
		"an index for each dimension": func(l *codelet.Launch) { l.Offset(0, 0) },
		"shared memory is -1":         func(l *codelet.Launch) { l.SharedBytes(-1) },
		"hared":                       func(l *codelet.Launch) { l.SharedBytes(1 << 30) },
		"refers to host memory":       func(l *codelet.Launch) { l.Symbol("table", []string{"a"}) },
		"CUDA":                        func(l *codelet.Launch) { l.Symbol("absent", int32(1)) },
		"local memory of uint32":      func(l *codelet.Launch) { l.Args(uint32(1), opencl.Local[uint32](1)) },
	} {
		runtime.Submit(g, define(r.sources, "fill", nil, func(_ fillArgs, l *codelet.Launch) { hook(l) }), fillArgs{1, x.Out()}, on)
		if phrase == "CUDA" && strings.HasPrefix(device, "cuda") {
			phrase = `no __constant__ variable "absent"`
		}
		failWith(t, g.Wait(), nil, phrase, device)
	}

	stray := define(r.sources, "fill", nil, func(a fillArgs, l *codelet.Launch) { l.Args(a.K, data.New[uint32](1).Out()) })
	runtime.Submit(g, stray, fillArgs{1, x.Out()}, on)
	failWith(t, g.Wait(), codelet.ErrArgument, "not one of the task's accesses")

	runtime.Submit(g, r.fill, fillArgs{8, x.Out()}, on)
	succeed(t, g.Wait())
	same(t, "a later task's result", got, []uint32{8})
}

// misfit checks that neither Prepare nor a task gets past a signature that does not fit its kernel.
func misfit[A any](t *testing.T, r rig, device, kernel string, args A, phrases ...string) {
	t.Helper()
	g, c := r.rt.Group(t.Context()), define[A](r.sources, kernel, nil, nil)
	failWith(t, r.rt.Prepare(t.Context(), c, runtime.On(device)), codelet.ErrArgument)
	runtime.Submit(g, c, args, runtime.On(device))
	failWith(t, g.Wait(), codelet.ErrArgument, append(phrases, "kernel "+kernel, device)...)
}

type pair[K, T any] struct {
	K   K
	Out T
}

func checkWrongArguments(t *testing.T, r rig, device string) {
	type out = data.Out[uint32]
	x, floats := data.Wrap([]uint32{0}), data.Wrap([]float32{0})
	misfit(t, r, device, "fill", pair[int, out]{1, x.Out()}, "field K is int", "int32")
	misfit(t, r, device, "fill", pair[float32, out]{1, x.Out()}, "parameter 1", "float32")
	misfit(t, r, device, "fill", pair[out, out]{x.Out(), x.Out()}, "a buffer of uint32")
	misfit(t, r, device, "update", pair[uint32, out]{1, x.Out()}, "takes 3", "passes 2")
	misfit(t, r, device, "affine", affineArgs[[3]float32, float32]{X: floats.InOut()}, "16 bytes", "12 bytes")
	if r.sources.ptx != "" && strings.HasPrefix(device, "cuda") {
		return // PTX tells nothing more
	}
	type swapped struct {
		Slope  float32
		Sign   int8
		Offset int64
	}
	misfit(t, r, device, "fill", pair[uint32, uint64]{1, 1}, "pointer", "uint64")
	misfit(t, r, device, "affine", affineArgs[swapped, float32]{X: floats.InOut()}, "float32 at 4", "float32 at 0")
	misfit(t, r, device, "affine", affineArgs[line, float64]{X: data.Wrap([]float64{0}).InOut()}, "parameter 2", "float32", "float64")
	if strings.HasPrefix(device, "opencl") { // whose compilers tell the names
		type reordered struct {
			B, A data.In[uint32]
			Out  out
		}
		misfit(t, r, device, "combine", reordered{x.In(), x.In(), x.Out()}, "parameter 1 (a)", "it gets field B, and not field A")
	}
}

func checkCompileOnce(t *testing.T, r rig, device string) {
	r = r.restart(t, runtime.Config{})
	var racers sync.WaitGroup
	for range 50 {
		racers.Go(func() {
			g, x := r.rt.Group(t.Context()), data.Wrap([]uint32{0})
			runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, runtime.On(device))
			runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, runtime.On(device))
			if err := g.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if builds := r.rt.Stats().Builds; len(builds) != 1 || builds[0].Builds != 1 || builds[0].Hits != 99 || builds[0].Time <= 0 {
		t.Errorf("100 tasks of one program gave the statistics\n%v", r.rt.Stats())
	}
}

func checkFailedBuild(t *testing.T, r rig, device string) {
	spoil := strings.NewReplacer("= k + ", "= misspelt + ", "add i32 %k,", "add i32 %misspelt,", "%value, [k]", "%value, [misspelt]").Replace
	s := sources{spoil(r.sources.openCL), spoil(r.sources.cxx), spoil(r.sources.nvvm), spoil(r.sources.ptx)}
	g, on, got := r.rt.Group(t.Context()), runtime.On(device), []uint32{0}
	runtime.Submit(g, define[fillArgs](s, "fill", nil, nil), fillArgs{1, data.Temp[uint32](1).Out()}, on)
	runtime.Submit(g, r.fill, fillArgs{6, data.Wrap(got).Out()}, on)
	err := g.Wait()
	if failure, ok := errors.AsType[*codelet.BuildError](err); !ok || !strings.Contains(failure.Log, "misspelt") {
		t.Errorf("got %v, want the compiler's log", err)
	}
	same(t, "the other task's result", got, []uint32{6})

	failWith(t, r.rt.Prepare(t.Context(), define[fillArgs](r.sources, "absent", nil, nil), on), nil, "absent", "combine")
}

// A machine with no GPU can still tell whether the suite would build on one.
func TestTheCUDAKernelsCompile(t *testing.T) {
	for language, program := range map[string]cuda.Program{"C++": {Source: suiteCXX}, "NVVM": {NVVM: suiteNVVM}, "PTX": {PTX: suitePTX}} {
		program.Options.Target = "sm_90"
		built, err := program.Build("")
		if _, refused := errors.AsType[*codelet.BuildError](err); err != nil && !refused {
			testenv.CUDACompilers.Missing(t, err)
		}
		succeed(t, err)
		found := map[string]int{}
		for _, k := range built.Kernels {
			found[k.Name] = len(k.Params)
		}
		for name, params := range map[string]int{"fill": 2, "update": 3, "combine": 3, "accumulate": 3, "visit": 4, "affine": 2} {
			if found[name] != params {
				t.Errorf("in %s, kernel %s has %d parameters, want %d", language, name, found[name], params)
			}
		}
	}
}
