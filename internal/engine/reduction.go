package engine

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// reduction is a run of one round's tasks, its members, that reduce one view with one reducer.
//
// Members work on private copies, so they follow nothing on the view's account. A
// fold task enters the log just after the first member, as an ordinary update of the
// view, and later uses follow that. The fold stays put until the run is closed, and then
// follows the members. Whoever could otherwise wait for the fold closes the run: another use
// of any of its elements, a Wait, or a submitter whose window is full. So all the
// members come before all that follows the fold, and the edges form no cycle.
type reduction struct {
	reducer *spec.Reducer
	round   uint64
	// shape describes a copy. The data's own handle must not stay reachable.
	shape *access.Handle
	// mark is the mark of a member that failed.
	mark atomic.Pointer[coherence.Mark]

	mu      sync.Mutex
	closed  atomic.Bool // changes under mu
	members []graph.Ref
	// waiting is the fold, if that is ready and the run is still open.
	waiting *graph.Task
	// copies has every private copy, and idle those on the CPU that no task has.
	copies, idle []*privateCopy
}

// share is a member's part in a reduction.
type share struct {
	reduction *reduction
	// use is an index into the task's uses.
	use int
	// private is nil until the task has a place.
	private *privateCopy
	// tookTurn says that the member has had a turn on some device's copy.
	tookTurn bool
}

// opening is a reduction whose fold has yet to be published.
type opening struct {
	reduction *reduction
	view      *view
	handle    *access.Handle
}

// checkReducer returns why an access cannot be reduced, or nil.
func checkReducer(slot spec.Slot) error {
	reducer := spec.ReducerIn(slot)
	if reducer == nil {
		return fmt.Errorf("field %s has no reducer: use data.Sum, data.Min, data.Max or codelet.NewReducer", slot.Field.Path)
	}
	return reducer.Err
}

// contribute makes a draft a member of the reduction of one of its uses, which it opens if need be.
func (r *round) contribute(t *graph.Task, use int) {
	v, h := r.views[use], t.Uses[use].Ref.Handle
	x, reducer := v.reduction, spec.ReducerIn(r.slots[use])
	if x == nil || x.round != r.id || x.reducer != reducer || !x.join(t) {
		shape := &access.Handle{Kind: access.Temporary, Elem: h.Elem, Len: h.Len, Name: h.Name, Dims: h.Dims, Box: box.Box{Hi: h.Box.Size()}}
		x = &reduction{reducer: reducer, round: r.id, shape: shape, members: []graph.Ref{t.Ref()}}
		r.openings = append(r.openings, opening{x, v, h})
	}
	t.Uses[use].Mode = access.Reduces // until the use is bound to a copy
	route := routeOf(t)
	route.shares = append(route.shares, share{reduction: x, use: use})
}

// join adds a member, and reports true, unless the run is closed.
func (x *reduction) join(t *graph.Task) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed.Load() {
		return false
	}
	x.members = graph.Remember(x.members, t.Ref())
	return true
}

// closedOrHolds reports whether the run is closed. If not, it keeps the fold, and dispatches it on closing.
func (x *reduction) closedOrHolds(fold *graph.Task) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed.Load() {
		return true
	}
	x.waiting = fold
	return false
}

// close ends the run.
func (x *reduction) close() {
	x.mu.Lock()
	fold := x.waiting
	x.waiting = nil
	x.closed.Store(true)
	x.mu.Unlock()
	if fold != nil {
		callOf(fold).round.group.rt.dispatch(fold)
	}
}

// openReduction follows the publication of a fold, which has closed any other reduction of the view's elements.
func (v *view) openReduction(x *reduction) {
	v.reduction, v.datum.reduced = x, true
	v.datum.reducing.Set(v.buffer.Box, v)
}

// closeReduction closes the view's own, if it has one.
func (v *view) closeReduction() {
	if v.reduction != nil {
		v.reduction.close()
		v.reduction = nil
		v.datum.reducing.Set(v.buffer.Box, nil)
	}
}

// closeReductions closes the reductions of any of the view's elements.
func (v *view) closeReductions() {
	v.closeReduction()
	reducing := &v.datum.reducing
	for other := reducing.Any(v.buffer.Box); other != nil; other = reducing.Any(v.buffer.Box) {
		other.closeReduction()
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

// spoilReductions passes a task's mark, if it has one, to the reductions that the task is a member of.
func spoilReductions(t *graph.Task, mark *coherence.Mark) {
	if mark == nil || t.Route == nil {
		return
	}
	for _, s := range routeOf(t).shares {
		s.reduction.mark.CompareAndSwap(nil, mark)
	}
}
