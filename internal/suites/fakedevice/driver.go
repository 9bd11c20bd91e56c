// Package fakedevice is a driver that stalls or fails where a test tells it to.
// It is for faults only: what a back end does right is tested on that back end.
//
// Each stream is a goroutine and device memory is Go's, so the race detector
// reports any two commands that the pipeline failed to order.
package fakedevice

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Op is a step that a test can stall or fail.
type Op string

// Run is a kernel's execution on its stream, whose failure loses the device.
// The others are calls of the driver.
const (
	Open      Op = "open"
	Alloc     Op = "alloc"
	Build     Op = "build"
	Restore   Op = "restore"
	Upload    Op = "upload"
	Download  Op = "download"
	Gather    Op = "gather"
	Clear     Op = "clear"
	Launch    Op = "launch"
	Play      Op = "play"
	Branch    Op = "branch"
	Repeat    Op = "repeat"
	Run       Op = "run"
	NewStream Op = "new stream"
	Record    Op = "record"
)

// Driver is a back end with some devices.
type Driver struct {
	// Before, if set before the first use, is called ahead of each step, which fails with its error.
	Before func(op Op, device int) error
	// Took, if set before the first use, is called as each kernel ends, for the time that it reports.
	Took func(device int) time.Duration
	// Clock, if set before the first use, turns each true time into the one that the devices' clocks count.
	Clock func(time.Duration) time.Duration
	// Version, if set, lets programs into the disk cache.
	Version string
	// Taken is memory that is gone from each device, although Available does not say so.
	Taken int64
	// Maps, if set before the first use, lets kernels write staging memory.
	Maps bool

	backend    *device.Backend
	live, peak atomic.Int64
}

// New returns a driver that goes by a real back end's name.
func New(name string, infos ...device.Info) *Driver {
	d := new(Driver)
	devices := make([]device.Device, len(infos))
	for i, info := range infos {
		devices[i] = &card{driver: d, index: i, info: info}
	}
	d.backend = &device.Backend{Name: name, Devices: func() ([]device.Device, error) { return devices, nil }}
	return d
}

// WithMemory describes a device of a given size.
func WithMemory(bytes int64) device.Info {
	return device.Info{Model: "fake", Batches: true, Captures: true, Memory: bytes, MaxAlloc: bytes}
}

// Live counts the contexts, blocks, streams, programs, events and timers that have not been released.
func (d *Driver) Live() int64 { return d.live.Load() }

// Peak returns the most memory that a device has held. It is exact for one device.
func (d *Driver) Peak() int64 { return d.peak.Load() }

// acquire counts a resource, and returns what releases it.
func (d *Driver) acquire() (release func()) {
	d.live.Add(1)
	var released atomic.Bool
	return func() {
		if released.Swap(true) {
			panic("fakedevice: a resource was released twice")
		}
		d.live.Add(-1)
	}
}

// Body is a kernel. It gets the bytes of each argument, buffers at their allocated size.
type Body func(items int, args [][]byte)

// Kernel implements a codelet on d's devices, with parameters that fit A's fields.
func Kernel[A any](d *Driver, name string, body Body) codelet.Impl[A] {
	return HookedKernel[A](d, name, body, nil)
}

// HookedKernel is Kernel with a launch hook.
func HookedKernel[A any](d *Driver, name string, body Body, hook func(A, *codelet.Launch)) codelet.Impl[A] {
	return codelet.Definition[A](spec.KernelImpl(spec.Kernel{Backend: d.backend, Name: name, Source: newEntry[A](name, body)}, hook, nil))
}

func newEntry[A any](name string, body Body) *entry {
	k := &entry{name: name, body: body}
	for _, field := range spec.Define[A](name, nil).Codelet().Signature.Fields {
		param := abi.Param{Kind: abi.Pointer}
		if field.Mode == 0 {
			param = abi.Param{Kind: abi.Value, Type: abi.Type{Size: int(field.Type.Size())}}
		}
		k.params = append(k.params, param)
	}
	return k
}

// entry is a kernel, and also its own source.
type entry struct {
	name   string
	params []abi.Param
	body   Body
}

func (k *entry) Key() string { return fmt.Sprintf("%s %p", k.name, k) }

func (k *entry) Params() []abi.Param { return k.params }

func (k *entry) Info() kernel.Info { return kernel.Info{Name: k.name, Params: abi.Describe(k.params)} }

type program struct {
	kernels entries
	release func()
}

func (p program) Kernel(name string) (device.Kernel, error) { return p.kernels.find(name) }

func (program) Log() string { return "" }

func (program) Save() ([]byte, error) { return nil, nil }

func (p program) Close() { p.release() }
