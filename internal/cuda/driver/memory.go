package driver

import (
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

// portable makes allocated or registered memory page-locked for every context.
const portable = 0x1

// Alloc returns the address of new device memory.
func Alloc(bytes int) (uintptr, error) {
	var address uint64
	err := check("cuMemAlloc", cuMemAlloc.Call(uintptr(unsafe.Pointer(&address)), uintptr(bytes)))
	return uintptr(address), err
}

// Free may wait for all the work in the context. Like every release, it fails
// only once the context is lost, and the memory with it.
func Free(address uintptr) { cuMemFree.Call(address) }

// Available returns the bytes of device memory that no process holds.
func Available() (int64, error) {
	var free, total int64
	err := check("cuMemGetInfo", cuMemGetInfo.Call(uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total))))
	return free, err
}

// AllocHost returns page-locked host memory, outside Go's heap.
func AllocHost(bytes int) ([]byte, error) {
	var address uintptr
	if err := check("cuMemHostAlloc", cuMemHostAlloc.Call(uintptr(unsafe.Pointer(&address)), uintptr(bytes), portable)); err != nil {
		return nil, err
	}
	return unsafe.Slice(clib.Pointer[byte](address), bytes), nil
}

// FreeHost frees what AllocHost returned.
func FreeHost(memory []byte) { cuMemFreeHost.Call(HostAddress(memory)) }

// Register page-locks whole pages that the caller has pinned. A process may register a page only once.
func Register(memory []byte) error {
	return check("cuMemHostRegister", cuMemHostRegister.Call(HostAddress(memory), uintptr(len(memory)), portable))
}

// Unregister undoes Register, in the same context.
func Unregister(memory []byte) { cuMemHostUnregister.Call(HostAddress(memory)) }

// HostAddress returns the address of page-locked memory, which Go neither moves nor frees.
func HostAddress(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }
