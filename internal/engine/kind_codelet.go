package engine

import (
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// codeletKind is a call of a user's codelet. It is the codelet itself under another name, so it costs no allocation.
type codeletKind spec.Codelet

// maxCalls bounds a round's cache of codelets' calls.
const maxCalls = 32

// codeletCall returns the call that the round's tasks of a codelet share.
func (r *round) codeletCall(k *codeletKind, selector string) *call {
	for _, known := range r.calls {
		if known.kind.(*codeletKind) == k && known.selector == selector {
			return known
		}
	}
	if len(r.calls) == maxCalls {
		r.calls = r.calls[:0]
	}
	c := r.newCall(k, selector)
	r.calls = append(r.calls, c)
	return c
}

func (k *codeletKind) describe() traits {
	about := traits{name: k.Name, signature: k.Signature, counted: true, submitted: true}
	if len(k.Funcs) > 0 && k.Funcs[0].Blocking {
		about.queue = forBlocking
	}
	return about
}

func (k *codeletKind) bind(c *call) {
	g := c.round.group
	if len(k.Funcs) > 0 {
		c.row = g.book.Tasks(k.Name, cpuName)
	}
	if k.Err != nil {
		c.err = k.Err
		return
	}
	c.plan = g.rt.placer.Plan((*spec.Codelet)(k), c.selector)
	c.err = c.plan.Err
	c.round.offloads = c.round.offloads || c.plan.Offloads
	c.fast = c.err == nil && c.round.retracted == nil && allowsFastSubmit(k.Signature)
}

func (k *codeletKind) release(t *graph.Task) bool {
	moveOn(t, stageChoosing)
	c := callOf(t)
	return !c.has(access.Commutes) || c.round.group.rt.takeTurns(t)
}

func (k *codeletKind) place(t *graph.Task, by holder) bool {
	if !callOf(t).plan.Chooses {
		return moveOn(t, stageFetching)
	}
	return placeByPolicy(t, by)
}

func (k *codeletKind) run(e *cpuExecutor, t *graph.Task) {
	c := callOf(t)
	if !c.isUneventful(t) && !e.admit(t) || !e.takeData(t) {
		return
	}
	function := k.Funcs[0]
	if c.plan.Chooses {
		function = routeOf(t).Target.Func
	}
	ctx := e.begin(t)
	e.conclude(t, function.Run(ctx, t.Args))
}

// isUneventful reports whether admit would find nothing to do for a codelet's task, as is usual. It spares an empty task five calls.
func (c *call) isUneventful(t *graph.Task) bool {
	g := c.round.group
	return t.Route == nil && len(t.After()) == 0 && g.rt.domain.Sound() && !g.cancelled()
}

func (k *codeletKind) finish(*coherence.Mark) {}
