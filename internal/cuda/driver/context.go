package driver

import (
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

// Context is one reference to a device's primary context, which the whole process shares.
type Context struct{ handle, device uintptr }

// Retain takes a reference to the primary context, and leaves its flags as they are.
func (d *Device) Retain() (Context, error) {
	defer clib.GuardSignals()()
	c := Context{device: d.handle}
	err := check("cuDevicePrimaryCtxRetain", cuDevicePrimaryCtxRetain.Call(uintptr(unsafe.Pointer(&c.handle)), d.handle))
	return c, err
}

// Release drops the reference. The last one to go resets the device.
func (c Context) Release() { cuDevicePrimaryCtxRelease.Call(c.device) }

// Push makes the context current on the calling thread, until Pop.
func (c Context) Push() error { return check("cuCtxPushCurrent", cuCtxPushCurrent.Call(c.handle)) }

// Pop gives the calling thread back the context that it had before Push, which may be the program's own.
func Pop() {
	var popped uintptr
	cuCtxPopCurrent.Call(uintptr(unsafe.Pointer(&popped)))
}
