package conformance

import (
	"context"
	"errors"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type disconnectArgs struct {
	Delay time.Duration
	// Cancel is nil for a task that fails instead.
	Cancel context.CancelFunc
}

var disconnect = codelet.New("disconnect", cpu.Blocking(func(_ context.Context, a disconnectArgs) error {
	time.Sleep(a.Delay)
	if a.Cancel == nil {
		return errBroken
	}
	a.Cancel()
	return nil
}))

// request is an aborted one.
type request struct {
	group     *runtime.Group
	failsFast bool
}

// abort makes a request whose tasks all follow one that cancels it or makes it fail fast, so that none can start. They may be
// refused, or be in the graph with other groups' tasks behind them. It may first change part of a cell.
func (a *actor) abort(s step) {
	g := new(party)
	args := disconnectArgs{Delay: time.Duration(s.Place%4) * 100 * time.Microsecond}
	if s.Behind {
		a.open(g, runtime.FailFast())
	} else {
		a.open(g)
		args.Cancel = g.cancel
	}
	var changed *cell
	if s.K%2 == 1 {
		o := a.operand(g, s, s.Body[0].C, nil)
		a.write(g, o, s.K)
		changed = o.cell
	}
	first := runtime.Submit(g.group, disconnect, args)
	for _, inner := range s.Body {
		inner.After, inner.Behind = 0, inner.Behind || s.Behind
		for _, c := range a.calls(g, inner, 0) {
			c.after = 0
			a.issue(g.group, c, []runtime.Task{first})
			a.predictAborted(c, changed)
		}
	}
	a.aborted = append(a.aborted, request{g.group, s.Behind})
	if s.Urgent {
		a.endAborted()
	}
}

// predictAborted spoils a cancelled call's output only if that is in the cell which the request has changed.
func (a *actor) predictAborted(c *call, changed *cell) {
	inputs, writes := c.operands()
	if !writes {
		return
	}
	// Before the cancellation, Submit refuses a call that reads what it knows to be spoiled, which is a failure.
	involved := c.c.state()
	for _, o := range inputs {
		involved = involved.and(o.state())
	}
	for _, at := range c.c.at {
		s := &c.c.states[at]
		if c.c.cell == changed {
			s.verdict = spoiled
		}
		if involved.verdict != sound {
			s.verdict, s.salvaged = max(s.verdict, doubtful), max(s.salvaged, doubtful)
		}
	}
}

func (a *actor) endAborted() {
	for _, r := range a.aborted {
		err := r.group.Wait()
		a.expect(err != nil && errors.Is(err, context.Canceled) != r.failsFast || a.faulted.Load(), "an aborted request's Wait: %w", err)
	}
	a.aborted = nil
}
