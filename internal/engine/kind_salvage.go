package engine

import (
	"fmt"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// salvage is a Salvage.
type salvage struct {
	awaited
	// refusal is a mark that submitters knew of, and have forgotten for this task.
	refusal *coherence.Mark
}

// salvage heals spoiled data that no failed task has touched, once the earlier tasks that use it have ended.
func (g *Group) salvage(h *access.Handle) error {
	var s Submission
	k := new(salvage)
	k.init()
	beginOperation(&s, g, k, h)
	refusal := s.collect()
	switch {
	case refusal != nil:
	case g.cancelled():
		refusal = s.call.cancel("")
	case !s.round.views[0].datum.isLent() && s.round.views[0].contents() == coherence.Blank:
		refusal = s.call.fail("", "", fmt.Errorf("data %v has never been written whole: Write it", h))
	default:
		v := s.round.views[0]
		k.refusal = v.datum.spoiled.Any(v.buffer.Extent())
		s.round.forgetRefusals(v)
	}
	s.conclude(refusal)
	return k.result(s.call, refusal, func() bool { return true })
}

// describe makes the task uncancellable, because only it can put back the refusal that submitters have forgotten.
func (k *salvage) describe() traits {
	return traits{name: "runtime.Salvage", signature: excludesOne, queue: forCaller, uncancellable: true}
}

func (k *salvage) run(e *cpuExecutor, t *graph.Task) {
	c, use := callOf(t), t.Uses[0]
	lost := use.Buffer.Salvage()
	if lost == nil {
		e.skip(t, nil)
		return
	}
	if k.refusal != nil {
		use.Buffer.MarkUntouched(k.refusal)
	}
	err := fmt.Errorf("a failed task may have changed data %v, or it never had contents: Write it: %w", use.Ref.Handle, c.round.spoiledBy(lost))
	e.skip(t, c.fail("", "", err))
}
