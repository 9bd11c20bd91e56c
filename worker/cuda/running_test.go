package cuda_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
)

type addArgs struct {
	N uint32
	X data.InOut[uint32]
}

func define[A any](name string, p cuda.Program, hook func(A, *codelet.Launch)) *codelet.Codelet[A] {
	return codelet.New(name, cuda.Kernel[A]{Name: name, Program: &p, Launch: hook})
}

// onGPU returns a runtime that has only the first GPU.
func onGPU(t *testing.T, cacheDir string) *runtime.Runtime {
	t.Helper()
	rt, err := runtime.New(runtime.Config{Devices: []string{"cuda0"}, CacheDir: cacheDir})
	succeed(t, err)
	t.Cleanup(func() { rt.Close() })
	if first := rt.Devices(define[addArgs]("add", stored("add.ptx"), nil))[0]; first.Err != nil {
		testenv.CUDA.Missing(t, first.Err)
	}
	offline(t, cuda.Program{})
	return rt
}

// adds checks that a kernel adds its number to each element.
func adds(t *testing.T, rt *runtime.Runtime, c *codelet.Codelet[addArgs]) {
	t.Helper()
	g, x := rt.Group(t.Context()), slices.Repeat([]uint32{5}, 512)
	runtime.Submit(g, c, addArgs{7, data.Wrap(x).InOut()})
	succeed(t, g.Wait())
	if at := slices.IndexFunc(x, func(v uint32) bool { return v != 12 }); at >= 0 {
		t.Errorf("element %d is %d, want 12", at, x[at])
	}
}

type adder struct {
	name    string
	program cuda.Program
}

// adders has a kernel for adds in every form. An empty target means the first device.
func adders(target string) map[string]func(*testing.T) adder {
	const index = "x[blockIdx.x * blockDim.x + threadIdx.x]"
	fixed := func(name string, p cuda.Program) func(*testing.T) adder {
		return func(*testing.T) adder { return adder{name, p} }
	}
	made := func(step func(*cuda.Program, string) (*cuda.Output, error), o cxx, parts ...string) func(*testing.T) adder {
		return func(t *testing.T) adder {
			var p cuda.Program
			for _, text := range parts {
				output, err := step(&cuda.Program{Source: text, Options: cuda.Options{Target: target, CXX: o}}, "")
				succeed(t, err)
				p.Binaries = append(p.Binaries, output.Binary)
			}
			return adder{"add", p}
		}
	}
	return map[string]func(*testing.T) adder{
		"LTO fatbin": func(t *testing.T) adder {
			needsToolkit(t, 13, 0)
			return adder{"add", stored("lto.fatbin")}
		},
		"template": fixed("ns::add<word, 1>", cuda.Program{Source: "typedef unsigned word; namespace ns { " +
			"template <class T, int N> __global__ void add(T n, T* x) { " + index + " += N * n; } }"}),
		"fp16": fixed("add", cuda.Program{Source: "#include <cuda_fp16.h>\n__global__ void add(unsigned n, unsigned* x) { " +
			index + " = __half2uint_rn(__hadd(__uint2half_rn(n), __uint2half_rn(" + index + "))); }"}),
		"static, relocatable": fixed("add", with(cuda.Program{Source: "static __global__ void add(unsigned n, unsigned* x) { " + index + " += n; }"},
			forCXX(cxx{Relocatable: true, NoWarnings: true}))),
		"debug":          fixed("add", with(stored("add.cu"), forCXX(cxx{Debug: true}))),
		"virtual target": fixed("add", with(stored("add.cu"), cuda.Options{Target: "compute_75"})),
		"two files":      fixed("add", twoFiles()),
		"LTO":            fixed("add", with(twoFiles(), forCXX(cxx{LTO: true}))),
		"mixture":        fixed("add", mixture()),
		"zstd fatbin":    fixed("add", stored("zstd.fatbin")),
		"lz4 fatbin":     fixed("add", stored("lz4.fatbin")),
		"cubin":          made((*cuda.Program).Build, cxx{}, sameCXX+callerCXX),
		"compiled parts": made((*cuda.Program).Compile, cxx{}, callerCXX, sameCXX),
		"LTO-IR":         made((*cuda.Program).Compile, cxx{LTO: true}, callerCXX, sameCXX),
	}
}

// This keeps the GPU tests' programs sound on machines that cannot run them.
func TestTheGPUsProgramsBuild(t *testing.T) {
	offline(t, cuda.Program{})
	for form, prepare := range adders("sm_90") {
		t.Run(form, func(t *testing.T) {
			a := prepare(t)
			if strings.Contains(a.name, "<") {
				a.program.Instances = []string{a.name}
			}
			if output := built(t, a.program); len(output.Kernels) != 1 || len(output.Kernels[0].Params) != 2 || output.Log != "" {
				t.Errorf("got %+v", output.Report)
			}
		})
	}
	hasKernels(t, built(t, cuda.Program{Source: sharedCXX}), "reverse")
	hasKernels(t, built(t, cuda.Program{Source: symbolsCXX}), "look", "peek")
	hasKernels(t, built(t, cuda.Program{Source: cachedCXX, Instances: []string{"add<1>"}}), "add<1>")
}

func TestGPURunsEveryKindOfProgram(t *testing.T) {
	rt := onGPU(t, runtime.NoCache)
	for form, prepare := range adders("") {
		t.Run(form, func(t *testing.T) {
			a := prepare(t)
			adds(t, rt, define[addArgs](a.name, a.program, nil))
		})
	}
}

// This shows that a card runs the output of a toolkit that its host lacks. Name a folder in $STARLING_TEST_SAVE_BINARIES
// where the toolkit is, and a copy of that folder in $STARLING_TEST_BINARIES where the card is.
func TestGPURunsAnotherToolkitsOutput(t *testing.T) {
	if folder := os.Getenv("STARLING_TEST_SAVE_BINARIES"); folder != "" {
		saveAdders(t, folder)
		return
	}
	folder := os.Getenv("STARLING_TEST_BINARIES")
	if folder == "" {
		t.Skip("$STARLING_TEST_BINARIES names no folder")
	}
	files, err := os.ReadDir(folder)
	succeed(t, err)
	rt := onGPU(t, runtime.NoCache)
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			code, err := os.ReadFile(filepath.Join(folder, file.Name()))
			succeed(t, err)
			adds(t, rt, define[addArgs](built(t, binaries(code)).Kernels[0].Name, binaries(code), nil))
		})
	}
}

// saveAdders writes the binary and the PTX of each adder, for sm_90.
func saveAdders(t *testing.T, folder string) {
	for form, prepare := range adders("sm_90") {
		t.Run(form, func(t *testing.T) {
			a := prepare(t)
			if strings.Contains(a.name, "<") {
				a.program.Instances = []string{a.name}
			}
			output := built(t, a.program)
			succeed(t, os.WriteFile(filepath.Join(folder, form+".bin"), output.Binary, 0o600))
			if output.PTX != "" {
				succeed(t, os.WriteFile(filepath.Join(folder, form+".ptx"), []byte(output.PTX), 0o600))
			}
		})
	}
}

func TestGPURunsBitcode(t *testing.T) {
	type args struct {
		Unused struct {
			C int8
			D float64
		}
		From data.In[float32]
		To   data.Out[float32]
	}
	g, to := onGPU(t, runtime.NoCache).Group(t.Context()), []float32{0}
	runtime.Submit(g, define[args]("absolute", stored("absolute.bc"), nil), args{From: data.Wrap([]float32{-3}).In(), To: data.Wrap(to).Out()})
	if succeed(t, g.Wait()); to[0] != 3 {
		t.Errorf("got %v, want 3", to[0])
	}
}

// Inspect has the driver's figures, and Build those of the cubin.
func TestGPUAgreesWithTheCubin(t *testing.T) {
	rt := onGPU(t, runtime.NoCache)
	for form, p := range map[string]cuda.Program{
		"whole": {Source: described}, "linked": {Source: described, Options: forCXX(cxx{Relocatable: true})}, "dynamic": {Source: sharedCXX},
		"required block": {PTX: ptxHeader + ".visible .entry k() .reqntid 8, 4 { ret; }"},
	} {
		t.Run(form, func(t *testing.T) {
			output, err := p.Build("")
			if succeed(t, err); output.Device != "cuda0" {
				t.Errorf("the report is for %s", output.Device)
			}
			for _, want := range output.Kernels {
				reports, err := rt.Inspect(t.Context(), define(want.Name, p, func(struct{}, *codelet.Launch) {}))
				if err != nil || len(reports) != 1 || !reflect.DeepEqual(reports[0].Kernels, []kernel.Info{want}) {
					t.Errorf("the driver says %+v (%v)\nand the cubin %+v", reports, err, want)
				}
			}
		})
	}
}

const cachedCXX = `#include <cuda_fp16.h>
__constant__ unsigned scale;
template <int N> __global__ void add(unsigned n, unsigned* x) { int idle; x[blockIdx.x * blockDim.x + threadIdx.x] += N * n * scale; }`

func TestGPUStartsWarm(t *testing.T) {
	folder := t.TempDir() + "/cache"
	var first []kernel.Report
	for run, c := range []struct {
		options       cxx
		builds, loads int64
	}{{builds: 1}, {loads: 1}, {options: cxx{Defines: map[string]string{"OTHER": ""}}, builds: 1}} {
		rt := onGPU(t, folder)
		add := define("add<1>", cuda.Program{Source: cachedCXX, Options: forCXX(c.options)}, func(_ addArgs, l *codelet.Launch) {
			l.Symbol("scale", uint32(1))
		})
		adds(t, rt, add)
		reports, err := rt.Inspect(t.Context(), add)
		if succeed(t, err); run == 0 {
			first = reports
		}
		if contains(t, "the log", reports[0].Log, "idle"); !reflect.DeepEqual(reports, first) {
			t.Errorf("run %d reports %+v\nand the first %+v", run, reports, first)
		}
		if s := rt.Stats(); len(s.Builds) != 1 || s.Builds[0].Builds != c.builds || s.Builds[0].Loads != c.loads || len(s.Warnings) > 0 {
			t.Errorf("in run %d want %d builds and %d loads, got\n%v", run, c.builds, c.loads, s)
		}
		rt.Close()
	}
}
