package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi"
)

func TestCXXStoresAreTracedToTheirParameter(t *testing.T) {
	const helpers = `
__device__ __noinline__ int get(int* p, int i) { return p[i]; }
__device__ __noinline__ void put(int* p, int i) { p[i] = i; }
__device__ __noinline__ void putElsewhere(int* p, int i) { p[i] = -i; }
__device__ __noinline__ int* past(int* p, int i) { return p + i; }
__device__ __noinline__ void other(int* p, int i) { p[i] = 3; }
__device__ void (*chosen[2])(int*, int) = {other, putElsewhere};
`
	cases := []struct {
		qualifier, body string
		want            abi.Writing
	}{
		{"", "out[i] = in[i];", abi.NeverWritten},
		{"", "out[in[i]] = __ldg(in + n);", abi.NeverWritten},
		{"", "for (int* p = in; p < in + n; p++) *out++ = *p;", abi.NeverWritten},
		{"", "put(out, get(in, i));", abi.NeverWritten},
		{"", "__shared__ int4 s[32]; s[i] = ((int4*)in)[i]; __syncthreads(); atomicAdd(out, s[n].x);", abi.NeverWritten},
		{"", `printf("%d", in[i]);`, abi.NeverWritten},
		{"const", "const int* all[3] = {in, in + 5, out}; out[all[n][i]] = 1;", abi.NeverWritten},
		{"", "if (n == 1000) in[i] = 1;", abi.MayBeWritten},
		{"", "out[i] = atomicAdd(in, 1);", abi.MayBeWritten},
		{"", "atomicMax(in + i, n);", abi.MayBeWritten},
		{"", "(n ? in : out)[i] = 1;", abi.MayBeWritten},
		{"", "put(in, i);", abi.MayBeWritten},
		{"", "*past(in, i) = 1;", abi.MayBeWritten},
		{"", "chosen[n](in, i);", abi.MayBeWritten},
		{"", "*(int*)((size_t)in >> 4 << 4) = 1;", abi.MayBeWritten},
		{"", "__shared__ int* s[32]; s[i] = in; __syncthreads(); *s[n] = 1;", abi.MayBeWritten},
		{"", `asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; @p st.global.u32 [%0], %1; }" :: "l"(in), "r"(n));`, abi.MayBeWritten},
		{"const", "const_cast<int*>(in)[i] = 1;", abi.MayBeWritten},
	}
	var text strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&text, "__global__ void k%d(%s int* in, int* out, int n) { int i = threadIdx.x; %s }\n", i, c.qualifier, c.body)
	}
	for _, arch := range known(t, hopper, blackwell) {
		a := build(t, cxx, helpers+text.String(), arch)
		for i, c := range cases {
			if got := kernel(t, a, fmt.Sprint("k", i)).Params[0].Writing; got != c.want {
				t.Errorf("architecture %d: %s gives %d, want %d", arch, c.body, got, c.want)
			}
		}
	}
}
