package engine

import (
	"unsafe"

	"github.com/starling-go/starling/internal/memory/access"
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
