package blas

import (
	"fmt"
	"sync"
	"unsafe" // cuBLAS takes its scalars by pointer

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/support/clib"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/worker/cuda"
)

// From cublas_api.h.
const (
	cublasNoTrans = 0
	cublasTrans   = 1
)

var cublas struct{ create, setStream, destroy, sgemm, dgemm, sgemv, dgemv clib.Func }

var loadCUBLAS = sync.OnceValue(func() error {
	return toolkit.CUBLAS.Bind(map[string]*clib.Func{
		"cublasCreate_v2": &cublas.create, "cublasSetStream_v2": &cublas.setStream, "cublasDestroy_v2": &cublas.destroy,
		"cublasSgemm_v2": &cublas.sgemm, "cublasDgemm_v2": &cublas.dgemm, "cublasSgemv_v2": &cublas.sgemv, "cublasDgemv_v2": &cublas.dgemv,
	})
})

func check(function string, status uintptr) error {
	if int32(status) != 0 {
		return fmt.Errorf("cuBLAS's %s failed with status %d", function, int32(status))
	}
	return nil
}

// handles gives each stream its own. A new handle computes in the full precision of its type.
var handles = &cuda.Resource[uintptr]{
	Open: func(c *cuda.Call) (handle uintptr, err error) {
		if err := loadCUBLAS(); err != nil {
			return 0, err
		}
		if err := check("create", cublas.create.Call(uintptr(unsafe.Pointer(&handle)))); err != nil {
			return 0, err
		}
		if err := check("setStream", cublas.setStream.Call(handle, c.Stream())); err != nil {
			cublas.destroy.Call(handle)
			return 0, err
		}
		return handle, nil
	},
	Close: func(handle uintptr) { cublas.destroy.Call(handle) },
}

// OnCUDA returns the product through cuBLAS. With vectors, B and C are vectors with no gaps.
func OnCUDA[T Float](vectors bool) codelet.Impl[kernels.ProductArgs[T]] {
	return cuda.Func[kernels.ProductArgs[T]]{
		Strided: true,
		Prepare: func(c *cuda.Call) error {
			_, err := handles.Get(c)
			return err
		},
		Run: func(c *cuda.Call, a kernels.ProductArgs[T]) error {
			handle, err := handles.Get(c)
			if err != nil {
				return err
			}
			return multiply[T](handle, shapeOf(a, vectors), vectors, c.Mem(a.A), c.Mem(a.B), c.Mem(a.C))
		},
	}
}

// multiply gives cuBLAS, whose matrices are column-major, the transposes that row-major ones are to it.
func multiply[T Float](handle uintptr, s shape, vectors bool, a, b, c uintptr) error {
	gemm, gemv := cublas.dgemm, cublas.dgemv
	if unsafe.Sizeof(T(0)) == 4 {
		gemm, gemv = cublas.sgemm, cublas.sgemv
	}
	one, zero := T(1), T(0)
	if vectors {
		return check("gemv", gemv.Call(handle, cublasTrans, uintptr(s.k), uintptr(s.m),
			uintptr(unsafe.Pointer(&one)), a, uintptr(s.strideA), b, 1, uintptr(unsafe.Pointer(&zero)), c, 1))
	}
	return check("gemm", gemm.Call(handle, cublasNoTrans, cublasNoTrans, uintptr(s.n), uintptr(s.m), uintptr(s.k),
		uintptr(unsafe.Pointer(&one)), b, uintptr(s.strideB), a, uintptr(s.strideA), uintptr(unsafe.Pointer(&zero)), c, uintptr(s.strideC)))
}
