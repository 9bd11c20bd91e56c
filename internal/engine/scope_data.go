package engine

import (
	"errors"
	"time"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// A nested group reaches data from outside its task in three ways.
//
// What an enclosing task may write, the round borrows, as if it had wrapped that task's slice. The task can
// touch the slice before and after, so no copy on a device could be trusted for longer than the round.
//
// What an enclosing task only reads, the round shares: its tasks use the same copies on every device. They need
// no order, because the enclosing task keeps every writer out. So it must not end while the data may be moved or
// read for one of them. They enter the round while they are being placed, fetched for or on a device, which holds a cancelled round too.
//
// Resident data is owned data that is no such argument. The round may read it, and its tasks join the data's history
// like any group's. They could then follow a writer that is waiting for the enclosing task. That can be only if the
// writer had not finished when they were submitted, and such a round is watched for a cycle until it ends.

// inheritance is a round's records of one argument of an enclosing task. Either may be nil.
type inheritance struct{ borrowed, shared *datum }

// enclosingArgument returns the argument of the nearest enclosing task that has all of a handle's elements, or nil.
func (r *round) enclosingArgument(h *access.Handle) (found *argument) {
	s, root := r.group.scope, h.Root()
	if s == nil || h.Err != nil {
		return nil
	}
	if v := viewOf(root); (v == nil || v.holder.Load() == r.id) && !root.LentTwice.Load() {
		return nil // no other round has the data
	}
	for ; s != nil && found == nil; s = s.parent {
		for i := range s.arguments {
			if a := &s.arguments[i]; a.handle != nil && a.handle.Root() == root && h.Box.Within(a.handle.Box) {
				found = a
			}
		}
	}
	return found
}

// inherit is resolve for a handle within an argument of an enclosing task.
func (r *round) inherit(a *argument, h *access.Handle, mode access.Mode) *view {
	if r.ended {
		return nil
	}
	if r.inherited == nil {
		r.inherited = map[*argument]*inheritance{}
	}
	records := r.inherited[a]
	if records == nil {
		records = new(inheritance)
		r.inherited[a] = records
	}
	if records.borrowed == nil && !a.writable && !mode.Excludes() && a.buffer.IsIn(&r.group.rt.domain) {
		return r.share(a, records, h.Box.Moved(a.handle.Box.Lo, a.buffer.Box.Lo))
	}
	if records.borrowed == nil {
		records.borrowed = r.newLoan(a.wrap())
	}
	return r.view(records.borrowed, h.Box.Moved(a.handle.Box.Lo, [3]int{}))
}

// wrap returns a handle that lends the argument's memory.
func (a *argument) wrap() *access.Handle {
	h := a.handle
	return &access.Handle{
		Kind: access.Lent, Elem: h.Elem, Name: h.Name, Len: h.Len, Dims: h.Dims,
		Box: box.Box{Hi: h.Box.Size()}, Base: a.view.Base, Layout: a.view.Layout,
	}
}

// share returns a view through which tasks read some of an argument, where it lies.
func (r *round) share(a *argument, records *inheritance, extent box.Box) *view {
	whole := extent == a.buffer.Box
	if whole && records.shared != nil {
		return &records.shared.whole
	}
	r.sharesData.Store(true)
	d := new(datum)
	d.whole.datum, d.whole.buffer = d, a.buffer.Share(extent)
	d.whole.granted = access.Read
	if whole {
		records.shared = d
	}
	return &d.whole
}

// enterAsGuest comes before a ready task's data may be moved, and before it asks whether its group is cancelled.
func enterAsGuest(t *graph.Task) {
	round := callOf(t).round
	if round.sharesData.Load() && !routeOf(t).guest {
		routeOf(t).guest = true
		round.enter()
	}
}

// leaveAsGuest is for a task that has ended, or that waits only for a CPU executor, which enters the round itself.
func leaveAsGuest(t *graph.Task) {
	if t.Route != nil && routeOf(t).guest {
		routeOf(t).guest = false
		callOf(t).round.leave()
	}
}

var (
	errNotMadeHere = errors.New("was not made in the task that the group is nested in, so the group may only read it: make it an argument of that task")
	errStillNested = errors.New("belongs to the groups nested in a task that is still running")
	errOvertaken   = errors.New("is written by the task that the group is nested in, or by a later one of that task's group: make it an argument of that task")
	errNestedCycle = errors.New("starling: a nested group would never end: it reads data whose writer is waiting for the task that the group is nested in: " +
		"make the data an argument of that task")
)

// reachAcross returns why the round may not use owned data whose scope is not its own, or nil.
func (r *round) reachAcross(d *datum, mode access.Mode) error {
	own := r.group.scope
	switch {
	case d.scope == nil || own.isWithin(d.scope) && !d.scope.drained.Load():
	case !d.scope.drained.Load() && d.writer != 0:
		return errStillNested
	case !d.scope.drained.Load():
		for d.scope != nil && !own.isWithin(d.scope) { // it has only been read there, so it may have been made further out
			d.scope = d.scope.parent
		}
	case own == nil || mode.Excludes():
		d.scope = own // the task that made it has passed it on
		r.watchForCycle()
	}
	if d.scope == own {
		return nil
	}
	if mode.Excludes() {
		return errNotMadeHere
	}
	for s := own; s != nil; s = s.parent {
		if d.writer == s.round.id && d.writerTask >= s.taskID {
			return errOvertaken
		}
	}
	r.readsResident = true
	return nil
}

// order is view.order, and also notices a draft that may be waiting for a task outside its scope.
func (r *round) order(t *graph.Task, v *view, mode access.Mode) {
	before := t.CountPreds()
	v.order(t, mode)
	if r.readsResident && v.holder.Load() == r.group.rt.id && v.datum.scope != r.group.scope && t.WaitsForAnyFrom(before) {
		r.watchForCycle()
	}
}

// cycleWatch looks for a cycle through a nested round, which its enclosing tasks wait for whether or not anyone has called Wait.
type cycleWatch struct {
	wait     taskWait
	timer    *time.Timer
	patience time.Duration
}

// watchForCycle needs Group.mu.
func (r *round) watchForCycle() {
	s := r.group.scope
	if s == nil || r.ended || r.cycleWatch != nil {
		return
	}
	w := &cycleWatch{wait: taskWait{round: r, tasks: s.lineage()}, patience: firstLook}
	r.cycleWatch = w
	w.timer = time.AfterFunc(firstLook, r.lookForCycle)
}

func (r *round) lookForCycle() {
	g := r.group
	g.mu.Lock() // which keeps the round from ending, and so the enclosing tasks
	defer g.mu.Unlock()
	if r.ended || g.cancelled() {
		return
	}
	w := r.cycleWatch
	if w.wait.closesCycle() {
		r.addUnmarked(errNestedCycle)
		r.stopAt(errNestedCycle)
		return
	}
	w.patience = min(2*w.patience, time.Second)
	w.timer.Reset(w.patience)
}

func (r *round) endCycleWatch() {
	if w := r.cycleWatch; w != nil {
		w.timer.Stop()
		w.wait.unlist()
	}
}
