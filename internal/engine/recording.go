package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/spec"
)

// Recording is submissions that can be replayed, in any runtime. It never changes.
type Recording struct {
	id       uint64
	steps    []step
	segments []segment
	// explicit says that some step has explicit predecessors.
	explicit bool
}

// step is one recorded submission.
type step struct {
	kind
	args     unsafe.Pointer
	priority int64
	label    string
	flops    int64
	rank     int
	hasRank  bool
	// after has the indices of its explicit predecessors.
	after []int
	// err is why it was refused before it had been entered.
	err error
}

// recorder takes a group's submissions in place of a runtime.
type recorder struct {
	// router, if not nil, gets each step, and none is kept.
	router Router
	// tasks stands for the round in the names of recorded tasks.
	tasks round

	mu    sync.Mutex
	steps []step
	err   error
	ended bool
}

// Record calls submit with g, which must be the zero value, and returns what it submitted.
func Record(g *Group, submit func()) (*Recording, error) {
	r := new(recorder)
	g.recorder = r
	submit()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended = true; r.err != nil {
		return nil, r.err
	}
	if len(r.steps) == 0 {
		return nil, errors.New("starling: nothing was recorded: submit to the group that Record passes to its function")
	}
	recording := &Recording{id: lastID.Add(1), steps: r.steps}
	for steps := range slices.Chunk(r.steps, maxSegment) {
		recording.segments = append(recording.segments, analyse(steps))
	}
	recording.explicit = slices.ContainsFunc(r.steps, func(s step) bool { return len(s.after) > 0 })
	return recording, nil
}

// unusable returns the error of an operation on a group that has no runtime, which also fails any recording.
func (g *Group) unusable(operation string) error {
	if g == nil || g.recorder == nil {
		return errNoRuntime
	}
	return g.recorder.fail(fmt.Errorf("starling: %s cannot be recorded: call it on the group that replays", operation))
}

func (r *recorder) fail(err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
	return err
}

func (r *recorder) status() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return errors.New("starling: the group was for a recording, which has ended")
	}
	return r.err
}

// beginStep is begin for a group that has no runtime.
func (s *Submission) beginStep(g *Group, k kind) unsafe.Pointer {
	if g == nil || g.recorder == nil {
		return nil
	}
	s.recorder, s.step = g.recorder, &step{kind: k, args: k.codelet.Signature.NewSlab(1)}
	return s.step.args
}

func (s *Submission) recordAfter(pred Task) {
	switch {
	case s.recorder.router != nil:
		s.preds = append(s.preds, pred)
	case pred.round == &s.recorder.tasks:
		s.step.after = append(s.step.after, int(pred.id))
	default:
		_ = s.recorder.fail(errors.New("starling: After names a task from outside the recording")) // Record returns it
	}
}

func (s *Submission) commitStep() Task {
	r, step := s.recorder, s.step
	step.priority, step.label, step.flops, step.err = s.Priority, s.Label, s.Flops, s.err
	step.rank, step.hasRank = s.Rank, s.HasRank
	if r.router != nil {
		return s.route()
	}
	step.codelet.Signature.Slots(nil, step.args) // which copies the caller's slices
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return Task{}
	}
	r.steps = append(r.steps, *step)
	return Task{round: &r.tasks, id: uint64(len(r.steps) - 1)}
}

// Change alters the arguments of one codelet's tasks, for one replay.
type Change struct {
	Codelet *spec.Codelet
	// Apply gets the number of the codelet's tasks before this one.
	Apply func(nth int, args unsafe.Pointer)
}
