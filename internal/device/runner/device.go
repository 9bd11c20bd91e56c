// Package runner keeps one device busy, whatever its driver.
//
// A few goroutines share the work, each locked to a thread:
//
//   - The launcher reserves memory, starts the copies that a job needs, and enqueues kernels.
//   - Three copiers make the uploads, the downloads and the pulls from other devices. Each
//     has a stream of its own, so that copies overlap kernels.
//   - The reaper waits for kernels to end. It does so in the order in which they were
//     enqueued, so that no job ends before those that it was queued behind.
//
// A short round trip wakes none but the launcher, which makes small copies itself
// (small_copies.go), and reaps a batch that ends while it is idle (poll.go).
package runner

import (
	"errors"
	goruntime "runtime"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/kernel/kernelcache"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/memory/pool"
	"github.com/starling-go/starling/internal/scheduling/cost"
)

// Settings are what a Device needs besides its driver.
type Settings struct {
	Name string
	// Index is the device's memory node.
	Index    int
	Executor Executor
	// Check poisons each Out, and detects writes to each In.
	Check bool
	// Disk keeps programs between runs. It may be nil.
	Disk   *diskcache.Cache
	Domain *coherence.Domain
	// Limited says that Info.Memory is the user's limit, and not the size of the device.
	Info    device.Info
	Limited bool
	// Uploads, Downloads and Pulls are the cost models that learn from the copies.
	Uploads, Downloads, Pulls *cost.Link
}

// Device is an open device and its goroutines.
type Device struct {
	settings Settings
	info     device.Info
	context  device.Context
	memory   *pool.Pool
	store    *coherence.Store
	kernels  *kernelcache.Cache
	// hostTimed says that the device's clock is not believed.
	hostTimed bool

	inbox   inbox
	batches chan *batch
	// unreaped counts the batches that the reaper has been sent and has not finished with.
	unreaped atomic.Int32
	// backlog is how long those are expected to run, and ending says that they are about to end.
	backlog atomic.Int64
	ending  atomic.Bool
	// drained says that the launcher has no job left to enqueue.
	drained  atomic.Bool
	reaping  reaping
	activity activity
	lost     atomic.Pointer[error]

	uploads, downloads, pulls copier
	locked                    lockedBlocks
	// peers has, by memory node, the way to copy directly from each device that allows it.
	peers [coherence.MaxDevices + 1]atomic.Pointer[peer]

	comparer comparer
	copies   privateCopies

	launcher   *launcher
	goroutines sync.WaitGroup
}

// Open opens a device and starts its goroutines.
func Open(driver device.Device, settings Settings) (*Device, error) {
	context, err := driver.Open()
	if err != nil {
		return nil, err
	}
	d := &Device{settings: settings, info: settings.Info, context: context, batches: make(chan *batch, maxDepth)}
	d.attached(d.openMemory)
	d.attached(d.checkClock)
	d.kernels = kernelcache.New(settings.Name, context, settings.Disk)
	d.inbox.init()
	d.uploads.init(d, settings.Uploads)
	d.downloads.init(d, settings.Downloads)
	d.pulls.init(d, settings.Pulls)
	d.launcher = &launcher{device: d}
	d.start(d.launcher.run)
	d.start(d.runReaper)
	return d, nil
}

// start runs work on a thread of its own.
func (d *Device) start(work func()) { d.goroutines.Go(func() { d.attached(work) }) }

// attached runs work even if the device is lost, because jobs must still be answered.
func (d *Device) attached(work func()) {
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if err := d.context.Attach(); err != nil {
		d.lose(err)
	} else {
		defer d.context.Detach()
	}
	work()
}

// Submit queues a job. onLauncher says that the caller is within Executor.Enqueued for this device.
func (d *Device) Submit(job *Job, onLauncher bool) {
	if onLauncher {
		d.launcher.queue(job)
	} else {
		d.inbox.add(job)
	}
}

// Lost returns the fault that lost the device, or nil.
func (d *Device) Lost() error {
	if err := d.lost.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *Device) lose(err error) {
	if !errors.Is(err, device.ErrLost) {
		err = errors.Join(device.ErrLost, err)
	}
	d.lost.CompareAndSwap(nil, &err)
}

// note passes on a driver's error, having recorded it if it loses the device.
func (d *Device) note(err error) error {
	if err != nil && errors.Is(err, device.ErrLost) {
		d.lose(err)
	}
	return err
}

// Close releases all that the device holds. No job, build, or copy to or from it may be
// under way, and no host memory locked.
func (d *Device) Close() {
	d.inbox.close()
	d.uploads.close()
	d.downloads.close()
	d.pulls.close()
	d.goroutines.Wait()
	d.attached(func() {
		d.launcher.streams.close()
		d.kernels.Close()
		d.memory.Close()
	})
	d.context.Close()
}
