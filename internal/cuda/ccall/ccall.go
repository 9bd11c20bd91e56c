// Package ccall holds the calling conventions that CUDA's three compilers share.
package ccall

import (
	"bytes"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

// Enter begins a compilation, which lasts until leave. It keeps the goroutine on
// one thread, because nvJitLink holds a linker's state there between calls and
// crashes on any other, and it guards Go's signal handlers.
func Enter() (leave func()) {
	runtime.LockOSThread()
	restore := clib.GuardSignals()
	return func() {
		restore()
		runtime.UnlockOSThread()
	}
}

// Refusal is a compiler's verdict on a program, as against a failure to run it.
type Refusal struct{ Log string }

func (r *Refusal) Error() string { return r.Log }

// Refuse returns a Refusal that says something even if the log is empty.
func Refuse(log string, status int32) *Refusal {
	if log == "" {
		log = fmt.Sprintf("it returned status %d and no log", status)
	}
	return &Refusal{log}
}

// Strings returns a C array of C strings, which ends with a null pointer.
func Strings(list []string) **byte {
	array := make([]*byte, len(list)+1)
	for i, s := range list {
		array[i] = clib.CString(s)
	}
	return &array[0]
}

// Version calls a function that stores a major and a minor version.
func Version(get clib.Func) (major, minor int) {
	var parts [2]int32
	get.Call(uintptr(unsafe.Pointer(&parts[0])), uintptr(unsafe.Pointer(&parts[1])))
	return int(parts[0]), int(parts[1])
}

// Output is a pair of functions that give the size and the bytes of something that a compiler made.
type Output struct{ Size, Get clib.Func }

// Bytes returns the output of a compilation, or nil if there is none.
func (o Output) Bytes(handle uintptr) []byte {
	var size uintptr
	if int32(o.Size.Call(handle, uintptr(unsafe.Pointer(&size)))) != 0 || size == 0 {
		return nil
	}
	buffer := make([]byte, size+1) // in case the size leaves out a NUL
	if int32(o.Get.Call(handle, uintptr(unsafe.Pointer(&buffer[0])))) != 0 {
		return nil
	}
	return buffer[:size]
}

// Text is Bytes without the final NUL.
func (o Output) Text(handle uintptr) string { return string(bytes.TrimRight(o.Bytes(handle), "\x00")) }
