package engine

import (
	"unsafe"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// Step is a submission as a value, which can be kept, changed and submitted later. Submit in a
// live group makes none, because a step is allocated. Recordings, clusters and data operations use them.
type Step struct {
	kind kind
	// Args points to the argument struct, whose type the engine cannot name.
	Args unsafe.Pointer
	// Selector is the argument of On.
	Selector string
	Options
	// Rank is the one that the step asks for, if HasRank. Only a cluster heeds it.
	Rank    int
	HasRank bool
	After   []Predecessor
	// err is why the step will be refused.
	err error
}

// CallStep returns a step that calls a codelet.
func CallStep(c *spec.Codelet, selector string, args unsafe.Pointer) *Step {
	return &Step{kind: (*codeletKind)(c), Selector: selector, Args: args}
}

// FoldStep returns a step that calls a reducer's codelet.
func FoldStep(r *spec.Reducer, into, from *access.Handle) *Step {
	s := CallStep(r.Fold, "", r.Fold.Signature.NewSlab(1))
	slots := s.Slots()
	slots[0].Ref.Handle, slots[1].Ref.Handle = into, from
	return s
}

// Name returns the name of the step's codelet or operation.
func (s *Step) Name() string { return s.kind.describe().name }

// Signature describes Args.
func (s *Step) Signature() *spec.Signature { return s.kind.describe().signature }

// Slots returns the step's accesses, whose handles the caller may replace. It first copies any slices of them that the program still has.
func (s *Step) Slots() []spec.Slot { return s.Signature().Slots(nil, s.Args) }

// Hint reports whether the step changes no contents, and needs none.
func (s *Step) Hint() bool { return s.kind.describe().hint }

// Evicts reports whether the step is a WontUse.
func (s *Step) Evicts() bool { return s.Hint() && s.Signature() == excludesOne }

// FillValue returns the bytes of a Fill's value, and nil for any other step.
func (s *Step) FillValue() []byte {
	if op, is := s.kind.(*dataOp); is {
		return op.value
	}
	return nil
}

// Refuse gives the step an error, unless it has one.
func (s *Step) Refuse(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Submit submits a step. A group that is not live may keep the step, and change its arguments.
func (g *Group) Submit(step *Step) Task {
	if !g.Live() {
		return g.Delegate().Submit(step)
	}
	s := Submission{Options: step.Options, round: g.admit()}
	s.call = s.round.callFor(step.kind, step.Selector)
	s.call.signature.Copy(s.draft(), step.Args)
	s.refuse(step.err)
	for _, pred := range step.After {
		s.After(pred)
	}
	return s.Commit()
}

// callFor returns a call for tasks of any kind. Only codelets' calls are worth keeping.
func (r *round) callFor(k kind, selector string) *call {
	if codelet, is := k.(*codeletKind); is {
		return r.codeletCall(codelet, selector)
	}
	return r.newCall(k, selector)
}
