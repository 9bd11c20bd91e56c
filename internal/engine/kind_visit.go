package engine

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/memory/loan"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// visit is a Read or a Write. Either its task begins it or its caller abandons it, whichever comes first.
type visit struct {
	awaited
	op    Operation
	state atomic.Int32
}

const (
	visitPending int32 = iota
	visitBegun
	visitAbandoned
)

// visit waits for the earlier tasks that use some data, and then copies between it and the caller's slice.
func (g *Group) visit(op Operation) error {
	var held loan.Loan
	defer held.Return()
	badSlice := g.borrowSlice(&held, op)

	var s Submission
	v := &visit{op: op}
	v.init()
	beginOperation(&s, g, v, op.Data)
	s.refuse(badSlice)
	refusal := s.collect()
	if op.Verb == Write && badSlice != nil {
		s.round.retract(refusal)
	}
	if op.Verb == Read && refusal == nil {
		s.round.views[0].wantForRead()
	}
	s.conclude(refusal)
	return v.result(s.call, refusal, v.abandon)
}

// wantForRead asks for an early download behind the latest task to write some of the view.
func (v *view) wantForRead() {
	p := v.datum.parts
	if p == nil {
		v.wantOnHost()
		return
	}
	for _, w := range p.lastWrites {
		if w.view != nil && w.view.buffer.Box.Overlaps(v.buffer.Box) {
			v.buffer.WantPartOnHost(w.task.Serial())
			return
		}
	}
}

// borrowSlice checks the slice of a visit, and keeps it from being lent until the loan is returned.
func (g *group) borrowSlice(held *loan.Loan, op Operation) error {
	h := op.Data
	switch {
	case h == nil || h.Err != nil:
		return nil //nolint:nilerr // collect reports a bad handle
	case h.Len != op.Slice.Len:
		return fmt.Errorf("the slice has %d elements, but the data is %v", op.Slice.Len, h)
	case h.Bytes() == 0:
		return nil
	}
	start, size := uintptr(op.Slice.Base), uintptr(h.Bytes())
	written := op.Verb == Read
	table, _ := g.scope.lender(start, size)
	if held.Take(table, start, size, written) || callerHolds(start, size, written) {
		return nil
	}
	return fmt.Errorf("its slice %w: use runtime.Copy with the slice's handle, or Wait first", loan.ErrOverlap)
}

func (v *visit) describe() traits {
	if v.op.Verb == Write {
		return traits{name: "runtime.Write", signature: writesOne, queue: forCaller}
	}
	return traits{name: "runtime.Read", signature: readsOne, queue: forCaller}
}

func (v *visit) abandon() bool { return v.state.CompareAndSwap(visitPending, visitAbandoned) }

func (v *visit) run(e *cpuExecutor, t *graph.Task) {
	if !e.admit(t) {
		return
	}
	v.state.CompareAndSwap(visitPending, visitBegun)
	if v.state.Load() == visitAbandoned {
		e.skip(t, v.markOfAbandoned(callOf(t)))
	} else if e.takeData(t) {
		e.runOwn(t, func(t *graph.Task) { v.op.Copy(t.Uses[0].Buffer.View) })
	}
}

func (v *visit) markOfAbandoned(c *call) *coherence.Mark {
	switch {
	case v.op.Verb == Read:
		return nil
	case c.round.group.cancelled():
		return c.cancel("")
	}
	return c.fail("", "", errors.New("its caller stopped waiting"))
}
