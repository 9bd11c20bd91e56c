package fleet

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/sched"
)

// deviceSeats is enough to keep copies and kernels overlapping.
const deviceSeats = 4

// maxHanding bounds the stack. A task that cannot use its seat passes it on from within Settings.Seated, and so may a whole line.
const maxHanding = 64

// lobby holds the tasks that may go to whichever place is free first.
//
// Each place has a few seats for such tasks. One takes a free seat or waits in line,
// and keeps the seat until it ends, when the seat passes straight to one that waits.
// Both happen under one lock, so no seat is free while a task could use it. Tasks with
// a fixed place take no seat, so they cannot keep the lobby from being served.
type lobby struct {
	mu    sync.Mutex
	taken [coherence.MaxDevices + 1]int
	// lines has the one that was served longest ago first.
	lines  []*line
	served uint
	// due have seats, and wait for one of the handing calls of handOver.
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

func (f *Fleet) seats(index int) int {
	if index == coherence.Host {
		return f.settings.Workers
	}
	return deviceSeats
}

// enter seats a task, or reports false and passes it to Settings.Seated later.
func (f *Fleet) enter(p *Placement, places uint64, home int) bool {
	l := &f.lobby
	l.mu.Lock()
	defer l.mu.Unlock()
	for rest := places; rest != 0; rest &= rest - 1 {
		index := bits.TrailingZeros64(rest)
		if l.taken[index] < f.seats(index) && (!p.seated || index == home || p.seat != home && l.taken[index] < l.taken[p.seat]) {
			p.seated, p.seat = true, index
		}
	}
	if p.seated {
		l.taken[p.seat]++
		return true
	}
	at := slices.IndexFunc(l.lines, func(other *line) bool { return other.places == places && other.home == home })
	if at < 0 {
		at, l.lines = len(l.lines), append(l.lines, &line{places: places, home: home})
	}
	l.lines[at].tasks.Push(p, p.Task)
	return false
}

func (f *Fleet) unseat(p *Placement) {
	if !p.seated {
		return
	}
	p.seated = false
	if next := f.lobby.pass(p.seat); next != nil {
		next.seated, next.seat = true, p.seat
		f.handOver(next.Task)
	}
}

// handOver calls Settings.Seated, or leaves that to a call that is under way.
func (f *Fleet) handOver(t *graph.Task) {
	l := &f.lobby
	l.mu.Lock()
	if l.due = append(l.due, t); l.handing < maxHanding {
		for l.handing++; len(l.due) > 0; l.mu.Lock() {
			t = l.due[0]
			l.due = slices.Delete(l.due, 0, 1)
			l.mu.Unlock()
			f.settings.Seated(t)
		}
		l.handing--
	}
	l.mu.Unlock()
}

// pass returns the task that gets a seat, or frees the seat.
func (l *lobby) pass(seat int) *Placement {
	l.mu.Lock()
	defer l.mu.Unlock()
	best := -1
	for i, candidate := range l.lines {
		eligible := candidate.places&(1<<seat) != 0 && candidate.tasks.Len() > 0
		if eligible && (best < 0 || l.served%graph.FairShare != 0 && candidate.before(l.lines[best], seat)) {
			best = i
		}
	}
	if best < 0 {
		l.taken[seat]--
		return nil
	}
	chosen := l.lines[best]
	l.lines, l.served = append(slices.Delete(l.lines, best, best+1), chosen), l.served+1
	return chosen.tasks.Pop()
}

// before reports whether a place should serve one line before another: by rank, and then its own before it steals.
func (l *line) before(other *line, seat int) bool {
	own := func(l *line) bool { return l.home == seat || l.home == sched.Anywhere }
	if mine, theirs := l.tasks.TopRank(), other.tasks.TopRank(); mine != theirs {
		return mine.Compare(theirs) > 0
	}
	return own(l) && !own(other)
}
