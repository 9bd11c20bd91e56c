package devices

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/scheduling/cost"
)

// Device is one OpenCL or CUDA device, which may not have been opened yet.
type Device struct {
	Name string
	// Index is the device's memory node. 0 is the host.
	Index int
	// Info has the configured limit, if there is one, as its sizes.
	Info device.Info
	// Uploads, Downloads and Pulls model the copies from the host, to the host, and from other devices.
	Uploads, Downloads, Pulls cost.Link

	identity Identity
	limited  bool
	driver   device.Device
	opening  sync.Mutex
	// runner is nil until the device is open.
	runner atomic.Pointer[runner.Device]
}

// IsOpen reports whether the device has been opened.
func (d *Device) IsOpen() bool { return d.runner.Load() != nil }

// Submit queues a job on an open device. from is the device whose launcher is calling, or nil.
func (d *Device) Submit(job *runner.Job, from *Device) { d.runner.Load().Submit(job, from == d) }

// Lost returns the fault that lost the device, or nil.
func (d *Device) Lost() error {
	if opened := d.runner.Load(); opened != nil {
		return opened.Lost()
	}
	return nil
}

// Reaches reports whether d, which is nil for the CPU, copies directly from another device.
func (d *Device) Reaches(from *Device) bool {
	return d != nil && d.IsOpen() && d.runner.Load().Reaches(from.Index)
}
