package libcall_test

import (
	"fmt"
	"testing"
	"unsafe" // the drivers take addresses

	"go.uber.org/goleak"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/internal/support/clib"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// call is the words that both back ends have.
type call interface {
	Stream() uintptr
	Context() uintptr
	Device() uintptr
	Mem(codelet.Access) uintptr
	Workspace(bytes int) (uintptr, error)
	Status(meaning error) (uintptr, error)
}

// args has a field that no kernel could take.
type args struct {
	From data.In[uint32]
	To   data.InOut[uint32]
	Do   func(call, args) error
}

// library stands in for one: it calls a driver directly, with nothing but what a call gives.
type library interface {
	impl(prepare func(call) error) codelet.Impl[args]
	resource(open func(call) (uintptr, error), closeValue func(uintptr)) (get func(call) (uintptr, error))
	fill(c call, dst uintptr, word uint32, words int) error
	copy(c call, dst, src uintptr, words int) error
	finish(c call) error
	// hold stops the stream until release, if the driver can do that safely.
	hold(c call) (release func(), err error)
	// owner asks the driver for the context and the device of the call's stream.
	owner(c call) (context, device uintptr, err error)
}

type rig struct {
	*testing.T
	library
	device string
}

func onEachBackEnd(t *testing.T, test func(rig)) {
	t.Helper()
	for _, b := range []struct {
		device, file string
		driver       testenv.Driver
		bind         func(*clib.Library) library
	}{
		{"opencl0", "libOpenCL.so.1", testenv.PoCL, func(l *clib.Library) library { return viaOpenCL{l} }},
		{"cuda0", "libcuda.so.1", testenv.CUDA, func(l *clib.Library) library { return viaCUDA{l} }},
	} {
		t.Run(b.device, func(t *testing.T) {
			loaded, err := clib.Open(b.file)
			r := rig{t, b.bind(loaded), b.device}
			if err == nil {
				err = r.runtime(runtime.Config{}).Devices(r.codelet(nil))[0].Err
			}
			if err != nil {
				b.driver.Missing(t, err)
			}
			test(r)
		})
	}
}

func (r rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) runtime(config runtime.Config) *runtime.Runtime {
	r.Helper()
	config.Devices = append(config.Devices, r.device)
	rt, err := runtime.New(config)
	r.ok(err)
	r.Cleanup(func() { rt.Close() })
	return rt
}

func (r rig) codelet(prepare func(call) error) *codelet.Codelet[args] {
	return codelet.New("library", r.impl(prepare))
}

func checked(result uintptr) error {
	if int32(result) != 0 {
		return fmt.Errorf("the driver returned %d", int32(result))
	}
	return nil
}

type viaOpenCL struct{ *clib.Library }

func (viaOpenCL) impl(prepare func(call) error) codelet.Impl[args] {
	f := opencl.Func[args]{Run: func(c *opencl.Call, a args) error { return a.Do(c, a) }}
	if prepare != nil {
		f.Prepare = func(c *opencl.Call) error { return prepare(c) }
	}
	return f
}

func (viaOpenCL) resource(open func(call) (uintptr, error), closeValue func(uintptr)) func(call) (uintptr, error) {
	r := &opencl.Resource[uintptr]{Open: func(c *opencl.Call) (uintptr, error) { return open(c) }, Close: closeValue}
	return func(c call) (uintptr, error) { return r.Get(c.(*opencl.Call)) }
}

func (l viaOpenCL) fill(c call, dst uintptr, word uint32, words int) error {
	return checked(l.Lookup("clEnqueueFillBuffer").Call(c.Stream(), dst, uintptr(unsafe.Pointer(&word)), 4, 0, uintptr(4*words), 0, 0, 0))
}

func (l viaOpenCL) copy(c call, dst, src uintptr, words int) error {
	return checked(l.Lookup("clEnqueueCopyBuffer").Call(c.Stream(), src, dst, 0, 0, uintptr(4*words), 0, 0, 0))
}

func (l viaOpenCL) finish(c call) error { return checked(l.Lookup("clFinish").Call(c.Stream())) }

func (l viaOpenCL) hold(c call) (func(), error) {
	gate := l.Lookup("clCreateUserEvent").Call(c.Context(), 0)
	return func() {
		const complete = 0
		l.Lookup("clSetUserEventStatus").Call(gate, complete)
		l.Lookup("clReleaseEvent").Call(gate)
	}, checked(l.Lookup("clEnqueueBarrierWithWaitList").Call(c.Stream(), 1, uintptr(unsafe.Pointer(&gate)), 0))
}

func (l viaOpenCL) owner(c call) (context, device uintptr, err error) {
	const queueContext, queueDevice = 0x1090, 0x1091
	info := l.Lookup("clGetCommandQueueInfo")
	if err = checked(info.Call(c.Stream(), queueContext, 8, uintptr(unsafe.Pointer(&context)), 0)); err == nil {
		err = checked(info.Call(c.Stream(), queueDevice, 8, uintptr(unsafe.Pointer(&device)), 0))
	}
	return context, device, err
}

type viaCUDA struct{ *clib.Library }

func (viaCUDA) impl(prepare func(call) error) codelet.Impl[args] {
	f := cuda.Func[args]{Run: func(c *cuda.Call, a args) error { return a.Do(c, a) }}
	if prepare != nil {
		f.Prepare = func(c *cuda.Call) error { return prepare(c) }
	}
	return f
}

func (viaCUDA) resource(open func(call) (uintptr, error), closeValue func(uintptr)) func(call) (uintptr, error) {
	r := &cuda.Resource[uintptr]{Open: func(c *cuda.Call) (uintptr, error) { return open(c) }, Close: closeValue}
	return func(c call) (uintptr, error) { return r.Get(c.(*cuda.Call)) }
}

func (l viaCUDA) fill(c call, dst uintptr, word uint32, words int) error {
	return checked(l.Lookup("cuMemsetD32Async").Call(dst, uintptr(word), uintptr(words), c.Stream()))
}

func (l viaCUDA) copy(c call, dst, src uintptr, words int) error {
	return checked(l.Lookup("cuMemcpyDtoDAsync_v2").Call(dst, src, uintptr(4*words), c.Stream()))
}

func (l viaCUDA) finish(c call) error {
	return checked(l.Lookup("cuStreamSynchronize").Call(c.Stream()))
}

// hold does not, because any allocation may wait for every stream.
func (viaCUDA) hold(call) (func(), error) { return nil, nil }

// owner also fails unless a context is current.
func (l viaCUDA) owner(c call) (context, device uintptr, err error) {
	var ordinal int32
	if err = checked(l.Lookup("cuStreamGetCtx").Call(c.Stream(), uintptr(unsafe.Pointer(&context)))); err == nil {
		err = checked(l.Lookup("cuCtxGetDevice").Call(uintptr(unsafe.Pointer(&ordinal))))
	}
	return context, uintptr(ordinal), err
}
