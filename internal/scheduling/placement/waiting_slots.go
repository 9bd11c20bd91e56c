package placement

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/sched"
)

// deviceSlots is the number of slots that a device has: enough to keep copies and kernels overlapping.
const deviceSlots = 4

// maxHanding bounds the calls of handOver that are under way, and so the stack. A task that cannot use
// its slot passes it on from within Settings.Resume, and so may every task that waits.
const maxHanding = 64

// waitQueue holds the tasks that may go to whichever place is free first.
//
// Each place has a few slots for such tasks. A task takes a free slot or waits for one,
// and keeps the slot until it ends, when the slot passes straight to one that waits.
// Both happen under one lock, so no slot is free while a task could use it. Tasks with
// a fixed place take no slot, so they cannot starve the tasks that wait here.
type waitQueue struct {
	mu    sync.Mutex
	taken [coherence.MaxDevices + 1]int
	// subqueues are in the order that they were last served, oldest first.
	subqueues []*subqueue
	served    uint
	// due are tasks that have been given a slot and are yet to be resumed. handing counts the calls of handOver that are resuming them.
	due     []*graph.Task
	handing int
}

// subqueue is the waiting tasks that have the same places and home. places has a bit for each memory node.
type subqueue struct {
	places uint64
	// home is the place that they prefer, or sched.Anywhere.
	home  int
	tasks graph.Queue[*Placement]
}

func (pl *Placer) slots(index int) int {
	if index == coherence.Host {
		return pl.settings.Workers
	}
	return deviceSlots
}

// takeSlot gives a task a slot in one of some places. If none is free it reports false, and queues the task for Settings.Resume.
func (pl *Placer) takeSlot(p *Placement, places uint64, home int) bool {
	q := &pl.waiting.slots
	q.mu.Lock()
	defer q.mu.Unlock()
	for rest := places; rest != 0; rest &= rest - 1 {
		index := bits.TrailingZeros64(rest)
		if q.taken[index] < pl.slots(index) && (!p.hasSlot || index == home || p.slot != home && q.taken[index] < q.taken[p.slot]) {
			p.hasSlot, p.slot = true, index
		}
	}
	if p.hasSlot {
		q.taken[p.slot]++
		return true
	}
	at := slices.IndexFunc(q.subqueues, func(other *subqueue) bool { return other.places == places && other.home == home })
	if at < 0 {
		at = len(q.subqueues)
		q.subqueues = append(q.subqueues, &subqueue{places: places, home: home})
	}
	q.subqueues[at].tasks.Push(p, p.Task)
	return false
}

// releaseSlot passes the task's slot, if it has one, to the next task that waits for it.
func (pl *Placer) releaseSlot(p *Placement) {
	if !p.hasSlot {
		return
	}
	p.hasSlot = false
	if next := pl.waiting.slots.passSlot(p.slot); next != nil {
		next.hasSlot, next.slot = true, p.slot
		pl.handOver(next.Task)
	}
}

// handOver calls Settings.Resume for a task that has been given a slot, or leaves that to a call that is under way.
func (pl *Placer) handOver(t *graph.Task) {
	q := &pl.waiting.slots
	q.mu.Lock()
	q.due = append(q.due, t)
	if q.handing < maxHanding {
		q.handing++
		for len(q.due) > 0 {
			t = q.due[0]
			q.due = slices.Delete(q.due, 0, 1)
			q.mu.Unlock()
			pl.settings.Resume(t)
			q.mu.Lock()
		}
		q.handing--
	}
	q.mu.Unlock()
}

// passSlot returns the waiting task that gets a place's slot. If there is none it frees the slot, and returns nil.
func (q *waitQueue) passSlot(slot int) *Placement {
	q.mu.Lock()
	defer q.mu.Unlock()
	best := -1
	for i, candidate := range q.subqueues {
		eligible := candidate.places&(1<<slot) != 0 && candidate.tasks.Len() > 0
		if eligible && (best < 0 || q.served%graph.FairShare != 0 && candidate.before(q.subqueues[best], slot)) {
			best = i
		}
	}
	if best < 0 {
		q.taken[slot]--
		return nil
	}
	chosen := q.subqueues[best]
	q.subqueues = append(slices.Delete(q.subqueues, best, best+1), chosen)
	q.served++
	return chosen.tasks.Pop()
}

// before reports whether a place should serve s before other: the higher rank first, and then its own tasks before those it would steal.
func (s *subqueue) before(other *subqueue, slot int) bool {
	own := func(s *subqueue) bool { return s.home == slot || s.home == sched.Anywhere }
	if mine, theirs := s.tasks.TopRank(), other.tasks.TopRank(); mine != theirs {
		return mine.Compare(theirs) > 0
	}
	return own(s) && !own(other)
}
