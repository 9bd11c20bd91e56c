package cuda

import (
	"errors"
	"reflect"
	"testing"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/suites/testenv"
)

// In each language, the kernel add adds n to every element of x.
var programs = map[string]Program{"C++": {Source: cxxProgram}, "NVVM": {NVVM: nvvmProgram}, "PTX": {PTX: ptxProgram}}

const cxxProgram = `
__global__ void add(unsigned n, unsigned* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += n; }

extern "C" __global__ void __launch_bounds__(96) locate(unsigned* x) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned j = blockIdx.y * blockDim.y + threadIdx.y;
  unsigned k = blockIdx.z * blockDim.z + threadIdx.z;
  x[(k * gridDim.y * blockDim.y + j) * gridDim.x * blockDim.x + i] = i | j << 10 | k << 20;
}

struct Mixed { char c; double d; short s[3]; };
static __global__ void sum(char c, Mixed m, float f, long long l, unsigned* x) { *x = c + m.c + m.d + m.s[2] + f + l; }

// Sets *x once the device's clock has advanced.
extern "C" __global__ void slow(unsigned nanoseconds, unsigned* x) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < nanoseconds);
  *x = 100;
}
`

const nvvmProgram = `
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @__nv_abs(i32)

define void @add(i32 %n, i32* %x) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %width
  %i = add i32 %first, %thread
  %at = getelementptr i32, i32* %x, i32 %i
  %old = load i32, i32* %at
  %step = call i32 @__nv_abs(i32 %n)
  %new = add i32 %old, %step
  store i32 %new, i32* %at
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (i32, i32*)* @add, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
`

const ptxProgram = `
.version 7.0
.target sm_52
.address_size 64

.visible .entry add(.param .u32 n, .param .u64 x) .reqntid 40
{
  .reg .u32 %block, %width, %i, %step, %value;
  .reg .u64 %at;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %i, %tid.x;
  mad.lo.u32 %i, %block, %width, %i;
  ld.param.u64 %at, [x];
  mad.wide.u32 %at, %i, 4, %at;
  ld.param.u32 %step, [n];
  ld.u32 %value, [%at];
  add.u32 %value, %value, %step;
  st.u32 [%at], %value;
  ret;
}
`

func newSource(t *testing.T, p Program) *compile.Source {
	t.Helper()
	source, err := p.read()
	must(t, err)
	return source
}

// must skips the test if the error is that a compiler is missing.
func must(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, toolkit.ErrMissing) {
		testenv.CUDACompilers.Missing(t, err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// This keeps the GPU tests' programs sound on machines that cannot run them.
func TestProgramsBuild(t *testing.T) {
	for language, source := range programs {
		t.Run(language, func(t *testing.T) {
			a, err := newSource(t, source).Build(90, compile.ToRun)
			must(t, err)
			k, err := a.Kernel("add")
			must(t, err)
			element := reflect.TypeFor[uint32]()
			_, err = abi.Check("add", k.Params, []abi.Argument{{Type: element}, {Type: element, Kind: abi.Pointer}}, false)
			must(t, err)
			if source.PTX == "" && k.Params[1].Type.Size != wordSize {
				t.Errorf("the buffer's element is not known: %v\n%s", k.Params[1], a.Log)
			}
		})
	}
}
