package engine

import (
	goruntime "runtime"
	"sync/atomic"
	"weak"
)

// A program may get its result with Read, and drop the group with no Wait. Its round would stay in
// the registry for good. So each time that the registry has doubled, a sweep ends the rounds that can
// have no more tasks: those that are cancelled, and those whose group the program has dropped.
const (
	// minSweep is the rounds in one shard of the registry that are never worth a sweep.
	minSweep = 4
	// minCollection is the fewest idle rounds that are worth a garbage collection, to find which are dropped.
	minCollection = 128
)

type sweeper struct {
	running atomic.Bool
	// collectAt is the idle rounds from which a collection is due. Only the running sweep uses it.
	collectAt int
}

// startSweep is called for a round that has begun, so Close waits for the sweep.
func (rt *Runtime) startSweep() {
	if rt.sweeper.running.Swap(true) {
		return
	}
	rt.sweeps.Go(func() {
		defer rt.sweeper.running.Store(false)
		rt.sweep()
		for rt.rounds.crowded() { // by the rounds that began during a collection
			rt.sweep()
		}
	})
}

func (rt *Runtime) sweep() {
	s := &rt.sweeper
	left, idle := endForgotten(rt.rounds.all())
	if idle >= max(minCollection, s.collectAt) {
		goruntime.GC()
		left, idle = endForgotten(left)
		s.collectAt = 2 * idle
	}
	var most int64
	inShard := map[*registryShard]int64{}
	for _, r := range left {
		inShard[r.group.shard]++
		most = max(most, inShard[r.group.shard])
	}
	rt.rounds.sweepAt.Store(2 * most)
}

// endForgotten returns the rounds that it has not ended, and how many of those have no task.
func endForgotten(rounds []*round) (left []*round, idle int) {
	for _, r := range rounds {
		// A nested round is ended by its task, which gets its failures.
		if g := r.group; g.scope != nil || r.awaited.Load() || !g.mu.TryLock() {
			left = append(left, r)
			continue
		}
		if r.ended || !r.endIfForgotten() {
			left = append(left, r)
		}
		if !r.ended && r.finished.Load()+uint64(len(r.reductions)) >= r.feed.Len() {
			idle++
		}
		r.group.mu.Unlock()
	}
	return left, idle
}

// endIfForgotten ends the round if its group is dropped or cancelled, and reports whether it did. The caller holds Group.mu.
func (r *round) endIfForgotten() bool {
	g := r.group
	if r.handle != nil {
		r.weakHandle = weak.Make(r.handle)
		r.handle = nil
	}
	dropped := r.weakHandle.Value() == nil
	if !dropped && !g.cancelled() || !r.tryEnd() {
		return false
	}
	g.keepUnreported(r)
	if dropped {
		g.rt.book.Warn("a group was dropped with no Wait or Close, and held its data until a garbage collection: defer its Close")
	}
	return true
}
