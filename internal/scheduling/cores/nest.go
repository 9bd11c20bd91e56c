package cores

import (
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Nest lists the feeds of the groups that are nested in one worker's tasks, outermost first.
//
// A task that waits for such a group takes that group's tasks itself, one at a time, so a recursion goes depth first
// and touches nothing that another worker writes. Idle workers claim from the front, where the largest pieces are.
type Nest struct {
	feeds
	// turnEnd is when a waiting task next looks for other groups' tasks.
	turnEnd atomic.Int64
	// Index is the nest's place in the pool.
	Index int
	_     [48]byte
}

// AnyNest returns a nest for a goroutine that has no seat.
func (p *Pool) AnyNest() *Nest { return &p.nests[rand.N(len(p.nests))] }

// Nest returns the nest for the groups of the worker's tasks.
func (w *Worker) Nest() *Nest {
	if w.Seat == NoSeat {
		return w.pool.AnyNest()
	}
	return &w.pool.nests[w.Seat]
}

// NextOwn is Worker.Next for a task that waits for the nested group with a feed. released are ready tasks of that
// group. It returns nil if the waiting task should give up its place instead: the group has no task at hand, or it is another's turn.
func (p *Pool) NextOwn(f *Feed, released []*graph.Task, now time.Duration) *graph.Task {
	if int64(now) >= f.Nest.turnEnd.Load() && p.endNestedTurn(f, now) {
		left := f.LinkAll(released)
		if len(left) == 0 { // the task will go on, so its next wait must give way
			f.Nest.turnEnd.Store(0)
		}
		p.share(left)
		return nil
	}
	if len(released) > 0 {
		p.share(released[1:])
		return released[0]
	}
	for more := true; more; {
		var t *graph.Task
		t, more = f.ClaimOne()
		if !more {
			f.Nest.withdraw(f)
		}
		if t != nil && t.Link() {
			return t
		}
	}
	return nil
}

// endNestedTurn reports whether a task is ready that a recursion must give way to.
func (p *Pool) endNestedTurn(f *Feed, now time.Duration) bool {
	f.Nest.turnEnd.Store(int64(now + turn))
	p.share(graph.LinkBatch(p.feeds.claim(now, f), nil))
	// A worker does not come back to its ring before the recursion ends. A spare has no nest of its own, so this may be any spare's.
	p.shareRing(p.rings[f.Nest.Index])
	for _, spare := range p.ringsInUse()[p.seats:] {
		p.shareRing(spare)
	}
	return p.shared.hasRival(f.Owner) || p.shared.hasAbove(0)
}

func (p *Pool) shareRing(r *ring) {
	for !r.empty() {
		p.share(r.steal(nil, ringSize))
	}
}

// claimNested returns a batch from any nest.
func (p *Pool) claimNested(now time.Duration, skip *Feed) []graph.Task {
	if !p.nested.Load() {
		return nil
	}
	for i, first := 0, rand.IntN(len(p.nests)); i < len(p.nests); i++ {
		if batch := p.nests[(first+i)%len(p.nests)].claim(now, skip); len(batch) > 0 {
			return batch
		}
	}
	return nil
}

func (p *Pool) nestsAreEmpty() bool {
	for i := 0; i < len(p.nests) && p.nested.Load(); i++ {
		if p.nests[i].count.Load() > 0 {
			return false
		}
	}
	return true
}
