package driver

import (
	"unsafe" // copies and mappings deal in raw host addresses

	"github.com/starling-go/starling/internal/support/clib"
)

const (
	queueProfilingEnable = 1 << 1

	mapRead  = 1 << 0
	mapWrite = 1 << 1

	nonBlocking = 0
	blocking    = 1
)

// Queue is an in-order command queue.
type Queue struct{ object }

// NewQueue returns a queue on the context's device. Only a profiled one's events can be timed.
func (c Context) NewQueue(profiled bool) (Queue, error) {
	var (
		s          status
		properties uintptr
	)
	if profiled {
		properties = queueProfilingEnable
	}
	id := c.call(api.createCommandQueue, c.id, c.device, properties, uintptr(unsafe.Pointer(&s)))
	return Queue{c.sibling(id)}, s.allocationErr("clCreateCommandQueue")
}

// Handles returns the cl_command_queue, and the cl_context and cl_device_id of the context that made it.
func (q Queue) Handles(c Context) (queue, context, device uintptr) { return q.id, c.id, c.device }

// Release frees the queue once its commands have ended.
func (q Queue) Release() { q.release(api.releaseCommandQueue) }

// Flush starts the commands so far.
func (q Queue) Flush() error { return q.callByValue(api.flush, q.id).commandErr("clFlush") }

// Finish waits for the commands so far.
func (q Queue) Finish() error { return q.callByValue(api.finish, q.id).commandErr("clFinish") }

// Write enqueues a copy from src, which must not be Go's memory: the driver reads it later.
func (q Queue) Write(dst Buffer, offset int, src []byte) error {
	return q.enqueueCopy(api.enqueueWriteBuffer, dst, offset, src).commandErr("clEnqueueWriteBuffer")
}

// Read enqueues a copy to dst, which must not be Go's memory: the driver writes it later.
func (q Queue) Read(dst []byte, src Buffer, offset int) error {
	return q.enqueueCopy(api.enqueueReadBuffer, src, offset, dst).commandErr("clEnqueueReadBuffer")
}

func (q Queue) enqueueCopy(fn clib.Func, b Buffer, offset int, host []byte) status {
	return q.callByValue(fn, q.id, uintptr(b), nonBlocking, uintptr(offset), uintptr(len(host)), address(&host[0]), 0, 0, 0)
}

// Fill enqueues the writing of a word over some bytes of dst. Unless those are whole words, its four bytes must be equal.
func (q Queue) Fill(dst Buffer, offset, bytes int, word uint32) error {
	if (offset|bytes)%4 == 0 { // some drivers write one pattern at a time
		return q.fill(dst, offset, bytes, word, 4)
	}
	return q.fill(dst, offset, bytes, word, 1)
}

// fill repeats the first width bytes of a word. The width divides offset and bytes.
func (q Queue) fill(dst Buffer, offset, bytes int, word uint32, width uintptr) error {
	f := newFrame()
	defer f.release()
	f.word = word
	s := f.call(q.object, api.enqueueFillBuffer, q.id, uintptr(dst), address(&f.word), width, uintptr(offset), uintptr(bytes), 0, 0, 0)
	return s.commandErr("clEnqueueFillBuffer")
}

// TickBytes is the size of the buffer that Tick needs.
const TickBytes = 4

// Tick enqueues the least work that a device times, a fill of one word, and returns its event.
func (q Queue) Tick(b Buffer) (Event, error) {
	f := newFrame()
	defer f.release()
	s := f.call(q.object, api.enqueueFillBuffer, q.id, uintptr(b), address(&f.word), TickBytes, 0, TickBytes, 0, 0, address(&f.handle))
	return Event{q.sibling(f.handle)}, s.commandErr("clEnqueueFillBuffer")
}

// ReadNow copies the start of src to dst, which may be Go's memory, and waits.
func (q Queue) ReadNow(dst []byte, src Buffer) error {
	s := status(q.call(api.enqueueReadBuffer, q.id, uintptr(src), blocking, 0, uintptr(len(dst)), uintptr(unsafe.Pointer(&dst[0])), 0, 0, 0))
	return s.commandErr("clEnqueueReadBuffer")
}

// Commit makes the driver give a new buffer its memory, by writing a byte to it.
func (q Queue) Commit(b Buffer) error {
	var zero byte
	s := status(q.call(api.enqueueWriteBuffer, q.id, uintptr(b), blocking, 0, 1, uintptr(unsafe.Pointer(&zero)), 0, 0, 0))
	if err := s.allocationErr("clEnqueueWriteBuffer"); err != nil {
		return err
	}
	// A blocking write promises only to have read its source, and the byte must not land after another queue's data.
	return q.Finish()
}

// Map waits for the first bytes of b to be readable and writable by the host.
func (q Queue) Map(b Buffer, bytes int) ([]byte, error) {
	var s status
	start := q.call(api.enqueueMapBuffer, q.id, uintptr(b), blocking, mapRead|mapWrite, 0, uintptr(bytes), 0, 0, 0, uintptr(unsafe.Pointer(&s)))
	if err := s.allocationErr("clEnqueueMapBuffer"); err != nil {
		return nil, err
	}
	return unsafe.Slice(clib.Pointer[byte](start), bytes), nil
}

// Unmap undoes Map, and waits.
func (q Queue) Unmap(b Buffer, mapped []byte) error {
	s := q.callByValue(api.enqueueUnmapMemObject, q.id, uintptr(b), address(&mapped[0]), 0, 0, 0)
	if err := s.commandErr("clEnqueueUnmapMemObject"); err != nil {
		return err
	}
	return q.Finish()
}

// Grid is the work-items of a launch. A zero Group lets the driver choose.
type Grid struct {
	Dims                 int
	Offset, Range, Group [3]int
}

// Launch enqueues k with the arguments that it has now. It returns an event only if asked for one.
func (q Queue) Launch(k Kernel, grid Grid, withEvent bool) (Event, error) {
	f := newFrame()
	defer f.release()
	f.offset = grid.Offset
	f.global = grid.Range
	f.local = grid.Group
	f.handle = 0
	var offset, local, event uintptr
	if grid.Offset != [3]int{} {
		offset = address(&f.offset)
	}
	if grid.Group != [3]int{} {
		local = address(&f.local)
	}
	if withEvent {
		event = address(&f.handle)
	}
	s := f.call(q.object, api.enqueueNDRangeKernel, q.id, k.id, uintptr(grid.Dims), offset, address(&f.global), local, 0, 0, event)
	return Event{q.sibling(f.handle)}, s.err("clEnqueueNDRangeKernel")
}

// Marker returns an event for the end of the commands so far.
func (q Queue) Marker() (Event, error) {
	f := newFrame()
	defer f.release()
	s := f.call(q.object, api.enqueueMarker, q.id, 0, 0, address(&f.handle))
	return Event{q.sibling(f.handle)}, s.commandErr("clEnqueueMarkerWithWaitList")
}

// Barrier holds later commands back until e has happened.
func (q Queue) Barrier(e Event) error {
	f := newFrame()
	defer f.release()
	f.handle = e.id
	return f.call(q.object, api.enqueueBarrier, q.id, 1, address(&f.handle), 0).commandErr("clEnqueueBarrierWithWaitList")
}
