package flow

import (
	"slices"

	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// reduction is contributions that have not reached the data's source. Each other rank reduces into a copy of its own.
type reduction struct {
	reducer *spec.Reducer
	ranks   []int
	// index is the data's position in Flow.reducing.
	index int
	// own is this rank's copy, or nil.
	own *access.Handle
}

// soleReducer returns the reducer of a task that does nothing else with the data in one of its slots, or nil.
// Any other task that reduces it takes it like one that updates it.
func soleReducer(step *task, data []*datum, at int) (sole *spec.Reducer) {
	if step.slots[at].Field.Mode&access.Reduces == 0 {
		return nil
	}
	for i, slot := range step.slots {
		if data[i] != data[at] {
			continue
		}
		if slot.Field.Mode&access.Reduces == 0 {
			return nil
		}
		reducer := spec.ReducerIn(slot)
		if reducer == nil || reducer.Err != nil || sole != nil && reducer != sole {
			return nil
		}
		sole = reducer
	}
	return sole
}

// contribute redirects an access of a task that runs on a rank other than the source.
func (f *Flow) contribute(g *engine.Group, d *datum, slot spec.Slot, rank int) {
	if d.reduction == nil {
		d.reduction = &reduction{reducer: spec.ReducerIn(slot), index: len(f.reducing)}
		f.reducing = append(f.reducing, d)
	}
	x := d.reduction
	if at, known := slices.BinarySearch(x.ranks, rank); !known {
		x.ranks = slices.Insert(x.ranks, at, rank)
	}
	if rank != f.Rank {
		return
	}
	if x.own == nil {
		x.own = blankLike(d.handle)
		g.Submit(engine.FillStep(x.own, "", x.reducer.Identity, x.reducer.Reset))
	}
	slot.Ref.Handle = within(x.own, slot.Ref.Handle)
}

// fold ends the data's reduction, if it has one.
func (f *Flow) fold(g *engine.Group, d *datum) {
	x := d.reduction
	if x == nil {
		return
	}
	last := len(f.reducing) - 1
	f.reducing[last].reduction.index = x.index
	f.reducing[x.index] = f.reducing[last]
	d.reduction = nil
	f.reducing = slices.Delete(f.reducing, last, last+1)
	d.writtenOn(d.source)
	for _, rank := range x.ranks {
		partial := x.own
		if f.Rank == d.source {
			partial = blankLike(d.handle)
		}
		f.transfer(g, partial, rank, d.source)
		if f.Rank == d.source {
			g.Submit(engine.FoldStep(x.reducer, d.localHandle(d.handle), partial))
		}
		if f.Rank == d.source || f.Rank == rank {
			free(g, partial)
		}
	}
}
