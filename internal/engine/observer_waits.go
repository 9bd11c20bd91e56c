package engine

import (
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

// Whoever waits on a nested group acts for the enclosing task, so a trace gets those waits, and does not take them for the task's work.

// waitBegins returns the time for traceWait. That is 0, which is before any trace, while nothing is recorded.
func (g *group) waitBegins() time.Duration {
	if g.scope == nil || g.scope.executor.rt.observer.session.Load() == nil {
		return 0
	}
	return clock.Now()
}

// traceWait records a wait on the group that has just ended.
func (g *group) traceWait(began time.Duration) {
	if g.scope == nil {
		return
	}
	if session := g.scope.executor.rt.observer.session.Load(); session != nil {
		session.Wait(g.scope.serial, began, clock.Now())
	}
}

// tracedParent returns the serial of the task that the group is nested in, or 0 if the runtime's trace cannot have one.
func (g *group) tracedParent() uint64 {
	if g.scope == nil || g.scope.executor.rt != g.rt {
		return 0
	}
	return g.scope.serial
}
