package engine

import (
	"errors"
	"fmt"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/spec"
	"github.com/starling-go/starling/trace"
)

// Router takes all that is done to a group, and passes some of it on to another. It is how a flow spreads over ranks.
type Router interface {
	Route(*Step) Task
	Visit(h *access.Handle, write bool, slice Slice, do func(access.View)) error
	Free(*access.Handle)
	Wait() error
	Err() error
	Close()
	Stats() trace.Stats
}

// OpenRouted makes g, which must be the zero value, a router's.
func (g *Group) OpenRouted(router Router) { g.recorder = &recorder{router: router} }

// Router returns the group's, or nil.
func (g *Group) Router() Router {
	if g == nil || g.recorder == nil {
		return nil
	}
	return g.recorder.router
}

// Step is a submission that a router has been given.
type Step struct {
	*step
	// Slots are its accesses, whose handles the router may replace.
	Slots []spec.Slot
	// Rank is the one that it asks for, if HasRank.
	Rank    int
	HasRank bool

	recorder *recorder
	preds    []Task
}

func (s *Submission) route() Task {
	return s.recorder.router.Route(&Step{
		step: s.step, Slots: s.step.codelet.Signature.Slots(nil, s.step.args), Rank: s.Rank, HasRank: s.HasRank, recorder: s.recorder, preds: s.preds,
	})
}

// Name returns its codelet's.
func (s *Step) Name() string { return s.codelet.Name }

// Label returns the one that it was given.
func (s *Step) Label() string { return s.label }

// Arguments returns its argument struct.
func (s *Step) Arguments() (*spec.Signature, unsafe.Pointer) { return s.codelet.Signature, s.args }

// FillValue returns the bytes of a Fill's value, and nil for any other step.
func (s *Step) FillValue() []byte {
	if s.chore == nil {
		return nil
	}
	return s.chore.value
}

// Hint reports whether it changes nothing, and needs nothing.
func (s *Step) Hint() bool { return s.chore != nil && s.chore.hint }

// Evicts reports whether it is a WontUse.
func (s *Step) Evicts() bool { return s.codelet == wontUseCodelet }

// Refuse gives it an error, unless it has one.
func (s *Step) Refuse(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Elsewhere returns the name of a step that another rank runs.
func (s *Step) Elsewhere(rank int) Task { return Task{round: &s.recorder.tasks, id: uint64(rank)} }

// SubmitTo submits it to a group of this rank's.
func (s *Step) SubmitTo(g *Group) Task {
	var local Submission
	args := local.begin(g, s.kind)
	s.codelet.Copy(args, s.args)
	local.Priority, local.Label, local.Flops = s.priority, s.label, s.flops
	local.refuse(s.err)
	for _, pred := range s.preds {
		switch {
		case pred.round == &s.recorder.tasks:
			local.refuse(fmt.Errorf("After names a task that runs on rank %d: order tasks on different ranks through their data", pred.id))
		case pred.round.group == nil:
			local.refuse(errors.New("After names a task of another group"))
		default:
			local.After(pred)
		}
	}
	return local.Commit()
}

// Reset submits a chore that fills some data, which has no gaps, with a reducer's identity.
func (g *Group) Reset(h *access.Handle, r *spec.Reducer) {
	var s Submission
	s.BeginFill(g, h, "", r.Identity, r.Reset)
	s.Commit()
}

// Fold submits a reducer's codelet.
func (g *Group) Fold(into, from *access.Handle, r *spec.Reducer) {
	var s Submission
	slots := r.Fold.Signature.Slots(nil, s.Begin(g, r.Fold, ""))
	slots[0].Ref.Handle, slots[1].Ref.Handle = into, from
	s.Commit()
}
