package driver

import (
	"runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

const streamNonBlocking = 0x1

// Stream is a queue of commands, for one goroutine at a time. Enqueueing allocates nothing.
type Stream struct {
	handle uintptr
	args   [11]uintptr // reused, because a fresh argument list would go on the heap
	box    boxCopy
	config launchConfig
}

// NewStream returns a stream that does not synchronise with the default stream.
func NewStream() (*Stream, error) {
	s := new(Stream)
	if err := check("cuStreamCreate", cuStreamCreate.Call(uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking)); err != nil {
		return nil, err
	}
	return s, nil
}

// Handle returns the CUstream.
func (s *Stream) Handle() uintptr { return s.handle }

// Handles returns the CUcontext and the CUdevice, in which its streams run.
func (c Context) Handles() (context, device uintptr) { return c.handle, c.device }

// Destroy returns at once. Queued commands still run.
func (s *Stream) Destroy() { cuStreamDestroy.Call(s.handle) }

func (s *Stream) call(f clib.Func, args ...uintptr) uintptr {
	return f.Call(s.args[:copy(s.args[:], args)]...)
}

// Upload copies from memory that AllocHost returned.
func (s *Stream) Upload(dst uintptr, src []byte) error {
	return check("cuMemcpyHtoDAsync", s.call(cuMemcpyHtoDAsync, dst, HostAddress(src), uintptr(len(src)), s.handle))
}

// Download copies to memory that AllocHost returned.
func (s *Stream) Download(dst []byte, src uintptr) error {
	return check("cuMemcpyDtoHAsync", s.call(cuMemcpyDtoHAsync, HostAddress(dst), src, uintptr(len(dst)), s.handle))
}

// Fill writes a word some number of times.
func (s *Stream) Fill(dst uintptr, word uint32, count int) error {
	return check("cuMemsetD32Async", s.call(cuMemsetD32Async, dst, uintptr(word), uintptr(count), s.handle))
}

// Launch enqueues f. Params points to each argument, and is read before Launch
// returns. It must be on the heap: a stack could move after its address is taken.
func (s *Stream) Launch(f Function, grid, block [3]int, sharedBytes int, params []*byte) error {
	const extra = 0
	result := s.call(cuLaunchKernel, f.handle,
		uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]),
		uintptr(block[0]), uintptr(block[1]), uintptr(block[2]),
		uintptr(sharedBytes), s.handle, uintptr(unsafe.Pointer(unsafe.SliceData(params))), extra)
	runtime.KeepAlive(params)
	return check("cuLaunchKernel", result)
}

// Record makes e stand for the end of the commands so far.
func (s *Stream) Record(e *Event) error {
	return lost("cuEventRecord", s.call(cuEventRecord, e.handle[0], s.handle))
}

// Finish waits for the commands so far.
func (s *Stream) Finish() error {
	return lost("cuStreamSynchronize", s.call(cuStreamSynchronize, s.handle))
}

// Await holds later commands back until what e stands for now has happened.
// Recording e again does not change that.
func (s *Stream) Await(e *Event) error {
	return check("cuStreamWaitEvent", s.call(cuStreamWaitEvent, s.handle, e.handle[0], 0))
}
