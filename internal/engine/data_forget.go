package engine

import (
	"slices"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/box"
)

// A view whose tasks have all finished orders nothing, and all else that is known of its elements is kept by
// the datum. So it can be forgotten, and made again if it is used again. A handle may still point to it, but
// it grants nothing, so the next task with that handle looks it up afresh.
//
// A datum is swept when its views have grown by a half, and by spareViews at least, which keeps the cost for each
// constant. That is at the end of a submitter's turn, when no draft or replay has a view that its history does not
// show. Data that a round has swept is swept again when the round ends, to drop the views that were in flight.
//
// A program that goes round and round a large grid would lose each tile before it came back to it. So a datum
// remembers a sample of the extents that it has forgotten, and puts the next sweep off when they return.
const (
	spareViews = 1024
	// tracedViews is how many views data keeps while tasks are traced, because the trace shows finished predecessors too.
	tracedViews = 1 << 16
	// One forgotten extent in sampleEvery is remembered, up to maxSample of them.
	sampleEvery = 32
	maxSample   = 1024
)

// ForgetEagerly is for tests. Data that gets its first view while it is set is swept at every turn, and has crowds of two.
var ForgetEagerly atomic.Bool

// forgetting is a datum's state between sweeps.
type forgetting struct {
	// spare is the least growth between sweeps, and sweepAt the number of views past which the next is due.
	spare, sweepAt int
	// sweptAt is the datum's count of uses at the last sweep.
	sweptAt   uint64
	forgotten int
	sample    map[box.Box]bool
}

func (f *forgetting) noteMade(extent box.Box) {
	if f.sample[extent] && f.spare > 0 {
		delete(f.sample, extent)
		f.sweepAt += sampleEvery + sampleEvery/2 // it stands for that many, give or take
	}
}

func (f *forgetting) noteForgotten(extent box.Box) {
	f.forgotten++
	if f.forgotten%sampleEvery != 0 {
		return
	}
	if f.sample == nil || len(f.sample) == maxSample {
		f.sample = map[box.Box]bool{}
	}
	f.sample[extent] = true
}

func (p *parts) overfull() bool { return len(p.byExtent) > p.sweepAt }

// keepsViews reports whether a trace needs the views of some data.
func (r *round) keepsViews(d *datum) bool {
	return len(d.parts.byExtent) < tracedViews && r.group.rt.observer.session.Load() != nil
}

// scheduleSweep has overfull data swept at the end of the submitter's turn.
func (r *round) scheduleSweep(d *datum) {
	if !r.keepsViews(d) && !slices.Contains(r.overfull, d) {
		r.overfull = append(r.overfull, d)
	}
}

// forgetViews sweeps the overfull data. It spares the views that have been used since the last sweep.
func (r *round) forgetViews() {
	for _, d := range r.overfull {
		d.sweep(d.parts.sweptAt)
		if d.whole.holder.Load() != r.group.rt.id {
			continue
		}
		if r.thinned == nil {
			r.thinned = map[*datum]bool{}
		}
		r.thinned[d] = true
	}
	r.overfull = nil
}

// forgetIdleViews sweeps the owned data that a round which is ending has swept before.
func (r *round) forgetIdleViews() {
	if r.thinned == nil {
		return
	}
	owned := &r.group.rt.owned
	owned.Lock()
	defer owned.Unlock()
	for d := range r.thinned {
		if !r.keepsViews(d) {
			d.sweep(d.uses)
		}
	}
	r.thinned = nil
}

// sweep forgets the idle views that have had no use since the datum had a count of uses.
func (d *datum) sweep(since uint64) {
	if d.freed {
		return // its Free has the views, and may be detaching them on another goroutine
	}
	p := d.parts
	kept := map[box.Box]*view{} // a map never shrinks
	for extent, v := range p.byExtent {
		if p.spare > 0 && v.history.LastUse() > since || !v.history.Idle() {
			v.history.DropNeighbours()
			kept[extent] = v
			continue
		}
		v.closeReduction()
		v.granted = 0
		v.buffer.Detach()
		p.histories.Remove(&v.history)
		p.noteForgotten(extent)
	}
	d.whole.history.DropNeighbours()
	p.byExtent, p.sweptAt = kept, d.uses
	if p.spare > 0 {
		p.sweepAt = len(kept) + max(p.spare, len(kept)/2)
	}
}
