package driver

import (
	"sync"
	"unsafe" // C takes addresses, and every call passes them as words

	"github.com/starling-go/starling/internal/support/clib"
)

// object is a driver's handle, and the way to call that driver.
type object struct {
	id uintptr
	// serial is held during each call into a driver that is not thread-safe. It is nil for the others.
	serial *sync.Mutex
}

// sibling returns another object of the same driver.
func (o object) sibling(id uintptr) object { return object{id, o.serial} }

// call keeps alive the pointers that are converted in its argument list, at the price of allocating.
//
//go:uintptrescapes
func (o object) call(f clib.Func, args ...uintptr) uintptr {
	if o.serial != nil {
		o.serial.Lock()
		defer o.serial.Unlock()
	}
	return f.Call(args...)
}

// frame is the memory of a call that must not allocate. It lives on the heap,
// which does not move, so the addresses of its fields may be passed as words.
type frame struct {
	args                  [14]uintptr
	origins               [2][3]int
	offset, global, local [3]int
	handle                uintptr
	word                  uint32
	nanoseconds           uint64
	execution             status
	// value keeps the bytes of a kernel argument alive and off the stack.
	value *byte
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func newFrame() *frame { return frames.Get().(*frame) }

func (f *frame) release() {
	f.value = nil
	frames.Put(f)
}

func (f *frame) call(o object, fn clib.Func, args ...uintptr) status {
	return status(o.call(fn, f.args[:copy(f.args[:], args)]...))
}

// address turns a pointer into a word. Its memory must neither move nor die during the call: a frame's, or the driver's own.
func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// callByValue is call without the allocation, for arguments that hold no Go pointer.
func (o object) callByValue(fn clib.Func, args ...uintptr) status {
	f := newFrame()
	defer f.release()
	return f.call(o, fn, args...)
}

// release drops a reference. It fails only on a lost device, where nothing is left to do.
func (o object) release(fn clib.Func) { o.callByValue(fn, o.id) }
