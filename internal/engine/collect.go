package engine

import (
	"fmt"

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/spec"
)

// collect finds the task's data, and returns its mark if it must be refused.
func (s *Submission) collect() (refusal *coherence.Mark) {
	r, t := s.round, s.task
	r.slots, r.views = s.call.codelet.Signature.Slots(r.slots[:0], t.Args), r.views[:0]
	for _, slot := range r.slots {
		if slot.Ref.Handle == nil {
			s.refuse(fmt.Errorf("field %s names no data: set it from a handle's In, Out, InOut, Commute or Reduce, or from data.NewScratch", slot.Field.Path))
		} else if v := s.resolve(slot.Ref.Handle); v != nil {
			s.addUse(slot, v)
		}
	}
	s.vetOverlaps()
	for i, v := range r.views {
		if mark := s.vet(v, t.Uses[i]); mark != nil {
			refusal = mark
		}
	}
	switch c := s.call; {
	case s.err != nil:
		return c.fail(s.Label, "", s.err)
	case r.group.cancelled() && (!c.frees || r.ended):
		return c.cancel(s.Label)
	case refusal != nil:
		return c.inherit(s.Label, refusal)
	}
	return s.legacy
}

// addUse merges the modes of a view that is named again into its first use. vetOverlaps must follow the last.
func (s *Submission) addUse(slot spec.Slot, v *view) {
	t, use := s.task, coherence.Use{Buffer: v.buffer, Ref: slot.Ref, Mode: slot.Field.Mode}
	if use.Mode&access.Reduces != 0 {
		s.vetReducer(slot)
	}
	if v.use != 0 {
		t.Uses[v.use-1].Mode = t.Uses[v.use-1].Mode.Merge(use.Mode)
		if use.Mode = 0; t.Uses[v.use-1].Mode&access.Reduces != 0 {
			s.refuse(fmt.Errorf("it reduces data %v, and also has it as another argument: use two tasks", slot.Ref.Handle))
		}
	} else {
		v.use = int32(len(t.Uses) + 1)
	}
	t.Uses, s.round.views = append(t.Uses, use), append(s.round.views, v)
}

// vetOverlaps refuses views that would be one piece of memory on the host, and two on a device.
func (s *Submission) vetOverlaps() {
	views, uses := s.round.views, s.task.Uses
	for i, v := range views {
		if !uses[i].Mode.Writes() || len(views) == 1 {
			continue
		}
		if rival := v.rival(); rival != nil {
			s.refuse(fmt.Errorf("it writes data %v, which overlaps its other argument %v: pass one view that has both, or write to other data",
				uses[i].Ref.Handle, uses[rival.use-1].Ref.Handle))
		}
	}
	for _, v := range views {
		v.use = 0
	}
}

// vet refuses a use that is not allowed, and returns the mark on what it reads.
func (s *Submission) vet(v *view, use coherence.Use) *coherence.Mark {
	if s.call.hints() && use.Ref.Handle.Kind != access.Lent {
		return nil // whatever the data holds
	}
	if use.Mode&(access.Read|access.Write)&^v.granted != 0 && s.err == nil {
		s.err = s.grant(v, use.Ref.Handle, use.Mode)
	}
	if use.Mode.Reads() && !s.call.hints() {
		return s.round.refusalOn(v)
	}
	return nil
}
