package compile_test

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/cubin"
)

const paddable = `
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define K extern "C" __global__ void
__constant__ float gain = 2, unused[4];
__device__ int counter;
__device__ __noinline__ unsigned index() { return I; }
__device__ __noinline__ unsigned stride() { return gridDim.x * blockDim.x; }
__device__ __noinline__ void meet() { __syncthreads(); }
K plain(float *y) { y[I] += gain; }
K none() {}
K maths(float *y) { y[I] = sinf(y[I]) / y[0]; if (y[I] > 2) printf("%d", I); }
K strides(float *y, int n) { for (int i = I; i < n; i += gridDim.x * blockDim.x) y[i]++; }
K calls(float *y) { y[index()]++; }
K __launch_bounds__(64) bounded(float *y) { atomicAdd(y, 1); }
K narrow(float *y) { y[(unsigned short)blockIdx.y]++; }
K tile(float *y) { __shared__ float t[64]; t[threadIdx.x] = y[I]; y[I] = t[(int)y[0]]; }
K dynamic(float *y) { extern __shared__ float d[]; y[I] = d[0]; }
K barrier(float *y) { y[I]++; meet(); }
K shuffle(float *y) { y[I] = __shfl_down_sync(~0u, y[I], 1); }
K lane(unsigned *y) { asm("mov.u32 %0, %%laneid;" : "=r"(y[I])); }
K counts() { atomicAdd(&counter, 1); }
K farStride(float *y) { y[I] = stride(); }
`

func TestWhichKernelsArePadded(t *testing.T) {
	a := build(t, cxx, paddable, hopper)
	s, err := newSource(cxx, paddable)
	if err != nil {
		t.Fatal(err)
	}
	for name, anyGrid := range map[string]bool{"plain": true, "none": true, "maths": true, "strides": true, "calls": true, "bounded": true, "narrow": false} {
		if padded := wantPadded(t, s, a, name); padded.AnyGrid != anyGrid {
			t.Errorf("%s: AnyGrid is %v", name, padded.AnyGrid)
		}
	}
	for name, want := range map[string]string{
		"tile": "shared memory", "dynamic": "shared memory", "barrier": "bar.sync", "shuffle": "shfl", "lane": "%laneid",
		"counts": "__device__ variable", "farStride": "gridDim",
	} {
		if _, err := s.Pad(a, name, hopper); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want one with %q", name, err, want)
		}
	}
	if _, err := s.Pad(&compile.Artefact{Cubin: a.Cubin}, "plain", hopper); err == nil {
		t.Error("a cubin was padded")
	}
}

func TestEachLanguageIsPadded(t *testing.T) {
	for _, c := range []struct{ language, text string }{
		{nvvmIR, samples[nvvmIR].good},
		{ptx, samples[ptx].good},
		{ptx, ptxFor("7.0", "sm_75", "// .entry no() {\n.visible .entry k /* é */ { ret; }")},
	} {
		a := build(t, c.language, c.text, hopper)
		s, err := newSource(c.language, c.text)
		if err != nil {
			t.Fatal(err)
		}
		wantPadded(t, s, a, "k")
	}
}

func wantPadded(t *testing.T, s *compile.Source, a *compile.Artefact, symbol string) compile.Padded {
	t.Helper()
	padded, err := s.Pad(a, symbol, hopper)
	if err != nil {
		t.Fatalf("%s: %v", symbol, err)
	}
	module, err := cubin.Parse(padded.Cubin)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range module.Kernels {
		if k.Symbol == symbol && len(k.Sizes) == len(kernel(t, a, symbol).Sizes)+3 {
			return padded
		}
	}
	t.Fatalf("%s does not take the range: the kernels are %+v", symbol, module.Kernels)
	return padded
}
