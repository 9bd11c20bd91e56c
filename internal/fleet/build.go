package fleet

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/clock"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/tally"
)

// retryGap is how long a build that found no memory stands as a failure.
// Another program may have filled the device, and only for a while.
const retryGap = time.Second

// attempt is one try at opening a target's device and building its kernel.
type attempt struct {
	began time.Duration
	// The rest are set before over, and over before ended is closed.
	over    atomic.Bool
	ended   chan struct{}
	kernel  *pipeline.Kernel
	err     error
	retryAt time.Duration // 0 if the outcome is final
}

func newAttempt() *attempt { return &attempt{began: clock.Now(), ended: make(chan struct{})} }

func (a *attempt) end(kernel *pipeline.Kernel, err error) {
	if a.kernel, a.err = kernel, err; errors.Is(err, device.ErrOutOfMemory) {
		a.retryAt = clock.Now() + retryGap
	}
	a.over.Store(true)
	close(a.ended)
}

func (a *attempt) expired() bool { return a.over.Load() && a.retryAt != 0 && clock.Now() >= a.retryAt }

// built returns the attempt whose outcome stands, nil if there is none yet.
func (t *Target) built() *attempt {
	if a := t.attempt.Load(); a != nil && a.over.Load() && !a.expired() {
		return a
	}
	return nil
}

// order is who asks for a build.
type order struct {
	book *tally.Book
	// forTask is false for a build ahead of time, whose failure is returned to the caller.
	forTask bool
	// spare says that other devices may take over if the build fails.
	spare bool
}

// build opens the device and builds the kernel in the background, unless that has begun.
func (f *Fleet) build(t *Target, o order) {
	last := t.attempt.Load()
	if last != nil && !last.expired() {
		return
	}
	a := newAttempt()
	if !t.attempt.CompareAndSwap(last, a) {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		a.end(nil, fmt.Errorf("the runtime is %w", ErrClosed))
		return
	}
	f.builders.Go(func() {
		var (
			kernel   *pipeline.Kernel
			compiled bool
		)
		opened, err := f.open(t.Device)
		if err == nil {
			f.holdProgram(t, opened)
			kernel, compiled, err = opened.Build(t.impl, t.codelet.Signature, o.book)
			t.ownBuild.Store(compiled && o.forTask)
		}
		if err == nil && opened.HostTimed() {
			t.byBytes.TimeByHost()
			t.byFlops.TimeByHost()
			t.hinted.TimeByHost()
		}
		if err != nil && o.forTask && o.spare {
			o.book.Warn(fmt.Sprintf("codelet %q cannot run on %s: %v", t.codelet.Name, t.Device.Name, err))
		}
		f.settings.Built(o.book, t.Name(), t.codelet.Name, compiled, err, a.began)
		a.end(kernel, err)
		f.settings.Changed()
	})
}

// open starts the device's pipeline, unless it is running.
func (f *Fleet) open(d *Device) (*pipeline.Device, error) {
	d.opening.Lock()
	defer d.opening.Unlock()
	if opened := d.pipeline.Load(); opened != nil {
		return opened, nil
	}
	opened, err := pipeline.Open(d.driver, pipeline.Settings{
		Name: d.Name, Index: d.Index, Owner: f.settings.NewOwner(d), Check: f.settings.Check, Disk: f.settings.Disk,
		Domain: f.settings.Domain, Info: d.Info, Limited: d.limited, Uploads: &d.uploads, Downloads: &d.downloads, Pulls: &d.pulls,
	})
	if err == nil {
		f.wire(d, opened)
	}
	return opened, err
}
