package engine

import (
	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/clock"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/fleet"
	"github.com/starling-go/starling/internal/graph"
)

func (rt *Runtime) dispatchAll(ready []*graph.Task) {
	for _, t := range ready {
		rt.dispatch(t)
	}
}

// dispatch sends a ready task on its way. It never blocks and never ends the
// task: one that cannot run goes to a CPU worker, which ends it.
func (rt *Runtime) dispatch(t *graph.Task) {
	if rt.forHost(t, nil) {
		rt.queueOnHost(t)
	}
}

// forHost is dispatch, except that it leaves the caller to queue a task that a CPU worker can take now.
// from is the device whose launcher is calling, or nil.
func (rt *Runtime) forHost(t *graph.Task, from *fleet.Device) bool {
	c := callOf(t)
	if c.folds != nil && !c.folds.gather(t) || c.has(access.Commutes) && !rt.takeTurns(t) || c.plan.Chooses && !rt.place(t, from) {
		return false
	}
	if c.doomed(t) || coherence.Resident(t.Uses, coherence.Host) || t.Route != nil && routeOf(t).err != nil {
		return true
	}
	rt.fetchToHost(t)
	return false
}

// staysLocal reports whether the worker that released a task that is not Plain may keep it.
func staysLocal(t *graph.Task) bool {
	c := callOf(t)
	return t.Rank().Ordinary() && !c.sidelined && (!c.plan.Chooses || routeOf(t).Local)
}

// place reports whether a task is for the host, to run or to fail, and its
// predecessors have finished. Otherwise the task is out of the caller's hands: on
// a device, parked, or waiting for predecessors, after which it is dispatched again.
func (rt *Runtime) place(t *graph.Task, from *fleet.Device) bool {
	c, r := callOf(t), routeOf(t)
	if c.chore != nil {
		return rt.placeChore(t, from)
	}
	if r.Committed() && !r.AtHand && !c.doomed(t) {
		return rt.proceed(t, from)
	}
	for r.err == nil && !c.doomed(t) {
		if r.Foreseen() {
			return rt.commit(t, from)
		}
		epoch := rt.parking.epoch.Load()
		outcome, device, err := c.plan.Choose(&r.Placement)
		switch {
		case err != nil && r.refusal != nil:
			r.err = r.refusal
		case err != nil:
			r.err, r.device = err, device
		case outcome == fleet.Queued:
			return false
		case outcome == fleet.Delayed:
			if rt.parking.park(t, epoch) {
				return false
			}
		default:
			return rt.commit(t, from)
		}
	}
	if r.err != nil && c.folds != nil {
		c.folds.retreat(t)
	}
	rt.withdraw(t)
	return t.Relink(coherence.Host)
}

// commit is place for a task whose target has just been chosen.
func (rt *Runtime) commit(t *graph.Task, from *fleet.Device) bool {
	r := routeOf(t)
	r.Commit()
	return (len(r.shares) == 0 || r.Target.Device == nil || rt.takeDeviceCopies(t)) && rt.proceed(t, from)
}

// proceed is place for a task that is committed to its target.
func (rt *Runtime) proceed(t *graph.Task, from *fleet.Device) bool {
	r := routeOf(t)
	d := r.Target.Device
	if ready := t.Relink(r.Target.Index()); !ready || d == nil {
		return ready
	}
	job := &r.job
	r.learns, job.Traced = r.Timed(), rt.observer.times()
	job.Task, job.Kernel, job.Book, job.Run, job.Timed = t, r.Target.Kernel(), r.Book, r.Run, r.learns || job.Traced
	job.Brief, job.Replay = r.Brief(), r.replay
	job.Tenant = callOf(t).round.group.id
	if r.err, r.device = r.bindDeviceCopies(t), d.Name; r.err != nil {
		rt.withdraw(t)
		return t.Relink(coherence.Host)
	}
	d.Submit(job, from)
	return false
}

// keep reports whether a task that has a route is still for this executor to run.
// A place that was chosen before a device was built for or timed is chosen again.
func (e *executor) keep(t *graph.Task) bool {
	c, r := callOf(t), routeOf(t)
	if c.plan.Chooses && (!r.Committed() || r.Provisional) {
		if r.AtHand = true; !e.rt.place(t, nil) {
			return false
		}
	}
	e.now = clock.Now()
	mark := c.veto(t)
	if mark == nil && r.err != nil && c.hints() {
		e.finish(t, nil)
		return false
	}
	if mark == nil && r.err == nil {
		r.err, r.device = r.takeHostCopies(t), cpuName
	}
	if mark == nil && r.err != nil {
		mark = c.fail(t.Label, r.device, r.err)
	}
	if mark != nil {
		e.finish(t, mark)
		return false
	}
	for _, use := range t.Uses {
		use.Ref.View = &use.Buffer.View
	}
	return true
}

// fetchToHost sends for a task's inputs, and queues it when they have arrived.
func (rt *Runtime) fetchToHost(t *graph.Task) {
	coherence.Fetch(t.Uses, &callOf(t).round.group.book, func(err error) {
		if err != nil {
			r := routeOf(t)
			r.err, r.device = err, cpuName
		}
		rt.queueOnHost(t)
	})
}

func (rt *Runtime) queueOnHost(t *graph.Task) {
	switch c := callOf(t); {
	case c.operation:
		rt.operations.Push(t)
	case c.sidelined:
		rt.sideline.Push(t)
	default:
		rt.pool.Push(t)
	}
}
