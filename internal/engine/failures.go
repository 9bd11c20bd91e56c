package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/support/fault"
)

// maxCauses bounds the different failures that one Wait reports in full.
const maxCauses = 16

func (rt *Runtime) describe(codelet, label, device string, err error) error {
	return rt.config.Describe(rt.newFailure(codelet, label, device, err))
}

func (rt *Runtime) newFailure(codelet, label, device string, err error) *Failure {
	if rt.storedDigest(err) == nil { // or else it was made safe a level down, and may be very deep
		err = fault.Safe(err)
	}
	f := &Failure{Codelet: codelet, Label: label, Device: device, Err: err}
	if abort, ok := err.(*fault.Abort); ok { //nolint:errorlint // a wrapped one is a nested task's, with a stack of its own
		f.Err, f.Stack = abort.Err, abort.Stack
	}
	return f
}

// failures are the root causes of a round.
type failures struct {
	first atomic.Pointer[error]
	// cancelled is the mark that all the round's cancelled tasks share. None gets it before it is among marks.
	cancelled  *coherence.Mark
	cancelling sync.Once

	mu sync.Mutex
	// causes are the first maxCauses, and each later one that added a line to digest. So there are fewer than twice that many.
	causes []error
	marks  []*coherence.Mark // the mark of each cause, or nil
	digest *Digest
	// delivered has a bit for each cause that the program has been given.
	delivered uint32
}

// add records a root cause, unless one with the same mark is known.
func (f *failures) add(mark *coherence.Mark, cause error, digest *Digest) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if mark != nil && slices.Contains(f.marks, mark) {
		return
	}
	if f.digest == nil {
		f.digest = new(Digest)
	}
	isNew := f.digest.merge(digest)
	if isNew || len(f.causes) < maxCauses {
		f.causes = append(f.causes, cause)
		f.marks = append(f.marks, mark)
		f.first.CompareAndSwap(nil, &cause)
	}
}

// deliver notes that the program has been given the cause with a mark, if that is one of these.
func (f *failures) deliver(mark *coherence.Mark) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if at := slices.Index(f.marks, mark); at >= 0 {
		f.delivered |= 1 << at
	}
}

// deliverFirst returns the first cause, or nil, for the program.
func (f *failures) deliverFirst() error {
	first := f.first.Load()
	if first == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.delivered |= 1
	return *first
}

func (f *failures) knows(mark *coherence.Mark) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.marks, mark)
}

// report returns the causes that had not been delivered, and all the causes as one error.
func (f *failures) report() (undelivered []error, all error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, cause := range f.causes {
		if f.delivered&(1<<i) == 0 {
			undelivered = append(undelivered, cause)
		}
	}
	f.delivered = 1<<len(f.causes) - 1
	if len(f.causes) < 2 {
		return undelivered, join(f.causes...)
	}
	several := &joined{causes: slices.Clip(f.causes)}
	several.digest.merge(f.digest) // a copy, because tasks that are left behind may yet fail
	return undelivered, several
}

// join is errors.Join, except that a lone error stays itself.
func join(errs ...error) error {
	errs = slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil })
	if len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}

func (r *round) newMark(cause error) *coherence.Mark {
	return &coherence.Mark{Cause: cause, Origin: r.id, Group: r.groupID}
}

// addCause records a root cause. A group that fails fast stops at the first, and leaves out the cancellations which that brings.
func (r *round) addCause(mark *coherence.Mark, cause error) {
	g := r.group
	if g.stoppedBy() != nil && isCancellation(cause) {
		return
	}
	r.failures.add(mark, cause, g.rt.digestOf(cause))
	if g.options.FailFast && !g.cancelled() {
		r.stopAt(cause)
	}
}

// addUnmarked records a root cause that is no task's, and spoils no data.
func (r *round) addUnmarked(cause error) { r.failures.add(nil, cause, r.group.rt.digestOf(cause)) }

// stopAt cancels the group because of a failure.
func (r *round) stopAt(cause error) {
	if r.group.closed.CompareAndSwap(nil, new(error(stopped{cause}))) {
		r.interrupt()
	}
}

// stopped is why a group that fails fast takes no more tasks.
type stopped struct{ cause error }

func (s stopped) Error() string {
	return "the group has stopped at its first failure: " + s.cause.Error()
}

func (s stopped) Unwrap() error { return s.cause }

// stoppedBy returns the failure at which the group has stopped, or nil.
func (g *group) stoppedBy() error {
	if closed := g.closed.Load(); closed != nil {
		s, _ := (*closed).(stopped) //nolint:errorlint // it is stored as it is
		return s.cause
	}
	return nil
}

// fail records a root cause, and returns the mark for the task's outputs.
func (c *call) fail(label, device string, err error) *coherence.Mark {
	r, rt := c.round, c.round.group.rt
	f := rt.newFailure(c.name, label, device, err)
	if device == cpuName { // only there can a task have nested groups
		f.Nested = rt.passedUp(f)
	}
	mark := r.newMark(rt.config.Describe(f))
	r.addCause(mark, mark.Cause)
	return mark
}

// cancel returns the mark for a task of a cancelled group. The first such task is the one named.
func (c *call) cancel(label string) *coherence.Mark {
	r := c.round
	r.failures.cancelling.Do(func() {
		r.group.cutShort.Store(true)
		r.failures.cancelled = c.fail(label, "", r.group.cancellation())
		r.failures.cancelled.Blamed.Store(true)
	})
	return r.failures.cancelled
}

// inherit passes on the mark of a task's input. One from another round is a root cause in this one.
func (c *call) inherit(label string, mark *coherence.Mark) *coherence.Mark {
	if r := c.round; mark.Origin != r.id && !r.failures.knows(mark) {
		r.addCause(mark, c.inherited(label, mark))
	}
	return mark
}

// deliver returns the error that the program gets for one task's mark, which may be nil.
func (c *call) deliver(label string, mark *coherence.Mark) error {
	if mark == nil {
		return nil
	}
	c.round.failures.deliver(mark)
	if mark.Origin == c.round.id {
		return mark.Cause
	}
	return c.inherited(label, mark)
}

func (c *call) inherited(label string, mark *coherence.Mark) error {
	return c.round.group.rt.describe(c.name, label, "", c.round.spoiledBy(mark))
}

// spoiledBy returns the error for data with a mark, which tells the round only what is its group's to know.
func (r *round) spoiledBy(mark *coherence.Mark) error {
	if mark.Group != r.groupID {
		return fmt.Errorf("%w %w", ErrSpoiled, foreignCause{mark.Cause})
	}
	cause := mark.Cause
	if !r.group.cancelled() && isCancellation(cause) { // a task's own context ended, and not the group's
		cause = errors.New(cause.Error())
	}
	return fmt.Errorf("%w: %w", ErrSpoiled, cause)
}

// foreignCause is another group's failure. Its text and its values may be another user's, so it answers only errors.Is.
type foreignCause struct{ cause error }

func (foreignCause) Error() string {
	return "in another group: replace the data with runtime.Write, or try runtime.Salvage"
}

// Is keeps another group's cancellation from passing for this one's.
func (f foreignCause) Is(target error) bool {
	return !isCancellation(target) && errors.Is(f.cause, target)
}

func isCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, devices.ErrClosed)
}

// ErrSpoiled reports a task whose input was spoiled before its round began, or by another group.
var ErrSpoiled = errors.New("its input was spoiled by an earlier failure")
