package driver

import (
	"unsafe" // the driver takes property lists and returns statuses through pointers

	"github.com/starling-go/starling/internal/support/clib"
)

const (
	contextPlatform = 0x1084

	memReadWrite    = 1 << 0
	memAllocHostPtr = 1 << 4

	bufferCreateTypeRegion = 0x1220
)

// Context is a context of one device.
type Context struct {
	object
	device uintptr
}

// NewContext returns a context that shares nothing with the device's others.
func (d *Device) NewContext() (Context, error) {
	defer clib.GuardSignals()()
	properties := [...]uintptr{contextPlatform, d.platform, 0}
	var s status
	id := d.call(api.createContext, uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&d.id)), 0, 0, uintptr(unsafe.Pointer(&s)))
	return Context{d.sibling(id), d.id}, s.allocationErr("clCreateContext")
}

// Release frees the context once all that it made is released.
func (c Context) Release() { c.release(api.releaseContext) }

// Buffer is a cl_mem. Zero is a null pointer.
type Buffer uintptr

// NewBuffer returns a buffer, which the driver may give memory only at its first use.
func (c Context) NewBuffer(bytes int) (Buffer, error) { return c.newBuffer(memReadWrite, bytes) }

// NewHostBuffer returns a buffer in host memory, which GPU drivers page-lock.
func (c Context) NewHostBuffer(bytes int) (Buffer, error) {
	return c.newBuffer(memReadWrite|memAllocHostPtr, bytes)
}

func (c Context) newBuffer(flags uintptr, bytes int) (Buffer, error) {
	var s status
	id := c.call(api.createBuffer, c.id, flags, uintptr(bytes), 0, uintptr(unsafe.Pointer(&s)))
	return Buffer(id), s.allocationErr("clCreateBuffer")
}

// NewSubBuffer returns some bytes of a buffer, from a multiple of the device's SubBufferAlignment.
func (c Context) NewSubBuffer(of Buffer, offset, bytes int) (Buffer, error) {
	var s status
	region := [...]int{offset, bytes}
	id := c.call(api.createSubBuffer, uintptr(of), 0, bufferCreateTypeRegion, uintptr(unsafe.Pointer(&region)), uintptr(unsafe.Pointer(&s)))
	return Buffer(id), s.allocationErr("clCreateSubBuffer")
}

// ReleaseBuffer frees b once the commands that use it have ended.
func (c Context) ReleaseBuffer(b Buffer) { c.sibling(uintptr(b)).release(api.releaseMemObject) }
