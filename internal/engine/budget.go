package engine

import (
	"slices"
	"weak"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Run one by one, a stream needs a few temporaries at a time. Run as early as their data allows, its first
// stage would fill a whole window's worth. The budget keeps it from running that far ahead.
//
// It works like a ring buffer that holds no memory. Each new piece of data leases the next stretch of the ring,
// and the tasks that first write it follow the uses so far of the data that had that stretch before. These are
// ordinary edges, to earlier tasks of the round, and pass on no failure. So nobody waits but in the graph,
// no cycle can form, and data that is all needed at once is all there at once.
//
// A stream of large items would leave workers idle. So by default an item leases no more than its share of the ring,
// which leaves room for one on each worker. An item is known by its strand: a series of data in which
// each is first written by a task that uses the one before.
//
// A task of the round that submits to it may wait for what it submits, and an edge could lead back to that task.
// So the budget ends once such a submitter is seen.

// Budget says how far a round's new data may run ahead.
type Budget struct {
	// Bytes is the size of the ring, and Share the most of it that a strand leases.
	Bytes, Share int
	// Opaque is the least that data leases if it holds pointers, behind which there may be anything.
	Opaque int
	// Divided says that the rounds which have leases divide Bytes among them.
	Divided bool
}

const (
	// minLease bounds the number of leases in a ring.
	minLease = 4 << 10
	// minOwnedLease is the size from which owned data takes part. It holds up later data only if the round frees it.
	minOwnedLease = 64 << 10
	// maxPerLease bounds the data in one lease. A longer strand counts as several.
	maxPerLease = 8
	// askEvery spaces the looks at the submitter, each of which takes microseconds.
	askEvery = 256 << 10
)

// budget is a round's ring. Positions in it only grow.
type budget struct {
	leases []*lease
	end    int64
	// takenTo is how far the ring has been taken over, and latest is the last lease that was, or nil.
	takenTo int64
	latest  *lease
	// askAt is the position from which to ask again who is submitting, and fedFromWithin says that it was one of the round's tasks.
	askAt         int64
	fedFromWithin bool
}

// spent reports whether the ring has come round.
func (b *budget) spent() bool { return b.takenTo > 0 }

type lease struct {
	start, end int64
	// data is nil once some of the lease has been taken over.
	data []weak.Pointer[datum]
	// tasks must finish before the stretch is free. Until it is taken over, they are those that its own data waits for.
	tasks []graph.Ref
}

// tenure is a datum's part in a budget.
type tenure struct {
	budget *budget
	lease  *lease
	// after are the tasks that its first writers follow.
	after []graph.Ref
	// strand is what its strand has leased so far, and continued says that the strand has later data.
	strand    int
	continued bool
}

// awaitBudget makes a draft that may be the first to touch some memory follow the tasks that make room for that.
func (r *round) awaitBudget(t *graph.Task) {
	for i, v := range r.views {
		d := v.datum
		if !d.needsLease || !t.Uses[i].Mode.Writes() || v.granted.Reads() || r.hasMessages.Load() {
			continue
		}
		if d.tenure == nil {
			d.tenure = r.newTenure(d)
		}
		if d.tenure.budget == r.budget && len(d.tenure.after) > 0 && !r.isFedFromWithin() {
			for _, pred := range d.tenure.after {
				t.Follow(pred)
			}
		}
	}
}

// isFedFromWithin reports whether one of the round's own tasks has been seen to submit to it.
func (r *round) isFedFromWithin() bool {
	b := r.budget
	if !b.fedFromWithin && b.end >= b.askAt {
		b.askAt = b.end + askEvery
		b.fedFromWithin = slices.ContainsFunc(callingExecutor().lineage(), func(t *graph.Task) bool { return callOf(t).round == r })
	}
	return b.fedFromWithin
}

func (r *round) newTenure(d *datum) *tenure {
	rt := r.group.rt
	if r.budget == nil {
		r.budget = new(budget)
		rt.budgets.Add(1)
	}
	size, share := rt.config.Budget.Bytes, rt.config.Budget.Share
	if rt.config.Budget.Divided {
		size = max(1, size/int(rt.budgets.Load()))
		share = min(share, size)
	}
	own := &tenure{budget: r.budget}
	if before := r.continueStrand(); before != nil {
		own.strand = before.strand
		if l := before.lease; own.strand >= share {
			l.data = append(l.data, weak.Make(d))
			own.lease, own.after = l, before.after
			return own
		}
	}
	length := max(d.buffers.Bytes, minLease)
	if abi.PointerIn(d.buffers.Elem) != nil {
		length = max(length, rt.config.Budget.Opaque)
	}
	length = min(length, share-own.strand)
	own.strand += length
	own.after = r.takeOver(r.budget.end + int64(length) - int64(size))
	own.lease = &lease{start: r.budget.end, end: r.budget.end + int64(length), data: []weak.Pointer[datum]{weak.Make(d)}, tasks: own.after}
	r.budget.leases = appendPruned(r.budget.leases, own.lease, r.isOver)
	r.budget.end = own.lease.end
	return own
}

// continueStrand returns the tenure of one of the draft's data that ends a strand, or nil. It will not be returned again.
func (r *round) continueStrand() *tenure {
	for _, v := range r.views {
		t := v.datum.tenure
		if t != nil && t.budget == r.budget && !t.continued && t.lease.data != nil && len(t.lease.data) < maxPerLease {
			t.continued = true
			return t
		}
	}
	return nil
}

// takeOver returns the tasks that must finish before the ring is free up to a position.
func (r *round) takeOver(upTo int64) (tasks []graph.Ref) {
	b := r.budget
	if upTo <= b.takenTo && b.latest != nil { // the ring has grown, and the new room must not be free from the round's start
		return graph.Condense(slices.Clone(b.latest.tasks))
	}
	b.takenTo = max(b.takenTo, upTo)
	for len(b.leases) > 0 && b.leases[0].start < upTo {
		b.latest = b.leases[0]
		tasks = append(tasks, r.vacate(b.latest)...)
		if b.latest.end > upTo {
			break
		}
		b.leases[0], b.leases = nil, b.leases[1:]
	}
	return graph.Condense(tasks)
}

// isOver reports whether all of a lease's data is gone already, so that nothing need wait for its stretch.
func (r *round) isOver(l *lease) bool {
	return l.data != nil && !slices.ContainsFunc(l.data, func(p weak.Pointer[datum]) bool {
		d := p.Value()
		return d != nil && (!r.endsUseOf(d) || !d.freed || !d.whole.history.Idle())
	})
}

// vacate returns the tasks that must finish before a lease's stretch is free.
func (r *round) vacate(l *lease) []graph.Ref {
	var uses []graph.Ref
	for _, p := range l.data {
		if d := p.Value(); d != nil && r.endsUseOf(d) {
			uses = d.appendLatestUses(uses)
		}
	}
	l.data = nil
	if len(uses) > 0 {
		l.tasks = graph.Condense(uses)
	}
	return l.tasks
}

// endsUseOf reports whether the data's uses are the round's to wait for. Those of owned data may be any group's.
func (r *round) endsUseOf(d *datum) bool {
	if d.whole.holder.Load() == r.id {
		return true
	}
	r.holdOwned()
	return d.freed && d.writer == r.id
}

// appendLatestUses appends tasks that cannot all finish before every use of the data so far has.
func (d *datum) appendLatestUses(uses []graph.Ref) []graph.Ref {
	if d.reduced {
		d.whole.closeReductions() // or a later member could follow the fold
	}
	uses = d.whole.history.AppendLatest(uses)
	if d.parts != nil {
		for _, v := range d.parts.byExtent {
			uses = v.history.AppendLatest(uses)
		}
	}
	return uses
}

// endBudget follows the end of a round.
func (r *round) endBudget() {
	if r.budget != nil {
		*r.budget = budget{} // which owned data may still point to
		r.budget = nil
		r.group.rt.budgets.Add(-1)
	}
}
