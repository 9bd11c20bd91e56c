package blas

import (
	"sync"

	"github.com/ebitengine/purego"

	"github.com/starling-go/starling/internal/support/clib"
)

// From cblas.h.
const (
	cblasRowMajor = 101
	cblasNoTrans  = 111
	cblasTrans    = 112
	cblasUpper    = 121
	cblasNonUnit  = 131
	cblasLeft     = 141
)

// openBLAS is nil if the library is not installed. It is set to one thread, for the whole process, since the runtime has a worker on every core.
var openBLAS = sync.OnceValue(func() *clib.Library {
	library, err := clib.Open("libopenblas.so.0", "libopenblas.so", "libopenblas.dylib")
	var setThreads clib.Func
	if err != nil || library.Bind(map[string]*clib.Func{"openblas_set_num_threads": &setThreads}) != nil {
		return nil
	}
	setThreads.Call(1)
	return library
})

// hostRoutines are OpenBLAS's functions for one precision. Each matrix is followed by its distance from row to row.
type hostRoutines[T Float] struct {
	gemm func(order, transA, transB, m, n, k int32, alpha T, a *T, strideA int32, b *T, strideB int32, beta T, c *T, strideC int32)
	gemv func(order, trans, m, k int32, alpha T, a *T, strideA int32, x *T, stepX int32, beta T, y *T, stepY int32)
	trsm func(order, side, triangle, trans, diagonal, m, n int32, alpha T, a *T, strideA int32, b *T, strideB int32)
	syrk func(order, triangle, trans, n, k int32, alpha T, a *T, strideA int32, beta T, c *T, strideC int32)
	// potrf is nil if the library was built without LAPACK.
	potrf func(triangle string, n *int32, a *T, strideA, info *int32, triangleLength uintptr)
}

// bindOpenBLAS returns nil if the library is not installed.
func bindOpenBLAS[T Float]() *hostRoutines[T] {
	letter := forType[T]("s", "d")
	prefix := "cblas_" + letter
	var gemm, gemv, trsm, syrk clib.Func
	wanted := map[string]*clib.Func{prefix + "gemm": &gemm, prefix + "gemv": &gemv, prefix + "trsm": &trsm, prefix + "syrk": &syrk}
	if openBLAS() == nil || openBLAS().Bind(wanted) != nil {
		return nil
	}
	host := new(hostRoutines[T])
	purego.RegisterFunc(&host.gemm, uintptr(gemm))
	purego.RegisterFunc(&host.gemv, uintptr(gemv))
	purego.RegisterFunc(&host.trsm, uintptr(trsm))
	purego.RegisterFunc(&host.syrk, uintptr(syrk))
	if potrf := openBLAS().Lookup(letter + "potrf_"); potrf != 0 {
		purego.RegisterFunc(&host.potrf, uintptr(potrf))
	}
	return host
}
