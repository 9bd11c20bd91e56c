package spread

import (
	"fmt"

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/engine"
)

// Route submits what a task needs of this rank: its transfers, and the task itself if it runs here.
func (g *Group) Route(step *engine.Step) engine.Task {
	f := g.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	var storage [8]*datum
	data := storage[:0]
	for _, slot := range step.Slots {
		h := slot.Ref.Handle
		d := f.find(h)
		if data = append(data, d); d == nil && h != nil && slot.Field.Mode.Writes() {
			step.Refuse(errNoOwner(h))
		}
	}
	rank := f.place(step, data)
	if !g.note(stepDigest(step, data, rank), step.Name()) {
		return step.Elsewhere(rank)
	}
	if f.courier != nil {
		g.values.add(step, data, rank)
	}
	if step.Evicts() && data[0] != nil {
		return f.wontUse(g.local, step, data[0])
	}
	if !step.Hint() {
		g.busy = true
		f.prepare(g.local, step, data, rank)
	}
	for i, d := range data {
		if d != nil {
			f.use(g.local, step, data, i, rank)
		}
	}
	if rank != f.Rank {
		return step.Elsewhere(rank)
	}
	return step.SubmitTo(g.local)
}

// place returns the rank that a task asks for, or the owner of the first data that it writes, or reads, or reduces.
func (f *Flow) place(step *engine.Step, data []*datum) (rank int) {
	if step.HasRank && step.Rank >= 0 && step.Rank < f.Size {
		return step.Rank
	}
	if step.HasRank {
		step.Refuse(fmt.Errorf("it is to run on rank %d, but the ranks are 0 to %d", step.Rank, f.Size-1))
	}
	best := 0
	for i, d := range data {
		claim := 2
		if mode := step.Slots[i].Field.Mode; mode&access.Reduces != 0 {
			claim = 1
		} else if mode.Writes() {
			claim = 3
		}
		if d != nil && claim > best {
			rank, best = d.owner, claim
		}
	}
	return rank
}

// prepare brings a rank what a task needs.
func (f *Flow) prepare(g *engine.Group, step *engine.Step, data []*datum, rank int) {
	for i, d := range data {
		if d == nil {
			continue
		}
		if slot, reducer := step.Slots[i], soleReducer(step, data, i); reducer == nil {
			f.need(g, d, slot.Ref.Handle, slot.Field.Mode, rank)
		} else if d.reduction != nil && d.reduction.reducer != reducer {
			f.fold(g, d)
		}
	}
}

// use records one of a task's accesses, and points it to this rank's memory if the task runs here.
func (f *Flow) use(g *engine.Group, step *engine.Step, data []*datum, i, rank int) {
	d, slot := data[i], step.Slots[i]
	if rank != d.source && soleReducer(step, data, i) != nil {
		f.contribute(g, d, slot, rank)
		return
	}
	if slot.Field.Mode.Writes() {
		d.writtenOn(rank)
	}
	if rank == f.Rank {
		slot.Ref.Handle = d.here(slot.Ref.Handle)
	}
}

// wontUse drops the copies of whole data, and passes the hint on to each rank that still has one.
func (f *Flow) wontUse(g *engine.Group, step *engine.Step, d *datum) engine.Task {
	ref := step.Slots[0].Ref
	if ref.Handle.Box == d.handle.Box {
		f.evict(g, d)
	}
	if d.local == nil {
		return step.Elsewhere(d.owner)
	}
	ref.Handle = d.here(ref.Handle)
	return step.SubmitTo(g)
}

// need brings a rank some data for one access. Data travels whole, so a rank needs it to write only a part.
func (f *Flow) need(g *engine.Group, d *datum, h *access.Handle, mode access.Mode, rank int) {
	if f.fold(g, d); mode.Reads() || h.Box != d.handle.Box {
		f.bring(g, d, rank)
	}
}
