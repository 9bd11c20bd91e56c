package engine

import (
	"unsafe" // accesses are at offsets in untyped arguments

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
)

// maxFast bounds the accesses of a task for commitFast, which are compared in pairs.
const maxFast = 8

func allowsFastSubmit(s *spec.Signature) bool {
	return !s.HasLists() && len(s.Accesses) <= maxFast && s.Modes&^(access.Read|access.Write) == 0
}

// commitFast is Commit for a task that collect would find nothing to do for, as is
// usual: its data has been used in this way before, and nothing is wrong. It changes
// nothing, and reports false, if the task is not one.
func (s *Submission) commitFast() bool {
	r := s.round
	c := s.call
	t := s.task
	if !c.fast || s.err != nil || s.inheritedFailure != nil || r.group.cancelled() {
		return false
	}
	var views [maxFast]*view
	fields := c.signature.Accesses
	for i := range fields {
		h, mode := (*access.Ref)(unsafe.Add(t.Args, fields[i].Offset)).Handle, fields[i].Mode
		if h == nil {
			return false
		}
		v := viewOf(h)
		if v == nil || v.holder.Load() != r.id && !r.holdsAsOwned(v) || mode&^v.granted != 0 {
			return false
		}
		d := v.datum
		if d.freed || !d.spoiled.Empty() {
			return false
		}
		for j, other := range views[:i] {
			if other.datum == d && (other == v || (mode|fields[j].Mode).Writes() && !other.buffer.Box.Intersect(v.buffer.Box).Empty()) {
				return false
			}
		}
		views[i] = v
	}
	for i := range fields {
		s.useGranted(&fields[i], views[i])
		views[i].order(t, fields[i].Mode)
	}
	s.appendToLog()
	r.unlock()
	return true
}

// useGranted gives the draft a use of a sound view, in a mode that the view has been granted. It adds no predecessor.
func (s *Submission) useGranted(field *spec.Field, v *view) {
	t := s.task
	ref := (*access.Ref)(unsafe.Add(t.Args, field.Offset))
	ref.View = s.call.hostView(v)
	t.Uses = append(t.Uses, coherence.Use{Buffer: v.buffer, Ref: ref, Mode: field.Mode})
	if field.Mode.Writes() {
		v.datum.noteWriter(s.round)
	}
}

// publishFast is commitFast for a planned step, whose views are known to be sound.
func (s *Submission) publishFast(plan *stepPlan) bool {
	c, views := s.call, s.round.replays.views
	if !c.fast {
		return false
	}
	fields := c.signature.Accesses
	for i, use := range plan.uses {
		if use.mode != fields[i].Mode || use.mode&^views[use.view].granted != 0 {
			return false
		}
	}
	for i, use := range plan.uses {
		s.useGranted(&fields[i], views[use.view])
		if plan.skips>>i&1 == 0 {
			s.round.order(s.task, views[use.view], use.mode)
		}
	}
	s.appendToLog()
	return true
}

// holdsAsOwned reports whether a view is of owned data that the group may use, and then has it locked.
func (r *round) holdsAsOwned(v *view) bool {
	g := r.group
	if v.holder.Load() != g.rt.id {
		return false
	}
	r.holdOwned()
	return v.datum.scope == g.scope
}
