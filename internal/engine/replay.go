package engine

import (
	"errors"
	"fmt"
	"slices"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/spec"
)

// replayCodelet only names the errors of a replay that cannot begin.
var replayCodelet = defineChore[struct{}]("runtime.Replay")

// replay is one pass over a recording.
type replay struct {
	*Recording
	group *Group
	// changed has the arguments of the steps that have other ones this time. It may be nil.
	changed []unsafe.Pointer
	// names has the tasks so far, if some step needs them.
	names []Task
	// irregular says that the segments' plans do not hold, because a task has other data or was refused.
	irregular bool
}

// replayStorage is what a round keeps from one segment to the next.
type replayStorage struct {
	calls []*call
	views []*view
	refs  []graph.Ref
	// unlent are the views of data that the round had no loan of.
	unlent []*view
}

// Replay submits a recording's steps.
func (g *Group) Replay(recording *Recording, changes []Change) {
	p := replay{Recording: recording, group: g}
	if err := p.change(changes); err != nil {
		var s Submission
		if s.Begin(g, replayCodelet, "") != nil {
			s.err = err
			s.Commit()
		}
		return
	}
	if p.explicit {
		p.names = make([]Task, len(p.steps))
	}
	for i := range p.segments {
		first := i * maxSegment
		if p.irregular || !g.usable() || !p.enterSegment(&p.segments[i], first) {
			p.submitEach(first, min(first+maxSegment, len(p.steps)))
		}
	}
}

func (p *replay) args(i int) unsafe.Pointer {
	if p.changed != nil && p.changed[i] != nil {
		return p.changed[i]
	}
	return p.steps[i].args
}

// change applies the changes to copies of the arguments, before any lock is taken.
func (p *replay) change(changes []Change) error {
	if p.Recording == nil || p.id == 0 {
		return errors.New("the recording was not made by Record")
	}
	var before, after []spec.Slot
	for _, c := range changes {
		if c.Apply == nil {
			return errors.New("a change has no function: make one with Vary")
		}
		count := 0
		for i := range p.steps {
			if p.steps[i].codelet == c.Codelet {
				count++
			}
		}
		if count == 0 {
			return fmt.Errorf("it is to vary codelet %q, but the recording has no such task", c.Codelet.Name)
		}
		if p.changed == nil {
			p.changed = make([]unsafe.Pointer, len(p.steps))
		}
		signature, nth := c.Codelet.Signature, 0
		slab := signature.NewSlab(2 * count)
		for i := range p.steps {
			if p.steps[i].codelet != c.Codelet {
				continue
			}
			// Slots changes what it is given, and other replays may be reading the step's.
			kept, args := unsafe.Add(slab, uintptr(2*nth)*signature.Size), unsafe.Add(slab, uintptr(2*nth+1)*signature.Size)
			c.Codelet.Copy(kept, p.args(i))
			c.Codelet.Copy(args, kept)
			before, after = signature.Slots(before[:0], kept), signature.Slots(after[:0], args)
			c.Apply(nth, args)
			after = signature.Slots(after[:0], args)
			p.irregular = p.irregular || !slices.EqualFunc(before, after, sameData)
			p.changed[i], nth = args, nth+1
		}
	}
	return nil
}

func sameData(a, b spec.Slot) bool {
	return a.Field == b.Field && a.Ref.Handle == b.Ref.Handle && (a.Field.Mode&access.Reduces == 0 || spec.ReducerIn(a) == spec.ReducerIn(b))
}

// describe gives a draft all that a step has but for its data's order.
func (p *replay) describe(s *Submission, i int, args unsafe.Pointer) {
	step := &p.steps[i]
	step.codelet.Copy(args, p.args(i))
	s.Priority, s.Label, s.Flops = step.priority, step.label, step.flops
	s.Rank, s.HasRank = step.rank, step.hasRank
	for _, pred := range step.after {
		s.After(p.names[pred])
	}
}

// submitEach is ordinary submission, which gives each task its own error.
func (p *replay) submitEach(from, to int) {
	for i := from; i < to; i++ {
		var s Submission
		args := s.begin(p.group, p.steps[i].kind)
		if args == nil {
			return
		}
		s.refuse(p.steps[i].err)
		p.describe(&s, i, args)
		if name := s.Commit(); p.explicit {
			p.names[i], p.irregular = name, p.irregular || name.refused()
		}
	}
}

// enterSegment reports false, having entered nothing, unless every task of a segment will be accepted.
func (p *replay) enterSegment(seg *segment, first int) bool {
	if seg.plans == nil {
		return false
	}
	r := p.group.admit()
	holder := Submission{round: r}
	defer holder.unlock()
	if r.ended || p.group.cancelled() || !holder.resolveSegment(seg) {
		return false
	}
	kept := &r.replays
	kept.refs = kept.refs[:0]
	var stretch uint64
	for i := range seg.plans {
		plan := &seg.plans[i]
		if i%pipeline.MaxStretch == 0 {
			// A device that had the start of a stretch before its end was linked would launch it in pieces.
			r.dispatchReady()
			stretch = lastID.Add(1)
		}
		s := Submission{round: r, call: kept.calls[plan.kind], skips: plan.skips}
		s.replay = pipeline.Replay{TapeKey: device.TapeKey{Recording: p.id, Step: first + i}, Stretch: stretch}
		p.describe(&s, first+i, s.draft())
		s.follow(plan)
		if kept.refs = append(kept.refs, s.task.Ref()); p.explicit {
			p.names[first+i] = s.name()
		}
		s.publishWithFolds()
	}
	r.dispatchReady()
	return true
}

// resolveSegment finds a segment's calls and views, and reports whether all may be used as planned.
func (s *Submission) resolveSegment(seg *segment) bool {
	kept := &s.round.replays
	kept.calls, kept.views = kept.calls[:0], kept.views[:0]
	for _, k := range seg.kinds {
		c := s.round.call(k)
		if kept.calls = append(kept.calls, c); c.err != nil {
			return false
		}
	}
	for _, wanted := range seg.views {
		h, mode := wanted.handle, wanted.first&access.Read
		v := s.resolve(h)
		if v == nil || !v.datum.spoiled.Empty() || s.round.retracted != nil {
			return false
		}
		if !wanted.first.Writes() {
			mode = wanted.all & (access.Read | access.Write)
		}
		if h.Kind != access.Lent && mode&^v.granted != 0 && s.grant(v, h, mode) != nil {
			return false
		}
		if lent := v.datum.lent; lent != 0 && wanted.all&access.Write&^lent != 0 { // an upgrade cannot be undone
			return false
		}
		kept.views = append(kept.views, v)
	}
	return s.borrowSegment(seg)
}

// borrowSegment takes all of a segment's new loans or none, because one that is taken
// ahead of its task would make ordinary submission refuse other tasks than it should.
func (s *Submission) borrowSegment(seg *segment) bool {
	kept := &s.round.replays
	kept.unlent = kept.unlent[:0]
	for i, v := range kept.views {
		if seg.views[i].handle.Kind == access.Lent && v.datum.lent == 0 {
			kept.unlent = append(kept.unlent, v)
		}
	}
	for i, v := range kept.views {
		h, mode := seg.views[i].handle, seg.views[i].all&(access.Read|access.Write)
		if h.Kind != access.Lent || mode&^v.granted == 0 || s.grant(v, h, mode) == nil {
			continue
		}
		for _, taken := range kept.unlent {
			taken.datum.loan.Return()
			taken.datum.lent, taken.granted = 0, 0
		}
		return false
	}
	return true
}

// follow is collect for a planned step.
func (s *Submission) follow(plan *stepPlan) {
	r, t := s.round, s.task
	r.slots, r.views = s.call.codelet.Signature.Slots(r.slots[:0], t.Args), r.views[:0]
	for i, use := range plan.uses {
		var v *view
		if use.view == ownScratch {
			v = s.scratch(r.slots[i].Ref.Handle)
		} else {
			v = r.replays.views[use.view]
		}
		t.Uses, r.views = append(t.Uses, coherence.Use{Buffer: v.buffer, Ref: r.slots[i].Ref, Mode: use.mode}), append(r.views, v)
	}
	for _, pred := range plan.preds {
		t.Follow(r.replays.refs[pred])
	}
}
