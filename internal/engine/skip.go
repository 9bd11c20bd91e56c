package engine

import (
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// A task's outputs are marked or healed when it ends, also on a device, where tasks
// end in the order in which they were enqueued. So marks are exact only for a task
// whose predecessors have all ended. A task that seems due to be skipped before then waits for them,
// and one that was enqueued behind a failure inherits the mark when it ends itself.

// willSkip reports whether skipReason would return a mark, and records nothing.
func (c *call) willSkip(t *graph.Task) bool {
	return c.markOnInputs(t) != nil || c.isCancelled() || markOfAfter(t) != nil
}

// skipReason returns the mark for a task that must not run, or nil. It may be asked again.
func (c *call) skipReason(t *graph.Task) *coherence.Mark {
	if mark := c.inheritedFailure(t); mark != nil {
		return mark
	}
	if c.isCancelled() {
		return c.cancel(t.Label)
	}
	return nil
}

func (c *call) isCancelled() bool { return c.round.group.cancelled() && !c.uncancellable }

// inheritedFailure returns the mark that a task gets from its predecessors, or nil.
func (c *call) inheritedFailure(t *graph.Task) *coherence.Mark {
	if mark := c.markOnInputs(t); mark != nil {
		return c.inherit(t.Label, mark)
	}
	return markOfAfter(t)
}

func (c *call) markOnInputs(t *graph.Task) *coherence.Mark {
	if c.memberFailure != nil && c.memberFailure.Load() != nil {
		return c.memberFailure.Load()
	}
	if c.round.group.rt.domain.Sound() || c.hint {
		return nil
	}
	for _, use := range t.Uses {
		if mark := use.Buffer.Mark(); mark != nil && use.Mode.Reads() {
			return mark
		}
	}
	return nil
}

// markOfAfter returns the mark of an explicit predecessor that has failed, which Wait reports already, or nil.
func markOfAfter(t *graph.Task) *coherence.Mark {
	for _, pred := range t.After() {
		if mark := issuerOf(pred).outcomeOf(pred.ID).mark; mark != nil {
			return mark
		}
	}
	return nil
}
