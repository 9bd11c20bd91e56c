package engine

import (
	"errors"
	goruntime "runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/spec"
)

// Task names a submitted task. With a fifth word, Go would copy it through memory, and an empty task would cost a tenth more.
type Task struct {
	round *round
	// ref is zero for a task that never entered the graph, whose id then says which of the round's causes refused it.
	ref graph.Ref
	id  uint64
}

func (t Task) refused() bool { return t.ref == graph.Ref{} }

// Submission is one task being submitted. From Begin to Commit it holds its group's lock.
type Submission struct {
	Priority int64
	Label    string
	Flops    int64
	// Rank means something only to a router.
	Rank    int
	HasRank bool

	round *round
	call  *call
	task  *graph.Task
	// err is the first reason to refuse the task. legacy is the mark of an explicit predecessor that was refused.
	err    error
	legacy *coherence.Mark
	// holdsOwned says that Runtime.owned is locked too.
	holdsOwned bool

	// replay and skips are those of a planned step.
	replay pipeline.Replay
	skips  uint64
	// recorder and step take the place of the round and the task while recording.
	recorder *recorder
	step     *step
	preds    []Task
}

// Begin waits for room in the window, and returns where the task's arguments
// must be put before Commit. If it returns nil, there is nothing to commit.
func (s *Submission) Begin(g *Group, c *spec.Codelet, selector string) unsafe.Pointer {
	return s.begin(g, kind{codelet: c, selector: selector})
}

func (s *Submission) begin(g *Group, k kind) unsafe.Pointer {
	if !g.usable() {
		return s.beginStep(g, k)
	}
	s.round = g.admit()
	s.call = s.round.call(k)
	return s.draft()
}

func (s *Submission) draft() unsafe.Pointer {
	s.task, s.err = s.round.feed.Draft(s.call.codelet.Signature), s.call.err
	return s.task.Args
}

// admit returns, with g.mu held, a round that has room for a task or will refuse it.
func (g *Group) admit() *round {
	r := g.awaitRoom()
	goruntime.KeepAlive(g) // or a sweep could end the round meanwhile
	return r
}

func (g *Group) awaitRoom() *round {
	for {
		g.mu.Lock()
		r := g.start()
		if r == nil {
			return &round{id: lastID.Add(1), group: g.group, groupID: g.id, ctx: g.ctx, ended: true} // only to spoil the task's outputs
		}
		submitted := r.feed.Len()
		if submitted < r.admitted {
			return r
		}
		if r.admitted = r.finished.Load() + r.window; submitted < r.admitted || g.cancelled() {
			return r
		}
		// Waiting for an eighth of the window spares a wake-up for every task.
		resumeAt := submitted - r.window + max(1, r.window/8)
		r.closeReductions()
		g.mu.Unlock()
		if !r.await(resumeAt, g.cancelled) {
			g.mu.Lock()
			r.window *= 2 // the window cannot drain while this task waits
			g.mu.Unlock()
		}
	}
}

// After makes the task follow an earlier one.
func (s *Submission) After(pred Task) {
	switch {
	case pred.round == nil:
	case s.recorder != nil:
		s.recordAfter(pred)
	case pred.round.group != s.round.group:
		s.refuse(errors.New("After names a task of another group: order them through owned data, or with Wait"))
	case pred.round != s.round: // it has been waited for
	case pred.refused():
		s.legacy = s.call.orForgotten(s.Label, s.round.failures.markAt(pred.id))
	default:
		s.task.FollowExplicitly(pred.ref, pred.id)
	}
}

func (s *Submission) refuse(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Commit enters the task in the graph, or refuses it.
func (s *Submission) Commit() Task {
	if s.recorder != nil {
		return s.commitStep()
	}
	if name := s.name(); s.commitRoutine() {
		return name
	}
	return s.conclude(s.collect())
}

func (s *Submission) name() Task {
	return Task{round: s.round, ref: s.task.Ref(), id: s.round.feed.Len()}
}

// conclude publishes or discards the draft, and releases the locks.
func (s *Submission) conclude(refusal *coherence.Mark) Task {
	name := s.name()
	if refusal == nil {
		s.publishWithFolds()
	} else {
		s.discard(refusal)
		name.ref, name.id = graph.Ref{}, s.round.failures.placeOf(refusal)
	}
	s.unlock()
	return name
}

func (s *Submission) unlock() {
	g := s.round.group
	if s.holdsOwned {
		g.rt.owned.Unlock()
	}
	g.mu.Unlock()
}

// discard keeps a refused task out of the graph.
func (s *Submission) discard(refusal *coherence.Mark) {
	r, t := s.round, s.task
	s.markRefused(refusal)
	if r.group.rt.observer.watching.Load() {
		s.reportRefusal(refusal)
	}
	clear(t.Uses)
	s.call.codelet.Clear(t.Args)
}
