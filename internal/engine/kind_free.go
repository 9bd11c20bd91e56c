package engine

import (
	"fmt"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// free is a Free.
type free struct {
	onHost
	views []*coherence.Buffer
}

// free releases data once the earlier tasks that use it have finished.
func (g *Group) free(h *access.Handle) {
	var s Submission
	k := new(free)
	beginOperation(&s, g, k, h)
	if h != nil && h.Kind == access.Lent {
		s.refuse(fmt.Errorf("data %v is lent, not owned: Wait hands it back", h))
	}
	if h != nil && h.Whole != nil {
		s.refuse(fmt.Errorf("data %v is a view: free the whole", h))
	}
	if h != nil && s.round.enclosingArgument(h) != nil {
		s.refuse(fmt.Errorf("data %v is the enclosing task's: free it in that task's group", h))
	}
	refusal := s.collect()
	if s.err != nil {
		s.round.views = s.round.views[:0] // a Free that makes no sense spoils nothing
	}
	for _, v := range s.round.views {
		v.datum.freed = true // if the group is shut, the collector releases the data
		k.views = v.datum.viewBuffers()
		s.round.temporaries.forget(v.datum)
	}
	s.conclude(refusal)
}

func (*free) describe() traits {
	return traits{name: "runtime.Free", signature: writesOne, queue: forOperations, uncancellable: true}
}

func (k *free) run(e *cpuExecutor, t *graph.Task) {
	detach(k.views)
	t.Uses[0].Buffer.Release()
	e.skip(t, nil)
}
