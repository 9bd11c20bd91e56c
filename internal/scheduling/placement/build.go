package placement

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/support/clock"
)

// retryGap is how long a build that found no memory stands as a failure.
// Another program may have filled the device, and only for a while.
const retryGap = time.Second

// buildAttempt is one try at opening a target's device and building its kernel.
type buildAttempt struct {
	began time.Duration
	// The rest are set before over, and over before ended is closed.
	over    atomic.Bool
	ended   chan struct{}
	kernel  *runner.Kernel
	err     error
	retryAt time.Duration // 0 if the outcome is final
}

func newAttempt() *buildAttempt { return &buildAttempt{began: clock.Now(), ended: make(chan struct{})} }

func (a *buildAttempt) end(kernel *runner.Kernel, err error) {
	a.kernel, a.err = kernel, err
	if errors.Is(err, device.ErrOutOfMemory) {
		a.retryAt = clock.Now() + retryGap
	}
	a.over.Store(true)
	close(a.ended)
}

func (a *buildAttempt) expired() bool {
	return a.over.Load() && a.retryAt != 0 && clock.Now() >= a.retryAt
}

// finishedBuild returns the latest build if it has ended and has not expired, or else nil.
func (t *Target) finishedBuild() *buildAttempt {
	if a := t.attempt.Load(); a != nil && a.over.Load() && !a.expired() {
		return a
	}
	return nil
}

// buildRequest says who asks for a build, and why.
type buildRequest struct {
	book *tally.Book
	// forTask is false for a build ahead of time, whose failure is returned to the caller.
	forTask bool
	// hasFallback says that other devices may take over if the build fails.
	hasFallback bool
}

// build opens the device and builds the kernel in the background, unless that has begun.
func (pl *Placer) build(t *Target, request buildRequest) {
	last := t.attempt.Load()
	if last != nil && !last.expired() {
		return
	}
	a := newAttempt()
	if !t.attempt.CompareAndSwap(last, a) {
		return
	}
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if pl.closed {
		a.end(nil, fmt.Errorf("the runtime is %w", devices.ErrClosed))
		return
	}
	pl.builders.Go(func() {
		var (
			kernel   *runner.Kernel
			compiled bool
		)
		opened, err := pl.settings.Devices.Open(t.Device)
		if err == nil {
			pl.holdProgram(t, opened)
			kernel, compiled, err = opened.Build(t.impl, t.codelet.Signature, request.book)
			t.ownBuild.Store(compiled && request.forTask)
		}
		if err == nil && opened.HostTimed() {
			t.byBytes.TimeByHost()
			t.byFlops.TimeByHost()
			t.hinted.TimeByHost()
		}
		if err != nil && request.forTask && request.hasFallback {
			request.book.Warn(fmt.Sprintf("codelet %q cannot run on %s: %v", t.codelet.Name, t.Device.Name, err))
		}
		pl.settings.Built(request.book, t.Name(), t.codelet.Name, compiled, err, a.began)
		a.end(kernel, err)
		pl.resumeParked()
	})
}
