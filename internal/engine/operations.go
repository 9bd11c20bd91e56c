package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/fleet"
	"github.com/starling-go/starling/internal/loan"
	"github.com/starling-go/starling/internal/spec"
)

// The runtime's own operations on data are tasks, so they are ordered like any other.

type mode interface {
	access.In | access.Out | access.Turn
}

var errZeroHandle = errors.New("the handle is the zero value: make one with package data")

// operand has the shape of one of package data's accesses.
type operand[M mode] struct {
	_        [0]M
	elements struct {
		_   [0]*byte
		ref access.Ref
	}
}

type operation[M mode] struct {
	Data  operand[M]
	Visit *visit
}

// visit is the work of a Read or a Write. Either its task begins it or its caller abandons it, whichever comes first.
type visit struct {
	state atomic.Int32
	do    func(access.View)
}

const (
	visitPending int32 = iota
	visitBegun
	visitAbandoned
)

func (v *visit) begin() bool {
	v.state.CompareAndSwap(visitPending, visitBegun)
	return v.state.Load() == visitBegun
}

func (v *visit) abandon() bool { return v.state.CompareAndSwap(visitPending, visitAbandoned) }

// abandoned returns the mark of a visit that nobody waits for.
func (c *call) abandoned() *coherence.Mark {
	switch {
	case c.codelet == readCodelet:
		return nil
	case c.round.group.cancelled():
		return c.cancel("")
	}
	return c.fail("", "", errors.New("its caller stopped waiting"))
}

func defineVisit[M mode](name string) *spec.Codelet {
	run := func(_ context.Context, op operation[M]) error {
		op.Visit.do(*op.Data.elements.ref.View)
		return nil
	}
	return spec.Define(name, []spec.Impl[operation[M]]{spec.FuncImpl(run, true)}).Codelet()
}

var (
	readCodelet  = defineVisit[access.In]("runtime.Read")
	writeCodelet = defineVisit[access.Out]("runtime.Write")
	// The executor releases the data itself, so this is never run.
	freeCodelet = defineVisit[access.Out]("runtime.Free")
	// hostPlan ignores Config.Devices, which is about users' codelets.
	hostPlan = new(fleet.Plan)
)

// beginOperation drafts an operation, whose two forms have one layout.
func (s *Submission) beginOperation(g *Group, c *call, h *access.Handle, v *visit) {
	s.round = g.admit()
	c.round, c.plan = s.round, hostPlan
	c.sidelined, c.operation = true, true
	s.call = c
	op := (*operation[access.In])(s.draft())
	op.Data.elements.ref.Handle, op.Visit = h, v
	if h == nil {
		s.refuse(errZeroHandle)
	}
}

// Slice is the caller's side of a Read or a Write.
type Slice struct {
	Base unsafe.Pointer
	Len  int
}

// SliceOf describes a slice.
func SliceOf[T any](s []T) Slice { return Slice{unsafe.Pointer(unsafe.SliceData(s)), len(s)} }

// Visit waits for the earlier tasks that use some data, calls do with its contents on the host, and returns.
func (g *Group) Visit(h *access.Handle, write bool, slice Slice, do func(access.View)) error {
	if router := g.Router(); router != nil {
		return router.Visit(h, write, slice, do)
	}
	if !g.usable() {
		return g.unusable("Read or Write")
	}
	var (
		s    Submission
		held loan.Loan
	)
	defer held.Return()
	c := &call{kind: kind{codelet: readCodelet}, visit: &visit{do: do}, finished: make(chan struct{})}
	if write {
		c.codelet = writeCodelet
	}
	badSlice := g.borrowSlice(&held, h, slice, !write)
	s.beginOperation(g, c, h, c.visit)
	s.refuse(badSlice)
	mark := s.collect()
	if write && badSlice != nil {
		s.round.retract(mark)
	}
	s.conclude(mark)
	return c.result(mark)
}

// borrowSlice checks the slice of a visit, and keeps it from being lent until the loan is returned.
func (g *group) borrowSlice(held *loan.Loan, h *access.Handle, slice Slice, written bool) error {
	switch {
	case h == nil || h.Err != nil: // collect tells
		return nil
	case h.Len != slice.Len:
		return fmt.Errorf("the slice has %d elements, but the data is %v", slice.Len, h)
	case h.Bytes() == 0:
		return nil
	}
	start, size := uintptr(slice.Base), uintptr(h.Bytes())
	table, _ := g.scope.lender(start, size)
	if held.Take(table, start, size, written) || callerHolds(start, size, written) {
		return nil
	}
	return fmt.Errorf("its slice %w: use runtime.Copy with the slice's handle, or Wait first", loan.ErrOverlap)
}

// result waits for the call's one task, unless Submit refused that with a mark, and returns its error.
func (c *call) result(refusal *coherence.Mark) error {
	mark := refusal
	if mark == nil {
		var err error
		if mark, err = c.await(); err != nil {
			return c.round.group.rt.describe(c.codelet.Name, "", "", err)
		}
	}
	if mark == nil {
		return nil
	}
	c.round.failures.deliver(mark)
	if mark.Origin == c.round.id {
		return mark.Cause
	}
	return c.inherited("", mark)
}

func (c *call) await() (*coherence.Mark, error) {
	r := c.round
	s := newStall(r, c)
	defer s.end()
	for {
		select {
		case <-c.finished:
			return c.outcome, nil
		default:
		}
		var err error
		if r.group.cancelled() {
			err = r.group.cancellation()
		} else if !s.sleep(c.finished) {
			err = errors.New("it would never return: the data is waiting for the task that called it")
		}
		switch {
		case err == nil:
		case c.visit == nil || c.visit.abandon():
			return nil, err
		default: // it has the caller's slice, and waits for no task
			<-c.finished
		}
	}
}

// Free releases data once the earlier tasks that use it have finished.
func (g *Group) Free(h *access.Handle) {
	if router := g.Router(); router != nil {
		router.Free(h)
		return
	}
	if !g.usable() {
		_ = g.unusable("Free") // Wait or Record tells
		return
	}
	var s Submission
	if s.beginOperation(g, &call{kind: kind{codelet: freeCodelet}, frees: true}, h, nil); h != nil && h.Kind == access.Lent {
		s.refuse(fmt.Errorf("data %v is lent, not owned: Wait hands it back", h))
	}
	if h != nil && h.Whole != nil {
		s.refuse(fmt.Errorf("data %v is a view: free the whole", h))
	}
	refusal := s.collect()
	if s.err != nil {
		s.round.views = s.round.views[:0] // a Free that makes no sense spoils nothing
	}
	for _, v := range s.round.views {
		v.datum.freed = true // if the group is shut, the collector releases it
	}
	s.conclude(refusal)
}
