package engine

import (
	"errors"
	"unsafe"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
)

// Verb says what an Operation does.
type Verb string

// The verbs are the names of package runtime's functions.
const (
	Read    Verb = "Read"
	Write   Verb = "Write"
	Salvage Verb = "Salvage"
	Free    Verb = "Free"
)

// Operation is work on one piece of data that cannot be recorded. It is a task, so it is ordered like any other.
type Operation struct {
	Verb Verb
	Data *access.Handle
	// Slice is the caller's side of a Read or a Write, and Copy copies between that and the data on the host.
	Slice Slice
	Copy  func(access.View)
}

// Slice is a slice of the data's element type, which the engine cannot name.
type Slice struct {
	Base unsafe.Pointer
	Len  int
}

// SliceOf describes a slice.
func SliceOf[T any](s []T) Slice { return Slice{unsafe.Pointer(unsafe.SliceData(s)), len(s)} }

// Do carries out an operation. It waits for all but a Free, whose errors are left to Wait.
func (g *Group) Do(op Operation) error {
	switch {
	case !g.Live():
		return g.Delegate().Do(op)
	case op.Verb == Free:
		g.free(op.Data)
		return nil
	case op.Verb == Salvage:
		return g.salvage(op.Data)
	}
	return g.visit(op)
}

// beginOperation drafts a task of the runtime's own that has one operand.
func beginOperation(s *Submission, g *Group, k kind, h *access.Handle) {
	s.round = g.admit()
	s.call = s.round.newCall(k, "")
	(*access.Ref)(s.draft()).Handle = h
	if h == nil {
		s.refuse(errZeroHandle)
	}
}

// awaited is embedded in a kind whose one task somebody waits for.
type awaited struct {
	onHost
	// finished is closed once outcome has the task's mark.
	finished chan struct{}
	outcome  *coherence.Mark
}

func newAwaited() awaited { return awaited{finished: make(chan struct{})} }

func (a *awaited) finish(mark *coherence.Mark) {
	a.outcome = mark
	close(a.finished)
}

// result waits for the call's task, unless that was refused with a mark, and returns its error.
// If the wait must end early, abandon reports whether it may. If not, the task has begun and is waited for.
func (a *awaited) result(c *call, refusal *coherence.Mark, abandon func() bool) error {
	if refusal != nil {
		return c.deliver(refusal)
	}
	if err := a.wait(c); err != nil && abandon() {
		return c.round.group.rt.describe(c.name, "", "", err)
	}
	<-a.finished
	return c.deliver(a.outcome)
}

// wait returns nil when the task has finished, or the reason not to wait for it.
func (a *awaited) wait(c *call) error {
	g := c.round.group
	w := newWaiter(c.round, c)
	defer w.end()
	for {
		select {
		case <-a.finished:
			return nil
		default:
		}
		if g.cancelled() {
			return g.cancellation()
		}
		if !w.sleep(a.finished) {
			return errors.New("it would never return: the data is waiting for the task that called it")
		}
	}
}
