package driver

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/support/clib"
)

// Some drivers, such as Intel's and Rusticl, leave a kernel's printf in C's buffer for standard output, and Go
// exits without flushing that. So once a driver has been found that may do so, each wait flushes it.
var buffersOutput atomic.Bool

var outputFlusher = sync.OnceValue(func() func() {
	libc, err := clib.Open("libc.so.6")
	if err != nil {
		return func() {}
	}
	flush, stdout := libc.Lookup("fflush"), clib.Pointer[uintptr](uintptr(libc.Lookup("stdout")))
	return func() { flush.Call(*stdout) }
})

func flushOutput() {
	if buffersOutput.Load() {
		outputFlusher()()
	}
}
