package engine

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// progress counts finished tasks, and wakes those who wait for a count.
//
// A waiter lowers wakeAt and then reads finished; a finisher raises finished and
// then reads wakeAt. One of them sees the other's write, so no wake-up is lost.
// All waiters wake together, and each must check its own count again.
type progress struct {
	finished, wakeAt atomic.Uint64
	// retireAt, if not 0, is the count at which a round that ended early has no task left.
	retireAt atomic.Uint64
	// entered counts those who may be running the round's Go code, and leaving says that a waiter wants to know when none is.
	entered atomic.Int32
	leaving atomic.Bool
	// enqueued counts the tasks on devices' streams. It is exact while nobody has entered.
	enqueued atomic.Int32
	// waitedForDevices says that a waiter has given those deviceGrace since the cancellation.
	waitedForDevices atomic.Bool
	_                [24]byte

	wakeMu  sync.Mutex
	waiters []chan struct{}
}

// credit counts n more tasks as finished, and reports whether that woke someone.
func (r *round) credit(n uint64) bool {
	finished := r.finished.Add(n)
	r.retireIfFinished(finished)
	if finished < r.wakeAt.Load() {
		return false
	}
	r.wake()
	return true
}

// enter says that the caller may run the round's Go code until it calls leave. See round_end.go.
func (p *progress) enter() { p.entered.Add(1) }

func (p *progress) leave() {
	if p.entered.Add(-1) == 0 && p.leaving.Load() {
		p.wake()
	}
}

func (p *progress) wake() {
	p.wakeMu.Lock()
	defer p.wakeMu.Unlock()
	p.wakeAt.Store(math.MaxUint64)
	for _, woken := range p.waiters {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
	p.waiters = p.waiters[:0]
}

// alarm fills woken, which has room for one, no later than when finished reaches
// count, provided that the caller then finds it has not yet.
func (p *progress) alarm(count uint64, woken chan struct{}) {
	p.wakeMu.Lock()
	defer p.wakeMu.Unlock()
	p.wakeAt.Store(min(count, p.wakeAt.Load()))
	if !slices.Contains(p.waiters, woken) {
		p.waiters = append(p.waiters, woken)
	}
}
