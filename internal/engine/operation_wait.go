package engine

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// awaited is embedded in a kind whose one task somebody waits for. That caller also runs the task, which spares
// waking a goroutine and then the caller. If the caller has stopped waiting, the pool for operations runs it.
type awaited struct {
	onHost
	// woken gets a token after each change of offered or finished.
	woken chan struct{}
	// offered is the task while it waits for the caller. Whoever swaps it out holds it. The task is offered and then
	// callerLeft is read, and the caller does the reverse, so one of the two sends it to the pool.
	offered    atomic.Pointer[graph.Task]
	callerLeft atomic.Bool
	// finished says that outcome has the task's mark.
	finished atomic.Bool
	outcome  *coherence.Mark
}

func (a *awaited) init() { a.woken = make(chan struct{}, 1) }

func (a *awaited) wake() {
	select {
	case a.woken <- struct{}{}:
	default:
	}
}

// offer hands the caller its task, which has reached stageOnHost.
func (a *awaited) offer(t *graph.Task) {
	a.offered.Store(t)
	if a.callerLeft.Load() {
		a.passToPool()
	}
	a.wake()
}

func (a *awaited) passToPool() {
	if t := a.offered.Swap(nil); t != nil {
		callOf(t).round.group.rt.operations.Push(t)
	}
}

func (a *awaited) finish(mark *coherence.Mark) {
	a.outcome = mark
	a.finished.Store(true)
	a.wake()
}

// result waits for the call's task, unless that was refused with a mark, and returns its error.
// If the wait must end early, abandon reports whether it may. If not, the task has begun and is waited for.
func (a *awaited) result(c *call, refusal *coherence.Mark, abandon func() bool) error {
	if refusal != nil {
		return c.deliver("", refusal)
	}
	if err := a.wait(c); err != nil && abandon() {
		a.callerLeft.Store(true)
		a.passToPool()
		return c.round.group.rt.describe(c.name, "", "", err)
	}
	for !a.runOffered(c) {
		<-a.woken
	}
	return c.deliver("", a.outcome)
}

// runOffered runs the task if it is on offer, and reports whether it has finished.
func (a *awaited) runOffered(c *call) bool {
	if t := a.offered.Swap(nil); t != nil {
		c.round.group.rt.runHere(t)
	}
	return a.finished.Load()
}

// wait returns nil when the task has finished, or the reason not to wait for it.
func (a *awaited) wait(c *call) error {
	g := c.round.group
	defer g.traceWait(g.waitBegins())
	offered := func() bool { return a.offered.Load() != nil }
	c.round.spin(offered)
	if a.runOffered(c) {
		return nil
	}
	w := newWaiter(c.round, c)
	defer w.end()
	for !a.runOffered(c) {
		if g.cancelled() {
			return g.cancellation()
		}
		c.round.alarm(math.MaxUint64, w.woken) // for a device whose work is about to end
		if !w.sleep(a.woken) {
			return errors.New("it would never return: the data is waiting for the task that called it")
		}
		c.round.spin(offered)
	}
	return nil
}
