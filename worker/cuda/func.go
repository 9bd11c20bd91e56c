package cuda

import (
	"reflect"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device/libcall"
	"github.com/starling-go/starling/internal/device/libcall/guarded"
)

// Func implements a codelet with a Go function that enqueues the work itself,
// usually through a library such as cuBLAS. docs/libraries.md has an example.
type Func[A any] struct {
	_ struct{}
	// Run enqueues a task's work on the call's stream, and returns without waiting
	// for it. It holds up the device's other tasks, so it must be quick and must not
	// use the runtime. An error or a panic fails the task.
	Run func(*Call, A) error
	// Prepare, if set, is the build. Before the device's first task it runs once for
	// each stream, to load the library, get each [Resource] and warm up. If it fails,
	// the codelet cannot run on that device, and its tasks go to another if they may.
	Prepare func(*Call) error
	// Strided says that Run works on a view in place, with gaps between its rows, and asks
	// each access for its Stride. An address is then aligned only for one element.
	Strided bool
}

// Definition makes f a [codelet.Impl]. It calls neither function.
func (f Func[A]) Definition() codelet.Definition[A] {
	return codelet.Definition[A](guarded.Impl(backend, asCall, f.Run, f.Prepare, f.Strided))
}

// Call gives a [Func] access to a stream. Use it only until the function returns, and
// only on that goroutine, whose thread has the device's primary context current.
type Call libcall.Call

func asCall(c *libcall.Call) *Call { return (*Call)(c) }

func (c *Call) open() *libcall.Call { return (*libcall.Call)(c) }

// Stream returns the CUstream, which is also a cudaStream_t, on which all the work must go.
func (c *Call) Stream() uintptr { return c.open().Stream().Handles().Stream }

// Context returns the device's primary CUcontext.
func (c *Call) Context() uintptr { return c.open().Stream().Handles().Context }

// Device returns the CUdevice.
func (c *Call) Device() uintptr { return c.open().Stream().Handles().Device }

// Mem returns the device address of one of the task's accesses, or 0 if that is empty. Its
// elements start there, and have no gaps unless the Func is Strided. Any other access panics, which fails the task.
func (c *Call) Mem(access codelet.Access) uintptr { return uintptr(c.open().Mem(access)) }

// Pointers returns the device address of an array that holds the device address of each of some of
// the task's accesses, as batched routines such as cublasSgemmBatched take. It enqueues the writing of the array, which
// lasts for this call's work. An empty slice gives 0.
func Pointers[A codelet.Access](c *Call, accesses []A) (uintptr, error) {
	mem, err := c.open().Table(reflect.ValueOf(accesses))
	return uintptr(mem), err
}

// Workspace returns the device address of at least that many bytes, which this call's work
// has to itself. They start as zeros or as what the group's earlier calls left. Asking
// again may give the same memory.
func (c *Call) Workspace(bytes int) (uintptr, error) {
	mem, err := c.open().Workspace(bytes)
	return uintptr(mem), err
}

// Status returns the device address of an int32 that starts as 0. If the work leaves anything
// else there, the task fails with a [codelet.StatusError] that wraps meaning. The stream
// does not wait for the verdict. A call has one status, and Prepare's is ignored.
func (c *Call) Status(meaning error) (uintptr, error) {
	mem, err := c.open().Status(meaning)
	return uintptr(mem), err
}

// Resource is something that each stream needs its own of, such as a cuBLAS handle.
// Declare it once, in a package variable: any codelets and runtimes may share it.
type Resource[T any] struct {
	_ struct{}
	// Open makes the value for the call's stream.
	Open func(*Call) (T, error)
	// Close, if set, releases it when the runtime closes, after all the stream's work.
	Close func(T)
}

// Get returns the value for the call's stream, and opens it if that has not succeeded yet.
func (r *Resource[T]) Get(c *Call) (T, error) {
	return guarded.Resource(c.open(), c, r, r.Open, r.Close)
}
