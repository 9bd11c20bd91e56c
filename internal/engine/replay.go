package engine

import (
	"errors"
	"fmt"
	"slices"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Change alters the arguments of one codelet's tasks, for one replay.
type Change struct {
	Codelet *spec.Codelet
	// Apply gets the number of the codelet's tasks before this one.
	Apply func(nth int, args unsafe.Pointer)
}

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
	// loop is nil unless the pass is a turn that a device may repeat. stopView is then the index of the view that ends the loop.
	loop     *runner.Loop
	stopView int
}

// replayed is what a task knows of its replay. It is zero for any other task.
type replayed struct {
	// planned says that the task's dependencies were known, and that the replay dispatches it.
	planned bool
	loop    *runner.Loop
}

// dispatchEvery is how many tasks a replay links before it dispatches any. A device that had
// the start of a capture before its end was linked would launch it in pieces.
const dispatchEvery = runner.MaxCapture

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
		g.Submit(refusedStep("runtime.Replay", err))
		return
	}
	p.submit()
}

func (p *replay) submit() {
	if p.explicit {
		p.names = make([]Task, len(p.steps))
	}
	for i := range p.segments {
		first := i * maxSegment
		if p.irregular || !p.group.Live() || !p.enterSegment(&p.segments[i], first) {
			p.submitEach(first, min(first+maxSegment, len(p.steps)))
		}
	}
}

func (p *replay) args(i int) unsafe.Pointer {
	if p.changed != nil && p.changed[i] != nil {
		return p.changed[i]
	}
	return p.steps[i].Args
}

// renamed returns the task that a recorded predecessor has become in this pass.
func (p *replay) renamed(pred Predecessor) Predecessor {
	return Predecessor{p.names[pred.id], pred.OrderOnly}
}

// change applies the changes to copies of the arguments, before any lock is taken.
func (p *replay) change(changes []Change) error {
	if !p.made() {
		return errNotRecorded
	}
	var before, after []spec.Slot
	for _, c := range changes {
		if c.Apply == nil {
			return errors.New("a change has no function: make one with Vary")
		}
		count := 0
		for i := range p.steps {
			if p.steps[i].kind == (*codeletKind)(c.Codelet) {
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
			if p.steps[i].kind != (*codeletKind)(c.Codelet) {
				continue
			}
			// Slots changes what it is given, and other replays may be reading the step's.
			kept, args := unsafe.Add(slab, uintptr(2*nth)*signature.Size), unsafe.Add(slab, uintptr(2*nth+1)*signature.Size)
			signature.Copy(kept, p.args(i))
			signature.Copy(args, kept)
			before, after = signature.Slots(before[:0], kept), signature.Slots(after[:0], args)
			c.Apply(nth, args)
			after = signature.Slots(after[:0], args)
			p.irregular = p.irregular || !slices.EqualFunc(before, after, sameData)
			p.changed[i] = args
			nth++
		}
	}
	return nil
}

func sameData(a, b spec.Slot) bool {
	return a.Field == b.Field && a.Ref.Handle == b.Ref.Handle && (a.Field.Mode&access.Reduces == 0 || spec.ReducerIn(a) == spec.ReducerIn(b))
}

// submitEach is ordinary submission, which gives each task its own error.
func (p *replay) submitEach(from, to int) {
	for i := from; i < to; i++ {
		step := p.steps[i]
		step.Args, step.After = step.Signature().NewSlab(1), nil
		step.Signature().Copy(step.Args, p.args(i))
		for _, pred := range p.steps[i].After {
			step.After = append(step.After, p.renamed(pred))
		}
		name := p.group.Submit(&step)
		if p.explicit {
			p.names[i] = name
			p.irregular = p.irregular || name.refused()
		}
	}
}

// enterSegment reports false, having entered nothing, unless every task of a segment will be accepted.
func (p *replay) enterSegment(seg *segment, first int) bool {
	if seg.plans == nil {
		return false
	}
	r := p.group.admit()
	defer r.unlock()
	if r.ended || p.group.cancelled() || !r.resolveSegment(seg) {
		return false
	}
	kept := &r.replays
	kept.refs = kept.refs[:0]
	before := p.beginTurn(r)
	s := Submission{round: r, replay: replayed{true, p.loop}}
	for i := range seg.plans {
		plan := &seg.plans[i]
		if i%dispatchEvery == 0 {
			r.dispatchReady()
		}
		step := &p.steps[first+i]
		s.Options = step.Options
		s.call = kept.calls[plan.call]
		s.skips = plan.skips
		s.call.signature.Copy(s.draft(), p.args(first+i))
		for _, pred := range step.After {
			s.After(p.renamed(pred))
		}
		for _, pred := range plan.preds {
			s.task.Follow(kept.refs[pred])
		}
		kept.refs = append(kept.refs, s.task.Ref())
		if p.explicit {
			p.names[first+i] = s.name()
		}
		if !s.publishFast(plan) {
			r.usePlan(s.task, s.call, plan)
			s.publishWithFolds()
		}
	}
	p.endTurn(r, before)
	r.dispatchReady()
	return true
}

// resolveSegment finds a segment's calls and views, and reports whether all may be used as planned.
func (r *round) resolveSegment(seg *segment) bool {
	kept := &r.replays
	kept.calls, kept.views = kept.calls[:0], kept.views[:0]
	for _, wanted := range seg.calls {
		c := r.callFor(wanted.kind, wanted.selector)
		kept.calls = append(kept.calls, c)
		if c.err != nil {
			return false
		}
	}
	for _, wanted := range seg.views {
		h, mode := wanted.handle, wanted.first&access.Read
		v, _ := r.resolve(h, wanted.all) // ordinary submission reports the error
		if v == nil || !v.datum.spoiled.Empty() || r.retracted != nil {
			return false
		}
		if !wanted.first.Writes() {
			mode = wanted.all & (access.Read | access.Write)
		}
		if !v.datum.isLent() && mode&^v.granted != 0 && r.grant(v, h, mode) != nil {
			return false
		}
		if lent := v.datum.lent; lent != 0 && wanted.all&access.Write&^lent != 0 { // an upgrade cannot be undone
			return false
		}
		kept.views = append(kept.views, v)
	}
	return r.borrowSegment(seg)
}

// borrowSegment takes all of a segment's new loans or none, because one that is taken
// ahead of its task would make ordinary submission refuse other tasks than it should.
func (r *round) borrowSegment(seg *segment) bool {
	kept := &r.replays
	kept.unlent = kept.unlent[:0]
	for _, v := range kept.views {
		if v.datum.isLent() && v.datum.lent == 0 {
			kept.unlent = append(kept.unlent, v)
		}
	}
	for i, v := range kept.views {
		h, mode := seg.views[i].handle, seg.views[i].all&(access.Read|access.Write)
		if !v.datum.isLent() || mode&^v.granted == 0 || r.grant(v, h, mode) == nil {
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

// usePlan is collectUses for a planned step.
func (r *round) usePlan(t *graph.Task, c *call, plan *stepPlan) {
	r.slots, r.views = c.signature.Slots(r.slots[:0], t.Args), r.views[:0]
	for i, use := range plan.uses {
		var v *view
		if use.view == ownScratch {
			v = r.scratch(r.slots[i].Ref.Handle)
		} else {
			v = r.replays.views[use.view]
		}
		t.Uses = append(t.Uses, coherence.Use{Buffer: v.buffer, Ref: r.slots[i].Ref, Mode: use.mode})
		r.views = append(r.views, v)
	}
}
