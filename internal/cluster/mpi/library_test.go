package mpi

import (
	goruntime "runtime"
	"testing"
	"unsafe" // C takes addresses

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/internal/support/clib"
)

// No call's result is looked at, so an application that has MPI return its errors must not pass that on.
func TestErrorsAreFatalWhateverTheApplicationChose(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, 1) {
			return
		}
		goruntime.LockOSThread()
		l, err := Find()
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := clib.OpenGlobal(l.Path)
		if err != nil {
			t.Fatal(err)
		}
		handlerOf := func(comm uintptr) (handler uintptr) {
			loaded.Lookup("MPI_Comm_get_errhandler").Call(comm, uintptr(unsafe.Pointer(&handler)))
			return handler
		}
		errorsReturn := uintptr(loaded.Lookup("ompi_mpi_errors_return"))
		if l.abi == standardABI {
			errorsReturn = 0x143
		} else if errorsReturn == 0 {
			errorsReturn = 0x54000001
		}
		var provided int32
		l.initThread.Call(0, 0, uintptr(l.multiple), uintptr(unsafe.Pointer(&provided)))
		defer l.end()
		l.setErrhandler.Call(l.world, errorsReturn)
		c, err := l.Join()
		if err != nil {
			t.Fatal(err)
		}
		defer c.Leave()
		if own, world := handlerOf(c.handle), handlerOf(l.world); own != l.errorsAreFatal || world != errorsReturn {
			t.Errorf("the handlers are %#x and the world's %#x, want %#x and %#x", own, world, l.errorsAreFatal, errorsReturn)
		}
	})
}
