package spec

import (
	"fmt"
	"reflect"
	goruntime "runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
)

// Library is a device implementation that is a Go function, which enqueues the work itself.
type Library struct {
	Run func(call *libcall.Call, args unsafe.Pointer) error
	// Prepare readies the library on a device. It may be nil.
	Prepare func(*libcall.Call) error
	// Trusted says that Run is Starling's own and writes no In, so that its calls need no guard.
	Trusted bool

	key string
}

// Key returns the function's name, which is all that stays the same from one process to the next.
func (l *Library) Key() string { return l.key }

// Trust marks the functions of an implementation that LibraryImpl has just returned as Trusted.
func (i Impl[A]) Trust() {
	for _, k := range *i.kernels {
		k.Library.Trusted = true
	}
}

// LibraryImpl returns an implementation by a function. C is the back end's name for libcall.Call, and as converts to it.
func LibraryImpl[A, C any](
	backend *device.Backend, as func(*libcall.Call) *C, run func(*C, A) error, prepare func(*libcall.Call) error, strided bool,
) Impl[A] {
	if run == nil {
		return Impl[A]{err: fmt.Errorf("its %s.Func has no Run", backend.Name)}
	}
	library := &Library{
		Run:     func(call *libcall.Call, args unsafe.Pointer) error { return run(as(call), *(*A)(args)) },
		Prepare: prepare,
		key:     goruntime.FuncForPC(reflect.ValueOf(run).Pointer()).Name(),
	}
	return Impl[A]{kernels: &[]*Kernel{{Backend: backend, Name: "Func", Source: library, Library: library, Strided: strided}}}
}
