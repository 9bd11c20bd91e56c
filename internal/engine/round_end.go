package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// A round ends when its tasks have all finished. A cancelled round need not wait that long. Its
// tasks may be queued behind another group's, in the graph or on a device, and those can take
// any time. So it ends as soon as nothing is at work on the program's memory for it, and leaves its
// other tasks behind. They keep their place in the graph, which keeps later tasks in order, and
// are skipped when their turn comes, or finish on their device. The last one retires the round.
//
// Whoever is about to run a task's Go code enters its round first, and then asks whether the group is
// cancelled. Whoever ends the round has seen the cancellation, and then finds that nobody has entered.

// tryEnd ends the round if it can, and reports whether it has ended. It needs Group.mu.
func (r *round) tryEnd() bool {
	if r.ended {
		return true
	}
	r.closeReductions()
	switch {
	case r.finished.Load() == r.feed.Len():
		r.end()
	case r.mayLeave():
		r.endEarly()
	}
	return r.ended
}

// wantSlicesOnHost lets devices send each lent slice home right behind the last task that writes it, or as a parcel. It needs Group.mu.
func (r *round) wantSlicesOnHost() {
	if !r.offloads {
		return
	}
	for _, d := range r.borrowed {
		if d.lent.Writes() {
			d.whole.wantOnHost()
		}
		if !d.viewed && !d.reduced {
			d.buffers.LastUsedBy(d.whole.history.SoleLast())
		}
	}
}

// wantOnHost asks for an early download behind the view's last writer, unless another view may have been written since.
func (v *view) wantOnHost() {
	if serial, at := v.history.Writer(); v.datum.parts == nil || at == v.datum.uses {
		v.buffer.WantOnHost(serial)
	}
}

// deviceGrace is how long a cancelled round waits for its kernels that are behind another group's.
// They are usually about to run, and the slices can then be handed back with their results.
const deviceGrace = 2 * time.Millisecond

// mayLeave reports whether the round is cancelled, and none of its tasks is running or about to. If that
// may change, the round's waiters are woken. Messages use memory while no goroutine has them.
func (r *round) mayLeave() bool {
	if !r.group.cancelled() || r.hasMessages.Load() {
		return false
	}
	r.leaving.Store(true)
	return r.entered.Load() == 0 && (r.enqueued.Load() == 0 || r.waitedForDevices.Load() && r.isBehindOthers())
}

// isBehindOthers reports whether the devices are at work, and only for other rounds.
func (r *round) isBehindOthers() bool {
	var own, others bool
	r.group.rt.devices.Inspect(func(_ string, work runner.Work) {
		running := work.Tasks
		if work.EndsLong {
			running = running[len(running)-1:]
		}
		if slices.ContainsFunc(running, func(t *graph.Task) bool { return callOf(t).round != r }) {
			others = true
		} else {
			own = true
		}
	})
	return others && !own
}

// end ends a round whose tasks have all finished.
func (r *round) end() {
	r.fetchLentSlices(func(d *datum) bool { return !d.buffers.CurrentIn(coherence.Host) }, r.fetch)
	if r.offloads {
		r.noteUploads()
	}
	r.close()
	r.retire()
}

func (r *round) fetch(d *datum, done func(error)) {
	coherence.Fetch([]coherence.Use{{Buffer: d.whole.buffer, Mode: access.Read}}, &r.group.book, done)
}

// endEarly ends a round that leaves tasks behind.
func (r *round) endEarly() {
	r.group.cutShort.Store(true)
	enqueued := r.enqueued.Load() > 0
	handBack := func(d *datum, done func(error)) { d.buffers.HandBack(enqueued, &r.group.book, done) }
	r.fetchLentSlices(func(d *datum) bool { return d.buffers.Offloaded() }, handBack)
	r.close()
	r.signalLeftBehind()
	r.resumeWaitingTasks()
	r.group.rt.leaveBehind(r)
	r.retireAt.Store(r.feed.Len())
	r.retireIfFinished(r.finished.Load())
}

// fetchLentSlices calls bring for each lent slice that needs it, and waits for them all.
func (r *round) fetchLentSlices(needs func(*datum) bool, bring func(*datum, func(error))) {
	var copies *sync.WaitGroup
	for _, d := range r.borrowed {
		if !needs(d) {
			continue
		}
		if copies == nil {
			copies = new(sync.WaitGroup)
		}
		copies.Add(1)
		done := copies.Done
		bring(d, func(err error) {
			if err != nil {
				r.addUnmarked(fmt.Errorf("starling: data %v could not be handed back: %w", d.handle, err))
			}
			done()
		})
	}
	if copies != nil {
		copies.Wait()
	}
}

// close is the part of a round's end that the program can see.
func (r *round) close() {
	g := r.group
	for _, d := range r.borrowed {
		d.giveBack()
	}
	r.temporaries.each((*datum).endUse)
	r.forgetIdleViews()
	r.closeCounts()
	r.stopContext()
	r.ended = true
	r.undelivered, r.report = r.failures.report()
	if r.span.Begun() {
		r.span.End(clock.Now(), g.withCancellation(r.report))
	}
	r.handle = nil
	r.endBudget()
	r.endCycleWatch()
	r.replays = replayStorage{}
	g.endChanges()
	g.round.Store(nil)
	if g.scope != nil {
		g.scope.remove(r)
	}
}

// retireIfFinished retires a round that ended early, once, when a count of its finished tasks is the last.
func (r *round) retireIfFinished(finished uint64) {
	if finished == 0 || r.retireAt.Load() != finished || !r.retireAt.CompareAndSwap(finished, 0) {
		return
	}
	rt := r.group.rt
	late, _ := r.failures.report()
	late = slices.DeleteFunc(late, func(err error) bool { return errors.Is(err, ErrSpoiled) })
	rt.uncollected.add(&unreported{undelivered: r.group.withoutCancellations(late)})
	r.retire()
	rt.leftBehind.remove(r)
}

// retire frees what the round's tasks used.
func (r *round) retire() {
	for _, d := range r.borrowed {
		d.release()
	}
	r.temporaries.each(func(d *datum) { d.buffers.Release() })
	r.recycle()
	r.desk, r.contexts = nil, nil
	r.feed.Seal()
	r.group.rt.rounds.remove(r)
}
