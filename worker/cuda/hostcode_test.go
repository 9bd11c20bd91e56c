package cuda_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
)

// hostCXX is a whole program, as in NVIDIA's samples.
const hostCXX = `#include <cassert>
#include <cstdio>
#include <vector>
#include "util/index.h"
__constant__ unsigned bonus = 0;
static __global__ void add(unsigned n, unsigned* x) { assert(x); x[INDEX] += SCALE * n + bonus; }
namespace ns { template <class T, int N> __global__ void times(T n, T* x) { x[INDEX] += N * n; } }
int main() {
  std::vector<unsigned> x(4);
  ns::times<int, 2><<<1, 4>>>(1, nullptr);
  return std::fprintf(stderr, "%zu", x.size());
}`

func hostProgram() cuda.Program {
	files := fstest.MapFS{"main.cu": {Data: []byte(hostCXX)}, "util/index.h": {Data: []byte("#define INDEX blockIdx.x * blockDim.x + threadIdx.x\n")}}
	return cuda.Program{
		Files: kernel.Files{FS: files, Names: []string{"main.cu"}}, Instances: []string{"ns::times<unsigned, 1>"},
		Options: forCXX(cxx{Defines: map[string]string{"SCALE": "1"}}),
	}
}

func needsNVCC(t *testing.T) {
	t.Helper()
	offline(t, cuda.Program{})
	t.Setenv(toolkit.NVCCVariable, "")
	library, err := nvrtc.Load()
	succeed(t, err)
	if _, err := toolkit.NVCC(library.Path); err != nil {
		testenv.NVCC.Missing(t, err)
	}
}

func sourceOf(t *testing.T, p cuda.Program) *compile.Source {
	t.Helper()
	return spec.Impl[addArgs](cuda.Kernel[addArgs]{Name: "any", Program: offline(t, p)}.Definition()).Kernels()[0].Source.(*compile.Source)
}

func TestHostCodeIsBuiltWithNVCCAndChecked(t *testing.T) {
	needsNVCC(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	p := hostProgram()
	marker := filepath.Join(temporary, "ran")
	p.Options.CXX = cxx{Defines: map[string]string{"SCALE": "1", "NDEBUG": "", "TEXT": "`touch " + marker + "` $(touch " + marker + ")"}, MaxRegisters: 40}
	a, err := sourceOf(t, p).Build(0, compile.ToKeep)
	succeed(t, err)
	contains(t, "the log", a.Log, "nvcc built main.cu", `"vector"`)
	if left, _ := os.ReadDir(temporary); len(left) > 0 || strings.Contains(a.PTX, "__assertfail") || a.Cubin == nil || len(a.Kernels) != 3 || len(a.Constants) != 1 {
		t.Errorf("it left %v, and made %d kernels and %d constants of\n%s", left, len(a.Kernels), len(a.Constants), a.PTX)
	}
	for _, name := range []string{"add", "ns::times<unsigned, 1>"} {
		k, err := a.Kernel(name)
		succeed(t, err)
		if x := k.Params[1]; x.Name != "x" || x.Writing != abi.MayBeWritten || x.Type.Align != 4 {
			t.Errorf("the second parameter of %s is %+v", name, x)
		}
		failsWith(t, checkOne[data.InOut[float32]](k.Params[1], false), "buffer of float32")
		_, err = sourceOf(t, p).Pad(a, k.Symbol, 90)
		succeed(t, err)
	}
}

func TestHostCodeLinksWithOtherParts(t *testing.T) {
	needsNVCC(t)
	p := inline("main.cu", "__device__ int two();\ntemplate <int N> __global__ void k(int* x) { *x = N * two(); }\nint main() {}",
		"two.cu", "__device__ int two() { return 2; }\ntemplate <int N> __global__ void other() {}")
	p.Instances = []string{"k<1>", "other<2>"}
	hasKernels(t, built(t, with(p, forCXX(cxx{LTO: true}))), "k<1>", "other<2>")
}

func TestAMistakeIsReportedByTheCompilerThatTheFileIsFor(t *testing.T) {
	needsNVCC(t)
	for compiler, text := range map[string]string{"nvcc": "int main() {}\n__global__ void k() { oops(); }", "NVRTC": "\n__global__ void k() { oops(); }"} {
		_, err := offline(t, cuda.Program{Source: text}).Build("")
		if refusal, ok := errors.AsType[*codelet.BuildError](err); !ok || !strings.HasPrefix(refusal.Compiler, compiler) {
			t.Errorf("got %v, want a refusal by %s", err, compiler)
		}
		failsWith(t, err, "kernel.cu(2)", "oops")
	}
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	testenv.WriteFile(t, filepath.Join(temporary, "stray.h"), "__global__ void k() {}")
	refused(t, cuda.Program{Source: `#include "../stray.h"`}, "stray.h")
	refused(t, cuda.Program{Source: "#include <misspelt.h>"}, `cannot open source file "misspelt.h"`)
	refused(t, with(cuda.Program{Source: "int main() {}\n__global__ void k() {}"}, forCXX(cxx{Minimal: true})), "nvcc cannot take the option", "--minimal")
}

func TestWithoutNVCCTheErrorNamesIt(t *testing.T) {
	t.Setenv(toolkit.NVCCVariable, "off")
	refused(t, hostProgram(), "the cure is to build it with nvcc", "STARLING_NVCC is off")
	refused(t, cuda.Program{Source: "int main() {}\n__global__ void k() {}"}, "the cure is to build it with nvcc")
	if log := refused(t, cuda.Program{Source: "__global__ void k() { oops(); }"}); strings.Contains(log, "nvcc") {
		t.Errorf("a plain mistake has the log\n%s", log)
	}
}

var makefileOptions = []string{
	"--expt-relaxed-constexpr", "-expt-extended-lambda", "-O3", "-g", "-m64", "-ccbin", "g++", "-Xcompiler", "-fPIC", "-Xcompiler=-Wall,-fopenmp", "-Xcompiler -O2 -march=native",
	"-Xlinker", "-rpath", "-lcublas", "-L/opt/lib", "--threads", "0", "-Wno-deprecated-gpu-targets", "-Werror", "all-warnings", "-c", "-DN=2", "-std=c++17",
}

const minCXX = "#include <algorithm>\n__global__ void k(float* y) { y[0] = std::min(y[0], N * 1.f); }\n"

func TestAMakefilesOptionsNeedNoNVCC(t *testing.T) {
	needsHeaders(t)
	t.Setenv(toolkit.NVCCVariable, "off")
	built(t, with(cuda.Program{Source: minCXX}, forCXX(cxx{Raw: makefileOptions})))
	refused(t, with(cuda.Program{Source: "int main() {}"}, forCXX(cxx{Raw: makefileOptions})), "the cure is to build it with nvcc")
	refused(t, cuda.Program{Source: "__global__ void k() { [] __device__ () {}(); }"}, "the cure is to build it with nvcc")
	refused(t, with(body(""), forCXX(cxx{Raw: []string{"-src-in-ptx"}})), "no option --source-in-ptx", "with nvcc", "STARLING_NVCC is off")
	for option, cure := range map[string]string{"-Xcompiler=-Wall,-DN=3": "an option of its own", "-Xcompiler -funsigned-char": "might change", "-gencode arch=compute_80,code=sm_80": "set the Target"} {
		_, err := offline(t, with(body(""), forCXX(cxx{Raw: []string{option}}))).Build("")
		failsWith(t, err, cure)
	}
}

func TestNVCCTakesTheDeviceCodeThatNVRTCDoes(t *testing.T) {
	needsNVCC(t)
	p := cuda.Program{Source: "#include <vector>\n" + minCXX + "__global__ void other() { [] __device__ () {}(); }"}
	contains(t, "the log", built(t, with(p, forCXX(cxx{SyntaxOnly: true, Raw: []string{"-DN=2", "-O3", "--ftemplate-depth=500"}}))).Log, "nvcc built")
}

func TestASavedBuildOfNVCCsFollowsTheSystemsHeaders(t *testing.T) {
	needsNVCC(t)
	system := filepath.Join(t.TempDir(), "a system")
	header := filepath.Join(system, "systems_own.h")
	testenv.WriteFile(t, header, "#define N 1\n")
	t.Setenv("CPATH", system)
	source := sourceOf(t, cuda.Program{Source: "#include <systems_own.h>\n__global__ void k(int* x) { *x = N; }"})
	a, err := source.Build(90, compile.ToRun)
	succeed(t, err)
	saved, err := a.Save()
	succeed(t, err)
	if _, err := compile.Restore(saved); err != nil || source.Toolchain(90) == "" {
		t.Fatalf("it cannot be kept: %v", err)
	}
	testenv.WriteFile(t, header, "#define N 22\n")
	_, err = compile.Restore(saved)
	failsWith(t, err, "has changed")
}

const standardCXX = `#include <algorithm>
#include <assert.h>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <inttypes.h>
#include <new>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <type_traits>
using namespace std;
struct Pair { int8_t a; double b; };
static_assert(offsetof(Pair, b) == 8 && INT_MAX == numeric_limits<int32_t>::max() && CUDA_VERSION >= 12000, "");
static_assert(is_same<decltype(std::sqrt(1)), double>::value && is_same<decltype(sqrt(1.f)), float>::value, "");
__global__ void add(uint32_t n, std::uint32_t* x) {
  assert(x != NULL);
  uint i = blockIdx.x * blockDim.x + threadIdx.x;
  if (n == UINT32_MAX) std::printf("%" PRIu32, n);
  float one = std::min(FLT_MAX, INFINITY) > 0 && std::isnan(NAN) ? abs(floor(-M_PI_4)) : 0;
  x[i] += std::lround(std::pow(std::sqrt(n), 2) * one) * std::clamp(abs(-5), 0, 1);
}`

func TestStandardHeadersNeedOnlyNVRTC(t *testing.T) {
	needsHeaders(t)
	output := built(t, cuda.Program{Source: standardCXX})
	if output.Log != "" || output.Kernels[0].Params[1].Size.Value != 4 {
		t.Errorf("got %+v", output.Report)
	}
	built(t, with(cuda.Program{Source: `#include <cmath>
#include <complex>
#include <tuple>
__global__ void k(std::complex<float>* z) { z[0] = std::exp(z[1]) * std::abs(z[2]) * std::abs(std::get<0>(std::make_tuple(-1.f))); }`}, forCXX(cxx{SyntaxOnly: true})))

	own := inline("k.cu", "#include <stdint.h>\n__global__ void k(mine x) {}")
	own.Files.Inline["stdint.h"] = "typedef int mine;"
	built(t, own)
}

func TestAnIncludeFolderAppliesToTheToolkitsHeaders(t *testing.T) {
	needsHeaders(t)
	folders, err := toolkit.Headers("")
	succeed(t, err)
	original, err := os.ReadFile(filepath.Join(folders[0], "nv", "target"))
	if err != nil {
		t.Skip(err)
	}
	folder := filepath.Join(t.TempDir(), "my headers")
	testenv.WriteFile(t, filepath.Join(folder, "nv", "target"), strings.Replace(string(original), `"detail/__target_macros"`, "<nv/detail/__target_macros>", 1)+"#include \"width.h\"\n")
	p := with(cuda.Program{Source: "#include <cuda/std/cstdint>\n__global__ void k(Width* x) { *x = 1; }"}, forCXX(cxx{Raw: []string{`-I "` + folder + `"`}}))
	var keys []string
	for cType, size := range map[string]int{"short": 2, "double": 8} {
		testenv.WriteFile(t, filepath.Join(folder, "nv", "width.h"), "typedef "+cType+" Width;\n")
		if got := built(t, p).Kernels[0].Params[0].Size.Value; got != size {
			t.Errorf("a %s has %d bytes", cType, got)
		}
		keys = append(keys, sourceOf(t, p).Key())
	}
	if keys[0] == keys[1] {
		t.Error("the cache cannot tell the two apart")
	}
}

func TestTensorCoreHeadersBuild(t *testing.T) {
	needsNVCC(t) // which brings crt/mma.h
	t.Setenv(toolkit.NVCCVariable, "off")
	built(t, cuda.Program{Source: `#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(float* c) { fragment<accumulator, 16, 16, 16, float> f; fill_fragment(f, 1); store_matrix_sync(c, f, 16, mem_row_major); }`})
}

// Its first thread launches a kernel that does the adding.
const nestedCXX = `__global__ void child(unsigned n, unsigned* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += n; }
__global__ void add(unsigned n, unsigned* x) { if (blockIdx.x + threadIdx.x == 0) child<<<gridDim.x, blockDim.x>>>(n, x); }`

func nestedProgram() cuda.Program {
	return with(cuda.Program{Source: nestedCXX}, forCXX(cxx{Relocatable: true}))
}

func TestAKernelThatLaunchesKernelsLinks(t *testing.T) {
	a, err := sourceOf(t, nestedProgram()).Build(90, compile.ToRun)
	succeed(t, err)
	launches, err := a.Launches()
	succeed(t, err)
	if add := a.Kernels[0]; len(a.Kernels) != 2 || launches[add.Symbol].Cooperation != compile.Independent || add.Params[1].Writing == abi.NeverWritten {
		t.Errorf("the kernels are %+v, and their launches %v", a.Kernels, launches)
	}
}

func TestGPULaunchesAKernelFromAKernel(t *testing.T) {
	addsToEach(t, onGPU(t, runtime.NoCache), define[addArgs]("add", nestedProgram(), nil), 512)
}

func TestGPURunsStandardHeaders(t *testing.T) {
	adds(t, onGPU(t, runtime.NoCache), define[addArgs]("add", cuda.Program{Source: standardCXX}, nil))
}

func TestGPURunsAFileWithHostCode(t *testing.T) {
	folder := t.TempDir() + "/cache"
	onGPU(t, runtime.NoCache)
	needsNVCC(t)
	for _, builds := range []int64{1, 0} { // the second time, from the disk cache
		rt, p := onGPU(t, folder), hostProgram()
		adds(t, rt, define[addArgs]("ns::times<unsigned, 1>", p, nil))
		addsToEach(t, rt, define[addArgs]("add", p, nil), 100_003)

		g, x := rt.Group(t.Context()), []uint32{1}
		runtime.Submit(g, define("add", p, func(_ addArgs, l *codelet.Launch) { l.Symbol("bonus", uint32(100)) }), addArgs{7, data.Wrap(x).InOut()})
		succeed(t, g.Wait())
		if stats := rt.Stats(); !slices.Equal(x, []uint32{108}) || stats.Builds[0].Builds != builds {
			t.Errorf("got %v, and the statistics\n%v", x, stats)
		}
		succeed(t, rt.Close())
	}
}

func TestGPUMixesSpecialKernelsInARow(t *testing.T) {
	rt := onGPU(t, runtime.NoCache)
	kernels := []*codelet.Codelet[addArgs]{define[addArgs]("add", stored("add.cu"), nil), define[addArgs]("add", nestedProgram(), nil)}
	if _, err := (&cuda.Program{Source: clusterCXX}).Build(""); err == nil {
		kernels = append(kernels, define[addArgs]("clustered", cuda.Program{Source: clusterCXX}, nil))
	}
	g, x, random := rt.Group(t.Context()), make([]uint32, 512), rand.New(rand.NewPCG(1, 2))
	handle := data.Wrap(x)
	for range 5000 { // in no order that repeats, so that the nodes of graphs are given other kernels
		runtime.Submit(g, kernels[max(0, random.IntN(20)-20+len(kernels))], addArgs{1, handle.InOut()})
	}
	if err := g.Wait(); err != nil || slices.Min(x) != 5000 || slices.Max(x) != 5000 {
		t.Errorf("got %d to %d, and the error %v", slices.Min(x), slices.Max(x), err)
	}
}
