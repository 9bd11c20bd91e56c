package placement

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/sched"
)

// deviceSlots is enough to keep copies and kernels overlapping.
const deviceSlots = 4

// maxHanding bounds the stack. A task that cannot use its slot passes it on from within Settings.Resume, and so may a whole line.
const maxHanding = 64

// waitQueue holds the tasks that may go to whichever place is free first.
//
// Each place has a few slots for such tasks. One takes a free slot or waits in line,
// and keeps the slot until it ends, when the slot passes straight to one that waits.
// Both happen under one lock, so no slot is free while a task could use it. Tasks with
// a fixed place take no slot, so they cannot keep the waitQueue from being served.
type waitQueue struct {
	mu    sync.Mutex
	taken [coherence.MaxDevices + 1]int
	// lines has the one that was served longest ago first.
	lines  []*line
	served uint
	// due have slots, and wait for one of the handing calls of handOver.
	due     []*graph.Task
	handing int
}

// line is the tasks that have the same places, by memory index.
type line struct {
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

// enter slots a task, or reports false and passes it to Settings.Resume later.
func (pl *Placer) enter(p *Placement, places uint64, home int) bool {
	l := &pl.waiting.slots
	l.mu.Lock()
	defer l.mu.Unlock()
	for rest := places; rest != 0; rest &= rest - 1 {
		index := bits.TrailingZeros64(rest)
		if l.taken[index] < pl.slots(index) && (!p.hasSlot || index == home || p.slot != home && l.taken[index] < l.taken[p.slot]) {
			p.hasSlot, p.slot = true, index
		}
	}
	if p.hasSlot {
		l.taken[p.slot]++
		return true
	}
	at := slices.IndexFunc(l.lines, func(other *line) bool { return other.places == places && other.home == home })
	if at < 0 {
		at, l.lines = len(l.lines), append(l.lines, &line{places: places, home: home})
	}
	l.lines[at].tasks.Push(p, p.Task)
	return false
}

func (pl *Placer) leaveSlot(p *Placement) {
	if !p.hasSlot {
		return
	}
	p.hasSlot = false
	if next := pl.waiting.slots.pass(p.slot); next != nil {
		next.hasSlot, next.slot = true, p.slot
		pl.handOver(next.Task)
	}
}

// handOver calls Settings.Resume, or leaves that to a call that is under way.
func (pl *Placer) handOver(t *graph.Task) {
	l := &pl.waiting.slots
	l.mu.Lock()
	l.due = append(l.due, t)
	if l.handing < maxHanding {
		for l.handing++; len(l.due) > 0; l.mu.Lock() {
			t = l.due[0]
			l.due = slices.Delete(l.due, 0, 1)
			l.mu.Unlock()
			pl.settings.Resume(t)
		}
		l.handing--
	}
	l.mu.Unlock()
}

// pass returns the task that gets a slot, or frees the slot.
func (l *waitQueue) pass(slot int) *Placement {
	l.mu.Lock()
	defer l.mu.Unlock()
	best := -1
	for i, candidate := range l.lines {
		eligible := candidate.places&(1<<slot) != 0 && candidate.tasks.Len() > 0
		if eligible && (best < 0 || l.served%graph.FairShare != 0 && candidate.before(l.lines[best], slot)) {
			best = i
		}
	}
	if best < 0 {
		l.taken[slot]--
		return nil
	}
	chosen := l.lines[best]
	l.lines, l.served = append(slices.Delete(l.lines, best, best+1), chosen), l.served+1
	return chosen.tasks.Pop()
}

// before reports whether a place should serve one line before another: by rank, and then its own before it steals.
func (l *line) before(other *line, slot int) bool {
	own := func(l *line) bool { return l.home == slot || l.home == sched.Anywhere }
	if mine, theirs := l.tasks.TopRank(), other.tasks.TopRank(); mine != theirs {
		return mine.Compare(theirs) > 0
	}
	return own(l) && !own(other)
}
