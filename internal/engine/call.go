package engine

import (
	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/fleet"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/spec"
	"github.com/starling-go/starling/internal/tally"
)

// maxCalls bounds a round's cache of calls.
const maxCalls = 32

// kind is what a task is to do, and where it may.
type kind struct {
	codelet  *spec.Codelet
	selector string
	// chore is set for an operation that is one.
	chore *chore
}

// call is what the tasks of one kind share within a round.
type call struct {
	kind
	round *round
	plan  *fleet.Plan
	// err says why no such task can run.
	err error
	// row counts the tasks that run on the CPU. The runtime's own operations have none.
	row *tally.Row
	// routine says that the tasks only read and write, and a few pieces of data, so commitRoutine may take them.
	routine bool
	// sidelined tasks hold no core.
	sidelined bool
	// operation marks the runtime's own, which take no place from users' tasks and wait for none.
	operation bool
	// visit and salvage are set for the one task of a Read or a Write, and of a Salvage.
	visit   *visit
	salvage *salvage
	// folds is set for the one task that ends a reduction. That task's holder may change plan.
	folds *reduction
	// message is set for the one task that carries it.
	message *Message
	// frees marks a Free, which runs even in a cancelled group.
	frees bool
	// finished, if not nil, is closed when the call's one task has its outcome.
	finished chan struct{}
	outcome  *coherence.Mark
}

func (c *call) hints() bool { return c.chore != nil && c.chore.hint }

// cancellable reports whether the task is skipped in a cancelled group.
func (c *call) cancellable() bool { return !c.frees && c.salvage == nil }

func (c *call) has(mode access.Mode) bool { return c.codelet.Signature.Modes&mode != 0 }

func callOf(t *graph.Task) *call { return t.Call.(*call) }

func (r *round) call(k kind) *call {
	if k.chore != nil { // each has its own
		c := &call{kind: k, round: r, plan: choicePending}
		if k.selector != "" {
			c.err = fleet.CheckName(k.selector)
		}
		return c
	}
	for _, known := range r.calls {
		if known.codelet == k.codelet && known.selector == k.selector {
			return known
		}
	}
	g, c := r.group, k.codelet
	made := &call{kind: k, round: r, err: c.Err}
	if made.err == nil {
		made.plan = g.rt.fleet.Plan(c, k.selector)
		made.err = made.plan.Err
	}
	made.routine = made.err == nil && r.retracted == nil && isRoutine(c.Signature)
	if len(c.Funcs) > 0 {
		made.row, made.sidelined = g.book.Tasks(c.Name, cpuName), c.Funcs[0].Blocking
	}
	if len(r.calls) == maxCalls {
		r.calls = r.calls[:0]
	}
	r.calls = append(r.calls, made)
	return made
}
