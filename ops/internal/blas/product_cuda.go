package blas

import (
	"unsafe" // cuBLAS takes its scalars by pointer

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/worker/cuda"
)

// From cublas_api.h.
const (
	cublasNoTrans = 0
	cublasTrans   = 1
	cublasLower   = 0
	cublasRight   = 1
	cublasNonUnit = 0
)

func productOnCUDA[T Float](vectors bool) codelet.Impl[kernels.ProductArgs[T]] {
	return trusted(cuda.Func[kernels.ProductArgs[T]]{
		Strided: true,
		Prepare: func(c *cuda.Call) error {
			_, err := blasHandles.Get(c)
			return err
		},
		Run: func(c *cuda.Call, a kernels.ProductArgs[T]) error {
			handle, err := blasHandles.Get(c)
			if err != nil {
				return err
			}
			return multiply[T](handle, shapeOf(a, vectors), vectors, c.Mem(a.A), c.Mem(a.B), c.Mem(a.C))
		},
	})
}

// multiply gives cuBLAS, whose matrices are column-major, the transposes that row-major ones are to it.
func multiply[T Float](handle uintptr, s shape, vectors bool, a, b, c uintptr) error {
	one, zero := T(1), T(0)
	if vectors {
		return check("cuBLAS's gemv", routinesOf[T]().gemv.Call(handle, cublasTrans, uintptr(s.k), uintptr(s.m),
			uintptr(unsafe.Pointer(&one)), a, uintptr(s.strideA), b, 1, uintptr(unsafe.Pointer(&zero)), c, 1))
	}
	return check("cuBLAS's gemm", routinesOf[T]().gemm.Call(handle, cublasNoTrans, cublasNoTrans, uintptr(s.n), uintptr(s.m), uintptr(s.k),
		uintptr(unsafe.Pointer(&one)), b, uintptr(s.strideB), a, uintptr(s.strideA), uintptr(unsafe.Pointer(&zero)), c, uintptr(s.strideC)))
}
