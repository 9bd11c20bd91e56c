package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/box"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/spec"
)

// reduction is a run of one round's tasks, its members, that reduce one view with one reducer.
//
// Members work on private copies, so they follow nothing on the view's account. A
// fold task enters the log just after the first member, as an ordinary update of the
// view, and later uses follow that. It stays put until the run is closed, and then
// follows the members. Whoever could otherwise wait for it closes the run: another use
// of any of its elements, a Wait, or a submitter whose window is full. So all the
// members come before all that follows the fold, and the edges form no cycle.
type reduction struct {
	reducer *spec.Reducer
	round   uint64
	// shape describes a copy. The data's own handle must not stay reachable.
	shape *access.Handle
	// mark is that of a member that failed.
	mark atomic.Pointer[coherence.Mark]

	mu      sync.Mutex
	closed  atomic.Bool // changes under mu
	members []graph.Ref
	// waiting is the fold, if it is ready but for the closing.
	waiting *graph.Task
	// idle are the CPU's copies that no task has.
	copies, idle []*privateCopy

	// The fold's.
	follows, gathered bool
	from              *access.Ref
}

// share is a member's part in a reduction.
type share struct {
	reduction *reduction
	// use is an index into the task's.
	use int
	// private is nil until the task has a place.
	private *privateCopy
}

// opening is a reduction whose fold has yet to be published.
type opening struct {
	reduction *reduction
	view      *view
	handle    *access.Handle
}

// vetReducer refuses an access that cannot be reduced.
func (s *Submission) vetReducer(slot spec.Slot) {
	if reducer := spec.ReducerIn(slot); reducer == nil {
		s.refuse(fmt.Errorf("field %s has no reducer: use data.Sum, data.Min, data.Max or codelet.NewReducer", slot.Field.Path))
	} else if reducer.Err != nil {
		s.refuse(reducer.Err)
	}
}

// contribute makes the draft a member of the view's reduction, which it opens if need be.
func (s *Submission) contribute(v *view, use int) {
	r, t := s.round, s.task
	x, reducer, h := v.reduction, spec.ReducerIn(r.slots[use]), t.Uses[use].Ref.Handle
	if x == nil || x.round != r.id || x.reducer != reducer || !x.join(t) {
		shape := &access.Handle{Kind: access.Temporary, Elem: h.Elem, Len: h.Len, Name: h.Name, Dims: h.Dims, Box: box.Box{Hi: h.Box.Size()}}
		x = &reduction{reducer: reducer, round: r.id, shape: shape, members: []graph.Ref{t.Ref()}}
		r.openings = append(r.openings, opening{x, v, h})
	}
	t.Uses[use].Mode = access.Reduces // until it is bound to a copy
	route := routeOf(t)
	route.shares = append(route.shares, share{reduction: x, use: use})
}

func (x *reduction) join(t *graph.Task) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.closed.Load() {
		x.members = graph.Remember(x.members, t.Ref())
	}
	return !x.closed.Load()
}

// publishWithFolds is publish, followed by the folds of the reductions that the task has opened.
func (s *Submission) publishWithFolds() {
	r := s.round
	if s.publish(); len(r.openings) == 0 {
		return
	}
	for _, o := range r.openings {
		x, codelet := o.reduction, o.reduction.reducer.Fold
		fold := Submission{Priority: s.Priority, replay: s.replay, round: r, call: &call{
			round: r, kind: kind{codelet: codelet}, plan: choicePending, folds: x,
			row: r.group.book.Tasks(codelet.Name, cpuName), sidelined: codelet.Funcs[0].Blocking,
		}}
		r.slots = codelet.Signature.Slots(r.slots[:0], fold.draft())
		into := r.slots[0].Ref
		x.from = r.slots[1].Ref
		into.Handle, x.from.Handle = o.handle, x.shape
		fold.task.Uses = append(fold.task.Uses, coherence.Use{Buffer: o.view.buffer, Ref: into, Mode: access.Read | access.Write})
		r.views = append(r.views[:0], o.view)
		fold.publish()
		o.view.reduction, o.view.datum.reduced = x, true
		r.reductions = appendPruned(r.reductions, x, func(x *reduction) bool { return x.closed.Load() })
	}
	clear(r.openings)
	r.openings = r.openings[:0]
}

// closeReductions closes those of any of the view's elements.
func (v *view) closeReductions() {
	v.reduction.close()
	v.reduction = nil
	for _, other := range v.overlapping {
		other.reduction.close()
		other.reduction = nil
	}
}

// closeReductions must precede any wait for the round's tasks so far.
func (r *round) closeReductions() {
	for _, x := range r.reductions {
		x.close()
	}
	clear(r.reductions)
	r.reductions = r.reductions[:0]
}

// close does nothing to nil.
func (x *reduction) close() {
	if x == nil {
		return
	}
	x.mu.Lock()
	fold := x.waiting
	x.waiting = nil
	x.closed.Store(true)
	x.mu.Unlock()
	if fold != nil {
		callOf(fold).round.group.rt.dispatch(fold)
	}
}

// gather reports whether the fold is ready to go on. If not, it is dispatched again when it is.
func (x *reduction) gather(t *graph.Task) bool {
	if !x.follows {
		x.mu.Lock()
		if x.follows = x.closed.Load(); !x.follows {
			x.waiting = t
			x.mu.Unlock()
			return false
		}
		x.mu.Unlock()
		if !t.FollowLate(x.members) {
			return false
		}
	}
	if x.gathered {
		return true
	}
	x.gathered = true
	c, used := callOf(t), slices.DeleteFunc(slices.Clone(x.copies), func(p *privateCopy) bool { return !p.used })
	t.Uses = slices.Clip(t.Uses) // the next task's come after them
	for _, p := range used {
		t.Uses = append(t.Uses, coherence.Use{Buffer: &p.buffers.Buffer, Ref: &p.ref, Mode: access.Read})
	}
	if c.plan = hostPlan; len(used) == 1 && used[0].target != nil {
		if plan := c.round.group.rt.fleet.FoldPlan(x.reducer, used[0].target); plan.Err == nil {
			c.plan = plan
			return true
		}
	}
	return t.Relink(coherence.Host)
}

// retreat moves a fold that its device cannot run to the host.
func (x *reduction) retreat(t *graph.Task) {
	c, r := callOf(t), routeOf(t)
	r.Book.Warn(fmt.Sprintf("the reducer %q folds on the host: %v", c.codelet.Name, r.err))
	c.plan, r.err = hostPlan, nil
}

// onHost runs the fold, once for each copy.
func (x *reduction) onHost(ctx context.Context, t *graph.Task) error {
	for _, use := range t.Uses[1:] {
		x.from.View = use.Ref.View
		if err := x.reducer.Fold.Funcs[0].Run(ctx, t.Args); err != nil {
			return err
		}
	}
	return nil
}

// end frees the copies, when the fold has ended.
func (x *reduction) end() {
	for _, p := range x.copies {
		p.buffers.Release()
	}
	x.copies, x.idle, x.members, x.from = nil, nil, nil, nil
}

// spoilReductions passes a task's mark, if it has one, to the reductions that it is a member of.
func spoilReductions(t *graph.Task, mark *coherence.Mark) {
	if mark == nil || t.Route == nil {
		return
	}
	for _, s := range routeOf(t).shares {
		s.reduction.mark.CompareAndSwap(nil, mark)
	}
}
