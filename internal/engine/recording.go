package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/trace"
)

// Recording is steps that can be replayed, in any runtime. It never changes.
type Recording struct {
	// steps' explicit predecessors are named by their indices.
	steps    []Step
	segments []segment
	// explicit says that some step has explicit predecessors.
	explicit bool
}

var errNotRecorded = errors.New("the recording was not made by Record")

// made reports whether r comes from Record. r may be nil.
func (r *Recording) made() bool { return r != nil && len(r.steps) > 0 }

// Codelets returns those that the steps call, each once, in the order of their first calls. r may be nil.
func (r *Recording) Codelets() (codelets []*spec.Codelet) {
	if r == nil {
		return nil
	}
	seen := map[*codeletKind]bool{}
	for i := range r.steps {
		if c, is := r.steps[i].kind.(*codeletKind); is && !seen[c] {
			seen[c] = true
			codelets = append(codelets, (*spec.Codelet)(c))
		}
	}
	return codelets
}

// Record calls submit with a group that runs nothing, and returns what that group was given.
func Record(submit func(*Group)) (*Recording, error) {
	r := new(recorder)
	submit(Delegated(r))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	if r.err != nil {
		return nil, r.err
	}
	if len(r.steps) == 0 {
		return nil, errors.New("starling: nothing was recorded: submit to the group that Record passes to its function")
	}
	recording := &Recording{steps: r.steps}
	for steps := range slices.Chunk(r.steps, maxSegment) {
		recording.segments = append(recording.segments, analyse(steps))
	}
	recording.explicit = slices.ContainsFunc(r.steps, func(s Step) bool { return len(s.After) > 0 })
	return recording, nil
}

// recorder is the delegate of a group that records.
type recorder struct {
	names Issuer

	mu    sync.Mutex
	steps []Step
	// err is the first reason why the recording fails.
	err   error
	ended bool
}

func (r *recorder) Submit(step *Step) Task {
	step.After = slices.DeleteFunc(step.After, func(pred Predecessor) bool { return pred.Task == Task{} })
	for _, pred := range step.After {
		if _, own := r.names.Number(pred.Task); !own {
			_ = r.fail(errors.New("starling: After or Behind names a task from outside the recording")) // Record returns it
		}
	}
	step.Slots() // which copies the program's slices
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return Task{}
	}
	r.steps = append(r.steps, *step)
	return r.names.Name(len(r.steps) - 1)
}

func (r *recorder) Do(op Operation) error {
	if op.Verb == Read || op.Verb == Write {
		return r.refuse("Read or Write")
	}
	return r.refuse(string(op.Verb))
}

func (r *recorder) Wait() error { return r.refuse("Wait") }

func (r *recorder) refuse(what string) error {
	return r.fail(fmt.Errorf("starling: %s cannot be recorded: call it on the group that replays", what))
}

func (r *recorder) fail(err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
	return err
}

func (r *recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return errors.New("starling: the group was for a recording, which has ended")
	}
	return r.err
}

func (r *recorder) Close() {}

func (r *recorder) Stats() trace.Stats { return trace.Stats{} }
