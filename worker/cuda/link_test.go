package cuda_test

import (
	"bytes"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/worker/cuda"
)

// Each part defines one function, and the kernel add calls them all.
const (
	callerCXX = `extern "C" __device__ unsigned same(unsigned);
extern "C" __global__ void add(unsigned n, unsigned* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += same(n); }`
	sameCXX = `extern "C" __device__ unsigned same(unsigned n) { return n; }`
	sameIR  = irHeader + "declare i32 @inner(i32)\ndefine i32 @same(i32 %n) {\n%r = call i32 @inner(i32 %n)\nret i32 %r\n}"
	innerIR = irHeader + "declare i32 @last(i32)\ndefine i32 @inner(i32 %n) {\n%r = call i32 @last(i32 %n)\nret i32 %r\n}"
	lastPTX = ptxHeader + `.visible .func (.param .b32 r) last(.param .b32 n) {
  .reg .b32 %n; ld.param.b32 %n, [n]; st.param.b32 [r], %n; ret;
}`
)

func mixture() cuda.Program {
	return inline("add.cu", callerCXX, "same.ll", sameIR, "inner.ll", innerIR, "last.ptx", lastPTX)
}

func twoFiles() cuda.Program { return inline("add.cu", callerCXX, "same.cu", sameCXX) }

func TestSeveralSourcesMakeOneProgram(t *testing.T) {
	for name, p := range map[string]cuda.Program{
		"C++": twoFiles(), "mixture": mixture(), "mixture with LTO": with(mixture(), forCXX(cxx{LTO: true})),
		"C++ as PTX": with(twoFiles(), cuda.Options{Target: "compute_80", CXX: cxx{LTO: true}}),
	} {
		t.Run(name, func(t *testing.T) {
			output := built(t, p)
			hasKernels(t, output, "add")
			if x := output.Kernels[0].Params[1]; x.Type != kernel.Known("unsigned int*") || output.Log != "" {
				t.Errorf("the buffer is %+v, and the log %q", x, output.Log)
			}
		})
	}
}

func TestIRModulesAreLinkedByLibNVVM(t *testing.T) {
	own := irHeader + "define float @__nv_fabsf(float %v) {\n%r = fadd float %v, 42.0\nret float %r\n}"
	p := with(inline("own.ll", own, "k.bc", string(fixture(t, "absolute.bc"))), cuda.Options{Target: "compute_90"})
	contains(t, "the PTX", built(t, p).PTX, "0f42280000")
	refused(t, inline("good.ll", sameIR, "bad.ll", irHeader+"bogus"), "bad.ll (5")
	refused(t, inline("good.ll", sameIR, "bare.ll", "define void @f() { ret void }"), "bare.ll: the module needs")
}

func TestPartsMayShareInlineCode(t *testing.T) {
	const common = `#include <cuda_fp16.h>
__noinline__ inline __device__ int shared(int* x) { return *x; }
static __device__ int own;
extern __shared__ int dynamic[];
extern __constant__ int table[];
template <class T> __global__ void both(T* x) { *x = shared(x) + own + dynamic[*x] + table[*x]; printf("%d", own); }`
	p := inline("a.cu", common, "b.cu", common+"\n__constant__ int table[4];")
	p.Instances = []string{"both<int>"}
	for _, o := range []cuda.Options{{}, forCXX(cxx{Debug: true}), forPTX(assembler{Entries: p.Instances})} {
		hasKernels(t, built(t, with(p, o)), "both<int>")
	}
}

func TestLinkErrors(t *testing.T) {
	refused(t, inline("add.cu", callerCXX, "same.ll", sameIR), "inner")
	refused(t, inline("add.cu", callerCXX, "a.cu", sameCXX, "b.cu", sameCXX), "same is defined both in a.cu and in b.cu")
	refused(t, inline("add.cu", callerCXX, "add.ptx", string(fixture(t, "add.ptx"))), "add is defined both")
	refused(t, inline("add.cu", callerCXX, "same.ll", irHeader+"define i32 @same(i64 %a, i64 %b) { ret i32 0 }"), "same has different parameters")
	refused(t, inline("a.cu", "extern __device__ int g; __global__ void k(int* x) { *x = g; }", "b.cu", "__device__ int g[4];"), "g has different sizes")
	refused(t, with(inline("add.cu", callerCXX, "a.cu", sameCXX, "b.cu", sameCXX), forCXX(cxx{LTO: true})), "same")
	refused(t, inline("a.cu", sameCXX, "last.ptx", lastPTX), "no kernel")
	refused(t, inline("add.cu", callerCXX, "bad.ptx", ptxHeader+"bogus"), "bad.ptx, line 4")
	refused(t, cuda.Program{Source: callerCXX, Binaries: [][]byte{built(t, body("")).Binary}}, "binary 1 is already linked")

	for want, o := range map[string]cuda.Options{
		"name the target sm_90": {Target: "compute_90"}, "must be relocatable": forCXX(cxx{ExtensibleWholeProgram: true}),
	} {
		_, err := offline(t, with(twoFiles(), o)).Build("")
		failsWith(t, err, want)
	}
}

func TestCompiledPartsLinkLater(t *testing.T) {
	caller := cuda.Program{Source: callerCXX}
	for name, c := range map[string]struct {
		options cuda.Options
		rest    cuda.Program
	}{
		"cubins":          {rest: cuda.Program{Source: sameCXX}},
		"joined parts":    {rest: inline("same.ll", sameIR, "inner.ll", innerIR, "last.ptx", lastPTX)},
		"several for LTO": {forCXX(cxx{LTO: true}), inline("same.cu", sameCXX, "last.ptx", lastPTX)},
		"PTX":             {cuda.Options{Target: "compute_80"}, cuda.Program{Source: sameCXX}},
		"LTO-IR":          {forCXX(cxx{LTO: true}), cuda.Program{Source: sameCXX}},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := compiled(t, with(caller, c.options)), compiled(t, with(c.rest, c.options))
			hasKernels(t, second)
			if hasKernels(t, first, "add"); first.Kernels[0].Registers.Known {
				t.Error("the registers are known before linking")
			}
			whole := built(t, binaries(first.Binary, second.Binary))
			if hasKernels(t, whole, "add"); len(whole.Kernels[0].Params) != 2 || whole.Kernels[0].Registers.Value == 0 {
				t.Errorf("got %+v", whole.Kernels[0])
			}
		})
	}
}

func TestSeparateCompilationGivesTheSameCode(t *testing.T) {
	first := asPTX(t, after("__constant__ int one = 1;\n__global__ void other(int* x) { *x = one; }", cuda.Program{Source: sharedCXX}), cxx{})
	second := asPTX(t, after("__constant__ int two = 2; extern __shared__ unsigned words[];", body("*x = words[two];")), cxx{})
	both := inline("first.ptx", first.PTX, "second.ptx", second.PTX)
	want := sections(t, built(t, both), ".text.")
	for name, p := range map[string]cuda.Program{
		"apart": binaries(compiled(t, first).Binary, compiled(t, second).Binary), "together": binaries(compiled(t, both).Binary),
	} {
		if output := built(t, p); sections(t, output, ".text.") != want {
			t.Errorf("compiled %s, the code differs", name)
		}
	}
	hasKernels(t, compiled(t, both), "k", "other", "reverse")
	contains(t, "the log", compiled(t, with(first, forPTX(assembler{Verbose: true}))).Log, "only when it is linked")
	needsToolkit(t, 13, 0) // earlier linkers cannot assemble a part alone
	_, err := offline(t, cuda.Program{PTX: ptxHeader + "bogus"}).Compile("")
	failsWith(t, err, "bogus")
}

func TestABuiltProgramBuildsToItself(t *testing.T) {
	for _, target := range []string{"sm_75", "sm_90a", "sm_100", "sm_120", "compute_90"} {
		o := cuda.Options{Target: target}
		first := built(t, with(stored("add.cu"), o))
		if again := built(t, with(binaries(first.Binary), o)); !bytes.Equal(again.Binary, first.Binary) {
			t.Errorf("for %s the binary changes", target)
		}
	}
}

func TestPrebuiltBinaries(t *testing.T) {
	for _, c := range []struct {
		file, target string
		// typed says that PTX came with it, which tells integers from floats.
		typed bool
	}{
		{"zstd.fatbin", "sm_90", true}, {"zstd.fatbin", "sm_80", true}, {"lz4.fatbin", "sm_90a", true}, {"lz4.fatbin", "compute_100", true},
		{"sm80.fatbin", "sm_86", false}, {"lto.fatbin", "sm_90", false}, {"cuda12.cubin", "sm_90", false},
	} {
		t.Run(c.file+" for "+c.target, func(t *testing.T) {
			if c.file == "lto.fatbin" {
				needsToolkit(t, 13, 0)
			}
			output := built(t, with(stored(c.file), cuda.Options{Target: c.target}))
			hasKernels(t, output, "add")
			if p := output.Kernels[0].Params; len(p) != 2 || p[0].Size.Value != 4 || p[0].Type.Known != c.typed || p[1].Kind.Known {
				t.Errorf("the parameters are %+v", p)
			}
		})
	}
	refused(t, stored("sm80.fatbin"), "no code for sm_90: it has sm_80")
	refused(t, with(stored("cuda12.cubin"), cuda.Options{Target: "sm_100"}), "built for sm_90, and does not run on sm_100")

	joined := stored("zstd.fatbin") // its cubin is linked, so its PTX must serve
	joined.Source = body("").Source
	hasKernels(t, built(t, joined), "add", "k")
}

// The checks of a cubin's structure must pass all that the compilers make.
func TestElaborateCubinsAreSound(t *testing.T) {
	const text = `
struct Shape { __device__ virtual float area() { return 1; } };
__device__ float twice(float f) { return 2 * f; }
__device__ float (*function)(float) = twice;
__device__ float large[1 << 20];
__managed__ int counter;
__constant__ float* where = large;
__global__ void k(cudaTextureObject_t texture, Shape* shape, float* x) {
  extern __shared__ float dynamic[];
  __shared__ __align__(1024) float fixed[64];
  dynamic[counter] = fixed[counter] = tex2D<float>(texture, 0, 0) + function(*where) + shape->area();
  printf("%p", malloc(1));
  *x = dynamic[1] + fixed[1];
  *shape = Shape();
}`
	for _, target := range []string{"sm_75", "sm_120"} {
		for _, o := range []cxx{{}, {Relocatable: true, Debug: true}} {
			hasKernels(t, built(t, cuda.Program{Source: text, Options: cuda.Options{Target: target, CXX: o}}), "k")
		}
	}
}
