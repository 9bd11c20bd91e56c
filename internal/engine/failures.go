package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/fault"
)

// maxCauses bounds the failures that one Wait reports in full.
const maxCauses = 16

// Failure mirrors runtime.TaskError.
type Failure struct {
	Codelet, Label, Device string
	Err                    error
	Stack                  string
}

func (rt *Runtime) describe(codelet, label, device string, err error) error {
	err = fault.Safe(err)
	f := &Failure{Codelet: codelet, Label: label, Device: device, Err: err}
	if abort, ok := err.(*fault.Abort); ok { //nolint:errorlint // a wrapped one is a nested task's, with a stack of its own
		f.Err, f.Stack = abort.Err, abort.Stack
	}
	return rt.config.Describe(f)
}

// failures are the root causes of a round, and which tasks they spoiled.
type failures struct {
	first atomic.Pointer[error]
	// cancelled is the mark that all the round's cancelled tasks share. None gets it before it is among marks.
	cancelled  *coherence.Mark
	cancelling sync.Once

	mu      sync.Mutex
	causes  []error
	marks   []*coherence.Mark // behind causes, where there is one
	dropped int
	// spoiled has a bit for each task ID.
	spoiled map[victims]uint64
}

// victims are 64 tasks, and the index of a mark that some of them ended with, or -1 for any that is not a root cause's.
type victims struct {
	block uint64
	mark  int
}

// add records a root cause, unless one with the same mark is known.
func (f *failures) add(mark *coherence.Mark, cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case mark != nil && slices.Contains(f.marks, mark):
	case len(f.causes) == maxCauses:
		f.dropped++
	default:
		f.causes, f.marks = append(f.causes, cause), append(f.marks, mark)
		f.first.CompareAndSwap(nil, &cause)
	}
}

func (f *failures) knows(mark *coherence.Mark) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.marks, mark)
}

// placeOf returns the number by which markAt finds a mark again, if that has been kept.
func (f *failures) placeOf(mark *coherence.Mark) uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return uint64(slices.Index(f.marks, mark) + 1)
}

func (f *failures) markAt(place uint64) *coherence.Mark {
	if place == 0 {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.marks[place-1]
}

func (f *failures) spoil(id uint64, mark *coherence.Mark) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.spoiled == nil {
		f.spoiled = map[victims]uint64{}
	}
	f.spoiled[victims{id / 64, slices.Index(f.marks, mark)}] |= 1 << (id % 64)
}

// anySpoiled reports whether one of some tasks has failed, and gives its mark if that has been kept.
func (f *failures) anySpoiled(ids []uint64) (*coherence.Mark, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range ids {
		for i, mark := range f.marks {
			if f.spoiled[victims{id / 64, i}]&(1<<(id%64)) != 0 {
				return mark, true
			}
		}
	}
	return nil, slices.ContainsFunc(ids, func(id uint64) bool { return f.spoiled[victims{id / 64, -1}]&(1<<(id%64)) != 0 })
}

func (f *failures) report() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spoiled = nil
	if f.dropped > 0 {
		return errors.Join(append(f.causes, fmt.Errorf("starling: and %d more failures", f.dropped))...)
	}
	return join(f.causes...)
}

// join is errors.Join, except that a lone error stays itself.
func join(errs ...error) error {
	if errs = slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil }); len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}

// fail records a root cause, and returns the mark for the task's outputs.
func (c *call) fail(label, device string, err error) *coherence.Mark {
	r := c.round
	mark := &coherence.Mark{Cause: r.group.rt.describe(c.codelet.Name, label, device, err), Origin: r.id}
	r.failures.add(mark, mark.Cause)
	return mark
}

// cancel returns the mark for a task of a cancelled group. The first such task is the one named.
func (c *call) cancel(label string) *coherence.Mark {
	r := c.round
	r.failures.cancelling.Do(func() { r.failures.cancelled = c.fail(label, "", r.group.cancellation()) })
	return r.failures.cancelled
}

// inherit passes on the mark of a task's input. One from another round is a root cause in this one.
func (c *call) inherit(label string, mark *coherence.Mark) *coherence.Mark {
	if r := c.round; mark.Origin != r.id && !r.failures.knows(mark) {
		r.failures.add(mark, c.inherited(label, mark))
	}
	return mark
}

func (c *call) inherited(label string, mark *coherence.Mark) error {
	cause := mark.Cause
	if errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded) {
		cause = errors.New(cause.Error()) // another group's context error must not pass for this one's
	}
	return c.round.group.rt.describe(c.codelet.Name, label, "", fmt.Errorf("%w: %w", ErrSpoiled, cause))
}

// ErrSpoiled reports a task whose input was spoiled before its round began, or by another group.
var ErrSpoiled = errors.New("its input was spoiled by an earlier failure")
