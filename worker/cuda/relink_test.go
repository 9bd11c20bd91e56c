package cuda_test

import (
	goruntime "runtime"
	"sync"
	"testing"

	"github.com/starling-go/starling/worker/cuda"
)

// The versions of nvJitLink differ here, so run this with CUDA_HOME set to each of 12.4, 12.6, 12.9 and 13.
func TestALinkFailsAndTheNextWorks(t *testing.T) {
	const k = ptxHeader + ".visible .entry k() { ret; }\n"
	beside := func(more, source string) cuda.Program { return inline("a.ptx", k+more, "b.cu", source) }
	good := offline(t, beside("", "__global__ void j() {}"))
	goruntime.LockOSThread() // so that the good links are on another thread
	defer goruntime.UnlockOSThread()
	for want, bad := range map[string]cuda.Program{
		"k":      beside("", `extern "C" __global__ void k() {}`),
		"twice":  beside(".visible .global .b32 twice;", "__device__ int twice; __global__ void j(int* x) { *x = twice; }"),
		"sized":  beside(".visible .global .b32 sized[4];", "extern __device__ int sized; __global__ void j(int* x) { *x = sized; }"),
		"typed":  beside(".visible .func typed(.param .b64 a) { ret; }", `extern "C" __device__ int typed(); __global__ void j(int* x) { *x = typed(); }`),
		"define": beside("", "__device__ int f(); __global__ void j(int* x) { *x = f(); }"), // undefined, or no part defines
		"bogus":  beside("bogus", "__global__ void j() {}"),
	} {
		for _, lto := range []bool{false, true} {
			refused(t, with(bad, forCXX(cxx{LTO: lto})), want)
			var next sync.WaitGroup
			next.Go(func() {
				if _, err := good.Build(""); err != nil {
					t.Errorf("after the link with %q: %v", want, err)
				}
			})
			next.Wait()
		}
	}
}

// Before version 13 of the linker, Starling reads from PTX what it compares with the other parts.
func TestPartsThatAgreeLink(t *testing.T) {
	const types = "struct S { double d; char c; };\n"
	const rich = "__device__ S rich(char c, short s, int i, long l, float f, double d, S v, float4 q, int* p)"
	callee := compiled(t, with(cuda.Program{Source: types + "__device__ S shared[3] = {{1, 2}}; __constant__ float2 pair; __managed__ int count;\n" +
		rich + " { v.d += c + s + i + l + f + d + q.w + *p; return v; }"}, cuda.Options{Target: "compute_75"}))
	caller := types + "extern __device__ S shared[3]; extern __constant__ float2 pair; extern __managed__ int count;\n" +
		rich + ";\n__global__ void k(S* x) { *x = rich(1, 2, count, 4, pair.y, 6, shared[2], {}, nullptr); }"
	for _, lto := range []bool{false, true} {
		hasKernels(t, built(t, with(inline("callee.ptx", callee.PTX, "caller.cu", caller), forCXX(cxx{LTO: lto}))), "k")
	}
}
