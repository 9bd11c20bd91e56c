package engine

import (
	"errors"

	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/graph"
)

// A task's outputs are marked or healed when it ends, also on a device, where tasks
// end in the order in which they were enqueued. So marks are exact only for a task
// whose predecessors have all ended. One that is doomed before then waits for them,
// and one that was enqueued behind a failure inherits the mark when it ends itself.

// doomed reports whether veto would return a mark, and records nothing.
func (c *call) doomed(t *graph.Task) bool {
	return c.markOnInputs(t) != nil || c.round.group.cancelled() && c.cancellable() || c.markOfAfter(t) != nil
}

// veto returns the mark for a task that must not run, or nil. It may be asked again.
func (c *call) veto(t *graph.Task) *coherence.Mark {
	if mark := c.legacy(t); mark != nil {
		return mark
	}
	if c.round.group.cancelled() && c.cancellable() {
		return c.cancel(t.Label)
	}
	return nil
}

// legacy returns the mark that a task gets from its predecessors, or nil.
func (c *call) legacy(t *graph.Task) *coherence.Mark {
	if mark := c.markOnInputs(t); mark != nil {
		return c.inherit(t.Label, mark)
	}
	return c.markOfAfter(t)
}

func (c *call) markOnInputs(t *graph.Task) *coherence.Mark {
	if c.folds != nil && c.folds.mark.Load() != nil {
		return c.folds.mark.Load()
	}
	if c.round.group.rt.domain.Sound() {
		return nil
	}
	for _, use := range t.Uses {
		if mark := use.Buffer.Mark(); mark != nil && use.Mode.Reads() && !c.hints() {
			return mark
		}
	}
	return nil
}

var errCauseForgotten = errors.New("a task that it follows has failed, for a cause that was not kept")

// markOfAfter returns the mark of an explicit predecessor that has failed, which Wait reports already, or nil.
func (c *call) markOfAfter(t *graph.Task) *coherence.Mark {
	if len(t.After()) == 0 {
		return nil
	}
	if mark, failed := c.round.failures.anySpoiled(t.After()); failed {
		return c.orForgotten(t.Label, mark)
	}
	return nil
}

// orForgotten stands in for the mark of a failed predecessor, if that was not kept.
func (c *call) orForgotten(label string, mark *coherence.Mark) *coherence.Mark {
	if r := c.round; mark == nil {
		return r.newMark(r.group.rt.describe(c.codelet.Name, label, "", errCauseForgotten))
	}
	return mark
}
