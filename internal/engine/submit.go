package engine

import (
	"errors"
	"unsafe"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Options are what a program may say about any task.
type Options struct {
	Priority, Flops int64
	Label           string
}

// Submission is the draft of one task in a live group. From Begin to Commit it holds the group's lock.
type Submission struct {
	Options

	round *round
	call  *call
	task  *graph.Task
	// err is the first reason to refuse the task.
	err error
	// inheritedFailure is the mark of an explicit predecessor that was refused.
	inheritedFailure *coherence.Mark

	// replay and skips are set for a step of a replay whose dependencies are known. See stepPlan.
	replay replayed
	skips  uint64
	// alone says that the submitter's turn ends with this task.
	alone bool
}

// Begin waits for room in the window of a live group, and returns where the task's arguments must be put before Commit.
func (s *Submission) Begin(g *Group, c *spec.Codelet, selector string) unsafe.Pointer {
	s.round = g.admit()
	s.call = s.round.codeletCall((*codeletKind)(c), selector)
	return s.draft()
}

// draft takes the next record in the round's log, and returns the place for its arguments.
func (s *Submission) draft() unsafe.Pointer {
	r := s.round
	if r.feed.Len() == r.renewAt {
		r.renewIssuer(new(Issuer))
	}
	s.task, s.err = r.feed.Draft(s.call.signature), s.call.err
	return s.task.Args
}

// Predecessor is a task that another follows explicitly.
type Predecessor struct {
	Task
	// OrderOnly says that the follower runs even if the task fails.
	OrderOnly bool
}

// After makes the task follow an earlier one.
func (s *Submission) After(pred Predecessor) {
	if pred.issuer == nil {
		return
	}
	switch r := pred.issuer.round; {
	case r == nil || r.group != s.round.group:
		s.refuse(errors.New("After or Behind names a task of another group: order them through owned data, or with Wait"))
	case r != s.round: // it has been waited for
	case pred.refused():
		for _, earlier := range pred.issuer.followed {
			s.task.Follow(earlier)
		}
		if !pred.OrderOnly {
			s.inheritedFailure = pred.issuer.outcomeOf(pred.id).mark
		}
	case pred.OrderOnly:
		s.task.Follow(pred.ref)
	default:
		s.task.FollowExplicitly(pred.ref, graph.Name{Issuer: pred.issuer, ID: pred.id})
	}
}

// refuse keeps the first error that it is given. It ignores nil.
func (s *Submission) refuse(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Commit enters the task in the graph, or refuses it.
func (s *Submission) Commit() Task {
	name := s.name()
	s.alone = true
	if s.commitFast() {
		return name
	}
	return s.conclude(s.collect())
}

func (s *Submission) name() Task {
	return Task{issuer: s.round.issuer, ref: s.task.Ref(), id: s.round.feed.Len()}
}

// collect finds the task's data, and returns the task's mark if it must be refused.
func (s *Submission) collect() *coherence.Mark {
	r, c := s.round, s.call
	spoiledInput, err := r.collectUses(s.task, c, s.err)
	s.err = err
	switch {
	case err != nil:
		return c.fail(s.Label, "", err)
	case r.group.cancelled() && (!c.uncancellable || r.ended):
		return c.cancel(s.Label)
	case spoiledInput != nil:
		return c.inherit(s.Label, spoiledInput)
	}
	return s.inheritedFailure
}

// conclude publishes the draft, or discards it if it has a mark, and releases the locks.
func (s *Submission) conclude(refusal *coherence.Mark) Task {
	name := s.name()
	if refusal == nil {
		s.publishWithFolds()
	} else {
		name = s.discard(refusal)
	}
	// These would keep a dropped temporary.
	clear(s.round.views)
	clear(s.round.slots)
	s.round.unlock()
	return name
}

// discard keeps a refused task out of the graph, and returns its name.
func (s *Submission) discard(refusal *coherence.Mark) Task {
	r, t := s.round, s.task
	issuer := &Issuer{round: r, followed: graph.Condense(t.CopyPreds())}
	issuer.record(0, outcome{call: s.call, label: s.Label, mark: refusal})
	r.countRefusal(s.call, refusal)
	r.markRefused(t, refusal)
	if r.group.rt.observer.watching.Load() {
		reportRefusal(s.call, s.Label, refusal)
	}
	clear(t.Uses)
	s.call.signature.Clear(t.Args)
	return Task{issuer: issuer}
}

// publishWithFolds is publish, followed by the folds of the reductions that the task has opened.
func (s *Submission) publishWithFolds() {
	r := s.round
	s.publish()
	if len(r.openings) == 0 {
		return
	}
	for _, o := range r.openings {
		publishFold(s, o)
	}
	clear(r.openings)
	r.openings = r.openings[:0]
}

// publish makes the draft follow the earlier uses of its views, and enters it.
func (s *Submission) publish() {
	r, t := s.round, s.task
	r.awaitBudget(t)
	for i, v := range r.views {
		use := t.Uses[i]
		use.Ref.View = s.call.hostView(v)
		if use.Mode&access.Reduces != 0 {
			r.contribute(t, i)
		} else if use.Mode&^access.Private != 0 && s.skips>>i&1 == 0 {
			r.order(t, v, use.Mode)
		}
		if use.Mode.Writes() {
			t.Uses[i].Before = v.contents()
			v.noteWritten()
			v.datum.noteWriter(r)
			r.forgetRefusals(v)
		}
	}
	s.appendToLog()
}

// hostView returns where a task finds a view's elements. That is nil for a task that may go to a device, until a CPU executor takes it.
func (c *call) hostView(v *view) *access.View {
	if c.plan.Offloads {
		return nil
	}
	// For &v.buffer.View, Go would test the pointer by reading the buffer. That cache miss is a tenth of a task's cost if there are many handles.
	return (*access.View)(unsafe.Add(unsafe.Pointer(v.buffer), unsafe.Offsetof(v.buffer.View)))
}

// appendToLog puts a draft that has its uses and predecessors in the log. A plain task is left there for a
// CPU worker to link. Any other is linked now, and dispatched if it is ready.
func (s *Submission) appendToLog() {
	r, c := s.round, s.call
	g, t := r.group, s.task
	t.Call, t.ID = c, r.feed.Len()
	t.Priority, t.Depth = s.Priority, g.scope.depth()
	if c.plan.IgnoresPriority {
		t.Priority = 0
	}
	t.Eager = c.plan.Offloads
	t.Plain = !c.plan.Chooses && c.queue == forWorkers && t.Priority == 0 && !c.has(access.Commutes|access.Reduces)
	if s.Label != "" {
		t.Label = s.Label
	}
	if !c.submitted {
		r.counts.others.Add(1)
	}
	watched := g.rt.observer.watching.Load()
	if watched {
		g.rt.observer.submitted(t)
	}
	// The histories of owned data are complete, and concurrent requests would queue behind the rest.
	releasesOwned := r.holdsOwned && s.alone && len(r.openings) == 0 && len(r.overfull) == 0
	if t.Plain {
		if releasesOwned {
			r.feed.PublishUnfenced(t)
			r.releaseOwned() // which is the fence that Announce needs
		} else {
			r.feed.Publish(t)
		}
		g.rt.workers.Announce(&r.feed)
		return
	}
	if releasesOwned {
		r.releaseOwned()
	}
	if c.plan.Chooses {
		p := routeOf(t)
		p.Task, p.replay = t, s.replay
		p.Book, p.Waiters = &g.book, &r.waitingForPlace
		p.Flops, p.Priority = s.Flops, s.Priority
		p.Explains = watched && g.rt.observer.session.Load() != nil
		c.plan.ChooseEarly(&p.Placement)
	}
	r.ready = r.feed.PublishAndLink(t, r.ready)
	if !s.replay.planned {
		r.dispatchReady()
	}
}

func (r *round) dispatchReady() {
	r.group.rt.dispatchAll(r.ready)
	r.ready = r.ready[:0]
}
