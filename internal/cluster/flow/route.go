package flow

import (
	"fmt"

	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// task is a submitted step that the flow is routing to a rank.
type task struct {
	*engine.Step
	// slots are the step's accesses, whose handles are replaced by this rank's.
	slots []spec.Slot
	// names issues the group's names for tasks on other ranks.
	names *engine.Issuer
}

// elsewhere returns the name of a task that another rank runs.
func (t *task) elsewhere(rank int) engine.Task { return t.names.Name(rank) }

// submitTo submits a task that this rank runs.
func (t *task) submitTo(local *engine.Group) engine.Task {
	for _, pred := range t.After {
		if rank, elsewhere := t.names.Number(pred.Task); elsewhere {
			t.Refuse(fmt.Errorf("After or Behind names a task that runs on rank %d: order tasks on different ranks through their data", rank)) //nolint:staticcheck // After is the option's name
		}
	}
	return local.Submit(t.Step)
}

// Submit submits what a task needs of this rank: its transfers, and the task itself if it runs here.
func (g *Group) Submit(submitted *engine.Step) engine.Task {
	step := &task{Step: submitted, slots: submitted.Slots(), names: &g.names}
	f := g.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	var storage [8]*datum
	data := storage[:0]
	for _, slot := range step.slots {
		h := slot.Ref.Handle
		d := f.find(h)
		data = append(data, d)
		if d == nil && h != nil && slot.Field.Mode.Writes() {
			step.Refuse(errNoOwner(h))
		}
	}
	rank := f.chooseRank(step, data)
	if !g.record(stepDigest(step, data, rank), step.Name()) {
		return step.elsewhere(rank)
	}
	if f.transport != nil {
		g.values.add(step, data, rank)
	}
	if step.Evicts() && data[0] != nil {
		return f.wontUse(g.local, step, data[0])
	}
	if !step.Hint() {
		g.busy = true
		f.bringInputs(g.local, step, data, rank)
	}
	for i, d := range data {
		if d != nil {
			f.recordAccess(g.local, step, data, i, rank)
		}
	}
	if rank != f.Rank {
		return step.elsewhere(rank)
	}
	return step.submitTo(g.local)
}

// chooseRank returns the rank that a task asks for, or else the owner of the first data that it writes, or reads, or reduces.
func (f *Flow) chooseRank(step *task, data []*datum) (rank int) {
	if step.HasRank && step.Rank >= 0 && step.Rank < f.Size {
		return step.Rank
	}
	if step.HasRank {
		step.Refuse(fmt.Errorf("it is to run on rank %d, but the ranks are 0 to %d", step.Rank, f.Size-1))
	}
	best := 0
	for i, d := range data {
		claim := 2
		if mode := step.slots[i].Field.Mode; mode&access.Reduces != 0 {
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

// bringInputs brings a task's data to the rank that runs it.
func (f *Flow) bringInputs(g *engine.Group, step *task, data []*datum, rank int) {
	for i, d := range data {
		if d == nil {
			continue
		}
		if slot, reducer := step.slots[i], soleReducer(step, data, i); reducer == nil {
			f.bringForAccess(g, d, slot.Ref.Handle, slot.Field.Mode, rank)
		} else if d.reduction != nil && d.reduction.reducer != reducer {
			f.fold(g, d)
		}
	}
}

// recordAccess records one of a task's accesses, and points it to this rank's memory if the task runs here.
func (f *Flow) recordAccess(g *engine.Group, step *task, data []*datum, i, rank int) {
	d, slot := data[i], step.slots[i]
	if rank != d.source && soleReducer(step, data, i) != nil {
		f.contribute(g, d, slot, rank)
		return
	}
	if slot.Field.Mode.Writes() {
		d.writtenOn(rank)
	}
	if rank == f.Rank {
		slot.Ref.Handle = d.localHandle(slot.Ref.Handle)
	}
}

// wontUse drops the copies of whole data, and passes the hint on to each rank that still has one.
func (f *Flow) wontUse(g *engine.Group, step *task, d *datum) engine.Task {
	ref := step.slots[0].Ref
	if ref.Handle.Box == d.handle.Box {
		f.evict(g, d)
	}
	if d.local == nil {
		return step.elsewhere(d.owner)
	}
	ref.Handle = d.localHandle(ref.Handle)
	return step.submitTo(g)
}

// bringForAccess brings a rank some data for one access. Data travels whole, so a rank needs it to write only a part.
func (f *Flow) bringForAccess(g *engine.Group, d *datum, h *access.Handle, mode access.Mode, rank int) {
	f.fold(g, d)
	if mode.Reads() || h.Box != d.handle.Box {
		f.bring(g, d, rank)
	}
}
