package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/starling-go/starling/internal/scheduling/devices"
)

const (
	// maxPoll bounds the time between two looks at a runtime that is shutting down.
	maxPoll = 10 * time.Millisecond
	// quietTime is how long a group that has no task gets to submit one. It always passes, because only rounds are listed, and not groups.
	quietTime = 100 * time.Millisecond
)

var (
	errShuttingDown = fmt.Errorf("the runtime is %w to new groups, because it is shutting down", devices.ErrClosed)
	errShutDown     = fmt.Errorf("the runtime is %w, because it has been shut down", devices.ErrClosed)
	errDrained      = fmt.Errorf("%w: Shutdown waits at most %v for an open group that has no task, so let such callers finish before calling it", errShutDown, quietTime)
	errOwnTask      = errors.New("starling: a task cannot close its own runtime, which would wait for it")
)

// Shutdown refuses new groups, lets the others finish, and closes the runtime.
func (rt *Runtime) Shutdown(ctx context.Context) error {
	if ctx == nil {
		return fmt.Errorf("starling: Shutdown: %w", errNilContext)
	}
	caller := callingExecutor()
	if caller.within(rt) {
		return errOwnTask
	}
	if caller != nil {
		caller.block()
		defer caller.unblock()
	}
	rt.shuttingDown.Store(true)
	if err := rt.awaitQuiet(ctx); err != nil {
		return join(fmt.Errorf("starling: Shutdown has cancelled the tasks that were left: %w", err), rt.Close())
	}
	if !rt.closed.Load() {
		rt.drained.Store(true)
	}
	return rt.Close()
}

// awaitQuiet polls, as http.Server.Shutdown does, so that no round pays for telling it of an end.
func (rt *Runtime) awaitQuiet(ctx context.Context) error {
	var (
		lastActivity uint64
		quiet        time.Duration
	)
	for pause := time.Millisecond; ; pause = min(2*pause, maxPoll) {
		busy, activity := rt.survey()
		if busy || activity != lastActivity {
			lastActivity, quiet = activity, 0
		}
		if quiet >= quietTime {
			return nil
		}
		select {
		case <-time.After(pause):
			quiet += pause
		case <-ctx.Done():
			if busy {
				return ctx.Err()
			}
			return nil
		}
	}
}

// survey reports whether some round has tasks. activity changes with each submission.
func (rt *Runtime) survey() (busy bool, activity uint64) {
	for _, r := range rt.rounds.all() {
		r.releaseFolds()
		finished := r.finished.Load()
		busy = busy || finished != r.feed.Published()
		activity += r.id + finished
	}
	return busy, activity + uint64(rt.rounds.currentCounts().submitted)
}

// releaseFolds closes the round's reductions, unless a submitter is at work.
func (r *round) releaseFolds() {
	if !r.group.mu.TryLock() {
		return
	}
	defer r.group.mu.Unlock()
	if !r.ended {
		r.closeReductions()
	}
}

// whyClosed returns the error for a use of a runtime that is closed.
func (rt *Runtime) whyClosed() error {
	switch {
	case rt.drained.Load():
		return errDrained
	case rt.shuttingDown.Load():
		return errShutDown
	}
	return errRuntimeClosed
}

// wasDrained reports whether the runtime has shut down with no effect on the group, which has then nothing to report.
func (g *group) wasDrained() bool {
	return g.rt.drained.Load() && !g.cutShort.Load() && g.closed.Load() == nil && g.source.Err() == nil
}
