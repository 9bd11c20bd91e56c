// Package runtime runs tasks on CPU cores, OpenCL devices and CUDA devices.
//
// Make one [Runtime] and keep it. Open a [Group] for each job, [Submit] calls in
// the order in which you would run them, and [Group.Wait]. The result is that of
// running the calls one by one, provided that each uses its data as it declares.
// Where a task runs, the order of independent tasks and the text of messages are
// not promised.
//
// Import Go's own package of this name as goruntime.
package runtime

import (
	"context"
	"errors"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/trace"
)

// Runtime is a set of workers and devices. It is safe for concurrent use, uses
// no CPU while idle, and may share a process with others.
type Runtime struct {
	_      [0]func()
	engine *engine.Runtime
}

var errNotMade = errors.New("starling: the runtime was not made by New")

// New starts a runtime. It loads no driver: a back end opens when a codelet first needs it.
func New(config Config) (*Runtime, error) {
	checked, err := config.check()
	if err != nil {
		return nil, err
	}
	started, err := engine.New(checked)
	if err != nil {
		return nil, err
	}
	return &Runtime{engine: started}, nil
}

func (rt *Runtime) open() *engine.Runtime {
	if rt == nil {
		return nil
	}
	return rt.engine
}

// Close cancels every group, waits for running tasks and builds, hands back lent
// slices, and releases all threads and device memory. Closing again does nothing.
//
// It returns up to 16 failures that no Wait, Err, Read or Write has returned, other than
// cancellations, and reports a trace that could not be written. It fails when one of the runtime's own tasks calls it.
func (rt *Runtime) Close() error {
	if rt.open() == nil {
		return nil
	}
	return rt.engine.Close()
}

// Shutdown is [Runtime.Close] after the work in hand. New groups fail with [ErrClosed], unless a task opens them. The
// groups that are open go on, and may submit more. Once none has a task left, and nothing has
// been submitted for 100 ms, it closes the runtime. Their Wait then reports only their own failures.
//
// If ctx ends while tasks are left, Shutdown cancels them as Close does, and returns the context's error too.
func (rt *Runtime) Shutdown(ctx context.Context) error {
	if rt.open() == nil {
		return nil
	}
	return rt.engine.Shutdown(ctx)
}

// Prepare opens the devices that would run c and builds its kernels, so that the
// first task need not wait. It reports every device on which c cannot run, with the
// compiler's log or the argument that does not fit. Of the options it heeds [On].
// A reducer's kernel is still built when it is first needed.
func (rt *Runtime) Prepare(ctx context.Context, c codelet.Any, options ...Option) error {
	_, err := rt.Inspect(ctx, c, options...)
	return err
}

// Inspect is [Runtime.Prepare], and also describes c's kernel on each device
// where it built, with the compiler's warnings. It does so beside an error too.
func (rt *Runtime) Inspect(ctx context.Context, c codelet.Any, options ...Option) ([]kernel.Report, error) {
	if rt.open() == nil {
		return nil, errNotMade
	}
	return rt.engine.Prepare(ctx, spec.Open(c), selectorIn(options))
}

// Device describes a place where a codelet could run.
type Device struct {
	_ struct{}
	// Name is "cpu", or a back end and a number, such as "cuda0". A back end
	// that has no device appears under its own name, with the reason in Err.
	Name, Model string
	// Memory is the device's own, in bytes. It is 0 for the CPU.
	Memory int64
	// Standby says that the device gets tasks only by name, or if the others fail:
	// it is a card that CUDA or another OpenCL platform also offers, or OpenCL on the host's own cores.
	Standby bool
	// Err says why the codelet cannot run there.
	Err error
}

// Devices lists the devices that c has an implementation for, loading their
// drivers if need be.
func (rt *Runtime) Devices(c codelet.Any) []Device {
	if rt.open() == nil {
		return nil
	}
	var devices []Device
	for _, d := range rt.engine.Devices(spec.Open(c)) {
		devices = append(devices, Device{Name: d.Name, Model: d.Model, Memory: d.Memory, Standby: d.Standby, Err: d.Err})
	}
	return devices
}

// Stats returns the counters of all the runtime's groups, past and present.
func (rt *Runtime) Stats() trace.Stats {
	if rt.open() == nil {
		return trace.Stats{}
	}
	return rt.engine.Stats()
}
