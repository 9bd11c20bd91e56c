package engine

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/graph"
)

// The executor heals the data itself, so this is never run.
var salvageCodelet = defineVisit[access.Turn]("runtime.Salvage")

// salvage is the work of a Salvage.
type salvage struct {
	// refusal is a mark that submitters knew of, and have forgotten for this task.
	refusal *coherence.Mark
}

// Salvage heals spoiled data that no failed task has touched, once the earlier tasks that use it have ended.
func (g *Group) Salvage(h *access.Handle) error {
	if g.Router() != nil {
		return errors.New("starling: a cluster's data cannot be salvaged, because the rank that has it may not have its earlier contents: Write it")
	}
	if !g.usable() {
		return g.unusable("Salvage")
	}
	var s Submission
	c := &call{kind: kind{codelet: salvageCodelet}, salvage: new(salvage), finished: make(chan struct{})}
	s.beginOperation(g, c, h, nil)
	mark := s.collect()
	if mark == nil {
		v := s.round.views[0]
		if h.Kind != access.Lent && v.contents() == coherence.Blank {
			mark = c.fail("", "", fmt.Errorf("data %v has never been written whole: Write it", h))
		} else {
			c.salvage.refusal = v.datum.spoiled.Any(v.buffer.Extent())
			s.round.forgetRefusals(v)
		}
	}
	s.conclude(mark)
	return c.result(mark)
}

// run returns the task's mark.
func (s *salvage) run(c *call, t *graph.Task) *coherence.Mark {
	use := t.Uses[0]
	lost := use.Buffer.Salvage()
	if lost == nil {
		return nil
	}
	if s.refusal != nil {
		use.Buffer.MarkUntouched(s.refusal)
	}
	return c.fail("", "", fmt.Errorf("a failed task may have changed data %v, or it never had contents: Write it: %w", use.Ref.Handle, c.round.spoiledBy(lost)))
}
