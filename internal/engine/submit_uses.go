package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// collectUses gives a draft its uses, and leaves their views in r.views. It returns the mark on an input that submitters know to be
// spoiled, and the first reason to refuse the task, beginning with err. A task that is refused takes no more loans.
func (r *round) collectUses(t *graph.Task, c *call, err error) (spoiledInput *coherence.Mark, _ error) {
	r.slots = c.signature.Slots(r.slots[:0], t.Args)
	r.views = r.views[:0]
	for _, slot := range r.slots {
		v, unusable := r.resolveSlot(t, slot)
		if v != nil {
			unusable = addUse(t, slot, v)
			r.views = append(r.views, v)
		}
		err = cmp.Or(err, unusable)
	}
	err = cmp.Or(err, checkOverlaps(t, r.views))
	for i, v := range r.views {
		use := t.Uses[i]
		if c.hint && !v.datum.isLent() {
			continue // a hint suits data whatever it holds
		}
		if err == nil && use.Mode&(access.Read|access.Write)&^v.granted != 0 {
			err = r.grant(v, use.Ref.Handle, use.Mode)
		}
		if use.Mode.Reads() && !c.hint {
			spoiledInput = cmp.Or(r.refusalOn(v), spoiledInput)
		}
	}
	return spoiledInput, err
}

// resolveSlot returns the view that one of a draft's accesses names. In a group that is shut, it may return neither that nor an error.
func (r *round) resolveSlot(t *graph.Task, slot spec.Slot) (*view, error) {
	h := slot.Ref.Handle
	if h == nil {
		return nil, fmt.Errorf("field %s names no data: set it from a handle's In, Out, InOut, Commute or Reduce, or from data.NewScratch. "+
			"For an optional buffer, wrap an empty slice, and give a kernel nil for it in a Launch hook's Args", slot.Field.Path)
	}
	if h.Kind == access.Scratchpad && slices.ContainsFunc(t.Uses, func(use coherence.Use) bool { return use.Ref.Handle == h }) {
		return nil, fmt.Errorf("scratch %v is passed twice: make one with data.NewScratch for each field", h)
	}
	return r.resolve(h, slot.Field.Mode)
}

// addUse gives a draft a use of a view. If the draft has that view already, the modes are merged into its
// first use. checkOverlaps must follow the last call.
func addUse(t *graph.Task, slot spec.Slot, v *view) (err error) {
	use := coherence.Use{Buffer: v.buffer, Ref: slot.Ref, Mode: slot.Field.Mode}
	if use.Mode&access.Reduces != 0 {
		err = checkReducer(slot)
	}
	if v.use == 0 {
		v.use = int32(len(t.Uses) + 1)
	} else {
		first := &t.Uses[v.use-1]
		first.Mode = first.Mode.Merge(use.Mode)
		use.Mode = 0
		if err == nil && first.Mode&access.Reduces != 0 {
			err = fmt.Errorf("it reduces data %v, and also has it as another argument: use two tasks", slot.Ref.Handle)
		}
	}
	t.Uses = append(t.Uses, use)
	return err
}

// checkOverlaps refuses views that would be one piece of memory on the host, and two on a device.
func checkOverlaps(t *graph.Task, views []*view) error {
	for _, v := range views {
		v.use = 0
	}
	find := overlapInPairs
	if len(views) > maxPaired {
		find = overlapInMaps
	}
	written, other, found := find(t.Uses, views)
	if !found {
		return nil
	}
	return fmt.Errorf("it writes data %v, which overlaps its other argument %v: pass one view that has both, or write to other data",
		t.Uses[written].Ref.Handle, t.Uses[other].Ref.Handle)
}

// maxPaired is the most views of a task that are compared in pairs.
const maxPaired = 64

// overlapInPairs returns the indices of a use that writes, and of one whose view is different and overlaps it.
func overlapInPairs(uses []coherence.Use, views []*view) (written, other int, found bool) {
	for i, v := range views {
		if v.datum.parts == nil || !uses[i].Mode.Writes() {
			continue
		}
		for j, w := range views {
			if w.datum == v.datum && w != v && w.buffer.Box.Overlaps(v.buffer.Box) {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// overlapInMaps is overlapInPairs for many views.
func overlapInMaps(uses []coherence.Use, views []*view) (written, other int, found bool) {
	// writers has one more than the index of the use that writes each point.
	writers := map[*datum]*box.Map[int]{}
	for _, writing := range []bool{true, false} {
		for i, v := range views {
			d := v.datum
			if d.parts == nil || uses[i].Mode == 0 || uses[i].Mode.Writes() != writing {
				continue
			}
			if writers[d] == nil {
				writers[d] = new(box.Map[int])
			}
			if writer := writers[d].Any(v.buffer.Box); writer != 0 {
				return writer - 1, i, true
			}
			if writing {
				writers[d].Set(v.buffer.Box, i+1)
			}
		}
	}
	return 0, 0, false
}
