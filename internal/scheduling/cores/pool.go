// Package cores hands ready tasks to the goroutines that run them on the CPU.
//
// Each worker has a ring of its own, claims and links batches from the groups'
// logs when that runs dry, and steals from the others. Claimed tasks go into the
// ring before any of them runs, so a long one holds none of the rest up.
package cores

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Pool is the CPU workers of one runtime.
type Pool struct {
	// rings has one for each seat, and then as many for spares.
	rings []*ring
	seats int
	feeds feedShards
	nests []Nest
	// nested says that some nest has been used.
	nested atomic.Bool
	start  func(*Worker)

	_        [64]byte
	sleepers sleepers
	_        [64]byte
	shared   sharedQueue
	_        [64]byte
	offers   offers
	_        [64]byte

	// Each blocked task is made up for by a spare worker. Both change under sparesMu.
	sparesMu        sync.Mutex
	blocked, spares atomic.Int32
	// freeRings are those that no spare has. sparesMu guards them.
	freeRings []*ring
}

// NewPool makes n workers. It calls start for each of them, and for each spare
// later on. That must start a goroutine that takes the worker's tasks.
func NewPool(n int, start func(*Worker)) *Pool {
	p := &Pool{seats: n, feeds: newFeedShards(n), nests: make([]Nest, n), start: start}
	p.shared.top.Store(noRank)
	for range 2 * n {
		p.rings = append(p.rings, new(ring))
	}
	p.freeRings = slices.Clone(p.rings[n:])
	for seat := range n {
		p.nests[seat].Index = seat
	}
	for seat := range n {
		start(newWorker(p, seat, p.rings[seat]))
	}
	return p
}

// ringsInUse returns all that may have tasks. A spare empties its own before it stops.
func (p *Pool) ringsInUse() []*ring {
	if p.spares.Load() == 0 {
		return p.rings[:p.seats]
	}
	return p.rings
}

// Announce tells the workers that f's log has a new task. Its submitter calls it.
func (p *Pool) Announce(f *Feed) {
	// A listed feed counts as work to find, so only its listing adds any.
	if !f.listed.Load() && p.list(f) {
		p.sleepers.wake(1)
	}
}

func (p *Pool) list(f *Feed) bool {
	if f.Nest == nil {
		return p.feeds.list(f)
	}
	if !p.nested.Load() {
		p.nested.Store(true)
	}
	return f.Nest.list(f)
}

// share queues ready tasks where any worker finds them.
func (p *Pool) share(tasks []*graph.Task) {
	if len(tasks) > 0 {
		p.shared.push(tasks...)
		p.sleepers.wake(len(tasks))
	}
}

// Push queues a ready task.
func (p *Pool) Push(t *graph.Task) {
	p.shared.push(t)
	p.sleepers.wake(1)
}

// Block gives up the place of a task that is about to wait, until Unblock.
// The task then finishes beside the spare's current one, so it never has to wait
// for its place back.
func (p *Pool) Block() {
	p.sparesMu.Lock()
	defer p.sparesMu.Unlock()
	if p.blocked.Add(1) <= p.spares.Load() {
		return
	}
	p.spares.Add(1)
	spare := newWorker(p, NoSeat, nil)
	if last := len(p.freeRings) - 1; last >= 0 {
		spare.ring, p.freeRings = p.freeRings[last], p.freeRings[:last]
	}
	p.start(spare)
}

// Unblock undoes Block.
func (p *Pool) Unblock() {
	p.sparesMu.Lock()
	defer p.sparesMu.Unlock()
	p.blocked.Add(-1)
}

func (p *Pool) hasSurplus() bool { return p.spares.Load() > p.blocked.Load() }

// dismissSpare reports whether the calling spare, whose ring is empty, must stop.
func (p *Pool) dismissSpare(w *Worker) bool {
	if !p.hasSurplus() {
		return false
	}
	p.sparesMu.Lock()
	defer p.sparesMu.Unlock()
	surplus := p.hasSurplus()
	if surplus {
		p.spares.Add(-1)
	}
	if surplus && w.ring != nil {
		p.freeRings = append(p.freeRings, w.ring)
	}
	return surplus
}

// Close makes every worker's Search return nil. No task may be left.
func (p *Pool) Close() { p.sleepers.close() }

// Idle returns how many workers have no task at the moment.
func (p *Pool) Idle() int { return p.sleepers.idle() }

// wakeIfWork is the last look that the sleepers' protocol asks for.
func (p *Pool) wakeIfWork(tasks int) {
	if !p.feeds.empty() || !p.offers.empty() || p.hasQueuedTasks() {
		p.sleepers.wake(tasks)
	}
}
