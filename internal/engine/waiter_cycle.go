package engine

import (
	"sync"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// taskWait is a wait for some of a round's tasks, on which other tasks depend.
type taskWait struct {
	round *round
	// only, if not nil, is the one call that is waited for.
	only *call
	// tasks cannot finish until the wait does.
	tasks []*graph.Task
}

// taskWaits lists the waits that have looked for a cycle, in any runtime, by their rounds.
var taskWaits = struct {
	sync.Mutex
	byRound map[*round]map[*taskWait]bool
}{byRound: map[*round]map[*taskWait]bool{}}

// closesCycle reports whether the wait can never end. If it can, it stays listed until unlist, so that others can see through it.
func (w *taskWait) closesCycle() bool {
	w.round.group.rt.linkAll()
	taskWaits.Lock()
	defer taskWaits.Unlock()
	if taskWaits.byRound[w.round] == nil {
		taskWaits.byRound[w.round] = map[*taskWait]bool{}
	}
	taskWaits.byRound[w.round][w] = true
	cycle := w.holdsItselfUp()
	if cycle {
		w.remove() // so that no other wait in the cycle fails too
	}
	return cycle
}

// holdsItselfUp follows all that cannot end before the wait does, through any chain of waits.
func (w *taskWait) holdsItselfUp() bool {
	seen := map[*taskWait]bool{w: true}
	for queue := []*taskWait{w}; len(queue) > 0; queue = queue[1:] {
		for t := range graph.Downstream(queue[0].tasks) {
			c := callOf(t)
			for other := range taskWaits.byRound[c.round] {
				switch {
				case other.only != nil && other.only != c:
				case other == w:
					return true
				case !seen[other]:
					seen[other] = true
					queue = append(queue, other)
				}
			}
		}
	}
	return false
}

func (w *taskWait) unlist() {
	taskWaits.Lock()
	defer taskWaits.Unlock()
	w.remove()
}

func (w *taskWait) remove() {
	delete(taskWaits.byRound[w.round], w)
	if len(taskWaits.byRound[w.round]) == 0 {
		delete(taskWaits.byRound, w.round)
	}
}

// linkAll makes every edge visible.
func (rt *Runtime) linkAll() {
	for _, r := range rt.rounds.all() {
		rt.dispatchAll(r.feed.LinkAll(nil))
	}
}
