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
		v := views[i]
		ref := (*access.Ref)(unsafe.Add(t.Args, fields[i].Offset))
		mode := fields[i].Mode
		ref.View = c.hostView(v)
		t.Uses = append(t.Uses, coherence.Use{Buffer: v.buffer, Ref: ref, Mode: mode})
		v.order(t, mode)
		if mode.Writes() {
			v.datum.noteWriter(r)
		}
	}
	s.appendToLog()
	r.unlock()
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
