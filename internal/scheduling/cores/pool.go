// Package cores hands ready tasks to the goroutines that run them on the CPU.
//
// Each worker has a ring of its own, claims and links batches from the groups'
// logs when that runs dry, and steals from the others. Claimed tasks go into the
// ring before any of them runs, so a long one holds none of the rest up.
package cores

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Pool is the CPU workers of one runtime.
type Pool struct {
	rings []*ring
	feeds feedShards
	start func(*Worker)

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
}

// NewPool makes n workers. It calls start for each of them, and for each spare
// later on. That must start a goroutine that takes the worker's tasks.
func NewPool(n int, start func(*Worker)) *Pool {
	p := &Pool{feeds: newFeedShards(n), start: start}
	p.shared.top.Store(noRank)
	for range n {
		p.rings = append(p.rings, new(ring))
	}
	for seat, own := range p.rings {
		start(newWorker(p, seat, own))
	}
	return p
}

// Announce tells the workers that f's log has a new task. Its submitter calls it.
func (p *Pool) Announce(f *Feed) {
	// A listed feed counts as work to find, so only its listing adds any.
	if !f.listed.Load() && p.feeds.list(f) {
		p.sleepers.wake(1)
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
	if p.blocked.Add(1) > p.spares.Load() {
		p.spares.Add(1)
		p.start(newWorker(p, NoSeat, nil))
	}
}

// Unblock undoes Block.
func (p *Pool) Unblock() {
	p.sparesMu.Lock()
	defer p.sparesMu.Unlock()
	p.blocked.Add(-1)
}

func (p *Pool) hasSurplus() bool { return p.spares.Load() > p.blocked.Load() }

// dismissSpare reports whether the calling spare must stop.
func (p *Pool) dismissSpare() bool {
	if !p.hasSurplus() {
		return false
	}
	p.sparesMu.Lock()
	defer p.sparesMu.Unlock()
	surplus := p.hasSurplus()
	if surplus {
		p.spares.Add(-1)
	}
	return surplus
}

// Close makes every worker's Search return nil. No task may be left.
func (p *Pool) Close() { p.sleepers.close() }

// wakeIfWork is the last look that the sleepers' protocol asks for.
func (p *Pool) wakeIfWork(tasks int) {
	if !p.feeds.empty() || !p.offers.empty() || p.hasQueuedTasks() {
		p.sleepers.wake(tasks)
	}
}
