package blas

import (
	"fmt"
	"strings"
	"sync"
	"unsafe" // a handle comes back through a pointer

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/support/clib"
	"github.com/starling-go/starling/worker/cuda"
)

// routines are the functions for one precision.
type routines struct{ gemm, gemv, trsm, syrk, potrf, potrfSize clib.Func }

var singles, doubles routines

func routinesOf[T Float]() *routines { return forType[T](&singles, &doubles) }

// Getting a handle loads its library. A new handle computes in the full precision of its type.
var (
	blasHandles = handles(toolkit.CUBLAS, "cublas*_v2", map[string]*clib.Func{
		"Sgemm": &singles.gemm, "Sgemv": &singles.gemv, "Strsm": &singles.trsm, "Ssyrk": &singles.syrk,
		"Dgemm": &doubles.gemm, "Dgemv": &doubles.gemv, "Dtrsm": &doubles.trsm, "Dsyrk": &doubles.syrk,
	})
	solverHandles = handles(toolkit.CUSOLVER, "cusolverDn*", map[string]*clib.Func{
		"Spotrf": &singles.potrf, "Spotrf_bufferSize": &singles.potrfSize,
		"Dpotrf": &doubles.potrf, "Dpotrf_bufferSize": &doubles.potrfSize,
	})
)

// handles gives each stream a handle of its own, which both libraries make in the same way. A function's name takes the place of the pattern's star.
func handles(library toolkit.Library, pattern string, funcs map[string]*clib.Func) *cuda.Resource[uintptr] {
	var create, setStream, destroy clib.Func
	funcs["Create"], funcs["SetStream"], funcs["Destroy"] = &create, &setStream, &destroy
	inFull := func(name string) string { return strings.Replace(pattern, "*", name, 1) }
	load := sync.OnceValue(func() error {
		named := map[string]*clib.Func{}
		for name, f := range funcs {
			named[inFull(name)] = f
		}
		return library.Bind(named)
	})
	return &cuda.Resource[uintptr]{
		Open: func(c *cuda.Call) (handle uintptr, err error) {
			if err := load(); err != nil {
				return 0, err
			}
			if err := check(inFull("Create"), create.Call(uintptr(unsafe.Pointer(&handle)))); err != nil {
				return 0, err
			}
			if err := check(inFull("SetStream"), setStream.Call(handle, c.Stream())); err != nil {
				destroy.Call(handle)
				return 0, err
			}
			return handle, nil
		},
		Close: func(handle uintptr) { destroy.Call(handle) },
	}
}

// trusted spares f the guard on a library's first calls, which copies and compares each In. It is for routines that declare their inputs const.
func trusted[A any](f cuda.Func[A]) codelet.Impl[A] {
	definition := f.Definition()
	spec.Impl[A](definition).Trust()
	return definition
}

func check(function string, status uintptr) error {
	if int32(status) != 0 {
		return fmt.Errorf("%s failed with status %d", function, int32(status))
	}
	return nil
}
