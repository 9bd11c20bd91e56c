package engine

import (
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Tasks that commute take turns in the order in which they become ready. Each then
// follows the last one to have taken a turn on each of its buffers, by an ordinary
// edge, so a device can run them back to back. A task takes all its turns at once,
// and only behind tasks that were ready before it, so the edges form no cycle.

// takeTurns reports whether the caller still holds a task that commutes. If not, the task is dispatched again in its turn.
func (rt *Runtime) takeTurns(t *graph.Task) bool {
	var storage [4]graph.Ref
	before := storage[:0]
	rt.turns.Lock()
	for _, use := range t.Uses {
		if b := use.Buffer; use.Mode&access.Commutes != 0 {
			if b.Turn == nil {
				b.Turn = new(graph.Ref)
			}
			last := b.Turn.(*graph.Ref)
			before = append(before, *last)
			*last = t.Ref()
		}
	}
	rt.turns.Unlock()
	return t.FollowLate(before)
}
