package engine

import (
	"math"
	"time"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/support/spin"
)

// A task that waits for other tasks must give up its place, or they may never run.
//
// Whoever waits on a nested group acts for the enclosing task, so that place is
// given up at once. But a task can also wait on any other group, and nothing in the
// call says that it is a task. Only the goroutine's ID tells, which is slow to get,
// so it is asked after a wait has lasted a while. Such a wait can close a cycle,
// so these waits are listed, and the one that finds itself in a cycle fails.
const (
	firstLook = 10 * time.Millisecond
	// nextLook repeats the search for a cycle, which a later submission may close.
	nextLook = 50 * time.Millisecond
)

// waiter is one goroutine's wait for some of a round's tasks.
type waiter struct {
	// woken and timer outlast the wait, so that a full window allocates nothing.
	woken chan struct{}
	timer *time.Timer

	taskWait
	slept bool
	done  <-chan struct{}
	// overdue rings once a cancelled group has had patience to end, which then doubles.
	overdue  <-chan time.Time
	patience time.Duration
	// enclosing and caller have given up their places.
	enclosing, caller *cpuExecutor
}

func newWaiter(r *round, only *call) *waiter {
	w, reused := r.group.rt.spareWaiters.Get().(*waiter)
	if !reused {
		w = &waiter{woken: make(chan struct{}, 1), timer: time.NewTimer(math.MaxInt64)}
	}
	w.round, w.only = r, only
	return w
}

// sleep returns when w.woken or other, which may be nil, is ready or something else has changed. It returns false if the wait can never end.
func (w *waiter) sleep(other <-chan struct{}) bool {
	g := w.round.group
	if !w.slept {
		w.slept, w.done = true, g.done
		w.timer.Reset(firstLook)
		if g.scope != nil {
			w.enclosing = g.scope.executor
			w.enclosing.block()
		}
	}
	if w.overdue == nil && g.cancelled() {
		w.patience = max(grace, 2*w.patience)
		w.overdue = time.After(w.patience)
	}
	var poll <-chan time.Time
	if w.round.leaving.Load() && w.round.enqueued.Load() > 0 { // nothing tells when a device turns to another group's kernel
		poll = time.After(deviceGrace)
	}
	if w.round.onGPU.Load() {
		g.rt.gpuWaiters.Add(1)
		defer g.rt.gpuWaiters.Add(-1)
	}
	select {
	case <-w.woken:
	case <-other:
	case <-poll:
		w.round.waitedForDevices.Store(true)
	case <-w.overdue:
		w.overdue = nil
		w.round.nameOverdue()
	case <-w.done:
		w.done = nil
		w.round.resumeWaitingTasks()
	case <-w.timer.C:
		return w.look()
	}
	return true
}

// look finds out whether the caller is a task, and if so reports false if its wait closes a cycle.
func (w *waiter) look() bool {
	if w.caller == nil {
		caller := callingExecutor()
		if caller == nil || caller == w.enclosing {
			return true
		}
		w.caller, w.tasks = caller, caller.lineage()
		caller.block()
		abandonDeputies(w.tasks)
	}
	w.timer.Reset(nextLook)
	return !w.closesCycle()
}

func (w *waiter) end() {
	w.timer.Stop()
	if w.enclosing != nil {
		w.enclosing.unblock()
	}
	if w.caller != nil {
		w.unlist()
		w.caller.unblock()
	}
	rt := w.round.group.rt
	*w = waiter{woken: w.woken, timer: w.timer}
	rt.spareWaiters.Put(w)
}

// spinTime is how long a waiter spins for a GPU before it sleeps. While there are idle cores it goes on until runner.LongPollTime.
const spinTime = 500 * time.Microsecond

// hasIdleCores counts only the idle workers that would each have a core.
func (rt *Runtime) hasIdleCores() bool {
	return rt.workers.Idle()-rt.surplusWorkers >= runner.SpareCores
}

// spin reports whether done comes true soon, for a round that uses a GPU. A waiter spins only while no other of
// the runtime's waits for one, and only if that leaves the device's launcher a core. Where several wait, each that
// is woken needs a core at once, and may be queued behind the one that spins.
func (r *round) spin(done func() bool) bool {
	rt := r.group.rt
	if !r.onGPU.Load() || rt.config.Workers < 2 || r.group.cancelled() {
		return false
	}
	alone := rt.gpuWaiters.Add(1) == 1
	defer rt.gpuWaiters.Add(-1)
	if !alone {
		return false
	}
	over := func() bool { return done() || rt.gpuWaiters.Load() > 1 }
	if !spin.Until(spinTime, over) {
		spin.Until(runner.LongPollTime-spinTime, func() bool { return over() || !r.maySpinLong() })
	}
	return done()
}

// maySpinLong reports whether the round is still being worked on, and cores are to spare. An idle runtime must use no CPU.
func (r *round) maySpinLong() bool {
	busy := r.entered.Load() > 0 || r.enqueued.Load() > 0
	return busy && r.group.rt.hasIdleCores() && !r.group.cancelled()
}
