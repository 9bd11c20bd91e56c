package ordinary

import (
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// The kernels are written once, with these words in capitals. They are replaced in
// the text, so that each back end compiles what a programmer would have written for it.
var (
	inCUDA = strings.NewReplacer(
		"KERNEL", "__global__ void", "GLOBAL ", "", "SHARED", "__shared__", "BARRIER", "__syncthreads()",
		"ID_X", "blockIdx.x * blockDim.x + threadIdx.x",
		"ID_Y", "blockIdx.y * blockDim.y + threadIdx.y",
		"ID_Z", "blockIdx.z * blockDim.z + threadIdx.z",
	)
	inOpenCL = strings.NewReplacer(
		"KERNEL", "kernel void", "GLOBAL", "global", "SHARED", "local", "BARRIER", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
		"ID_X", "get_global_id(0)", "ID_Y", "get_global_id(1)", "ID_Z", "get_global_id(2)",
	)
)

// kernel defines a codelet for CUDA and OpenCL. The hook may be nil.
func kernel[A any](name, source string, hook func(A, *codelet.Launch)) *codelet.Codelet[A] {
	return codelet.New(name,
		cuda.Kernel[A]{Name: name, Source: inCUDA.Replace(source), Launch: hook},
		opencl.Kernel[A]{Name: name, Source: inOpenCL.Replace(source), Launch: hook},
	)
}
