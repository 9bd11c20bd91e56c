// Package guarded runs the functions of a cuda.Func or an opencl.Func that may load a
// library, which may bring a compiler that replaces Go's signal handlers. It is apart
// from libcall, which a program without devices links too, because it needs libc.
//
// C is a back end's name for libcall.Call.
package guarded

import (
	"errors"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/support/clib"
)

// Impl is spec.LibraryImpl. prepare may be nil.
func Impl[A, C any](backend *device.Backend, as func(*libcall.Call) *C, run func(*C, A) error, prepare func(*C) error, strided bool) spec.Impl[A] {
	if prepare == nil {
		return spec.LibraryImpl(backend, as, run, nil, strided)
	}
	return spec.LibraryImpl(backend, as, run, func(c *libcall.Call) error {
		defer clib.GuardSignals()()
		return prepare(as(c))
	}, strided)
}

// Resource is libcall.Resource, where self is c under the back end's name.
func Resource[T, C, K any](c *libcall.Call, self *C, key *K, open func(*C) (T, error), closeValue func(T)) (T, error) {
	if open == nil {
		return *new(T), errors.New("the Resource has no Open")
	}
	return libcall.Resource(c, key, func() (T, error) {
		defer clib.GuardSignals()()
		return open(self)
	}, closeValue)
}
