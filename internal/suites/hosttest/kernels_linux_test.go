package hosttest

import (
	"context"

	"github.com/starling-go/starling/data"
)

// addArgs is the signature of one kernel in every language, which adds N to each element.
type addArgs struct {
	N uint32
	X data.InOut[uint32]
}

func addInGo(_ context.Context, a addArgs) error {
	for i := range a.X.Slice() {
		a.X.Slice()[i] += a.N
	}
	return nil
}

const addInOpenCL = `kernel void add(uint n, global uint *x) { x[get_global_id(0)] += n; }`

const addInCXX = `__global__ void add(unsigned n, unsigned *x) { x[blockIdx.x * blockDim.x + threadIdx.x] += n; }`

const addInNVVM = `
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"

define void @add(i32 %n, i32* %x) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %width
  %i = add i32 %first, %thread
  %at = getelementptr i32, i32* %x, i32 %i
  %old = load i32, i32* %at
  %new = add i32 %old, %n
  store i32 %new, i32* %at
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

!nvvm.annotations = !{!0}
!0 = !{void (i32, i32*)* @add, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
`

const addInPTX = `
.version 7.0
.target sm_75
.address_size 64

.visible .entry add(.param .u32 n, .param .u64 x)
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
