package engine

import (
	"fmt"
	"slices"
	"weak"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// temporaries are those of one round, which frees them when it retires.
//
// It holds them weakly, so that Go's collector reclaims one as soon as neither the program nor an unfinished task
// has its handle. A weak pointer costs about as much as a task, so the first few small ones are held in the usual way.
type temporaries struct {
	few []*datum
	// fewCount and fewBytes include those that have been freed, which may still be in use.
	fewCount, fewBytes int
	many               []weak.Pointer[datum]
}

const maxFew, maxFewBytes = 64, 256 << 10

func (r *round) adoptTemporary(h *access.Handle) (*datum, error) {
	if stateOf(h) == nil {
		if d := newDatum(r.id); claim(h, d) {
			d.init(r.group.rt, h)
			r.holdTemporary(d, h)
		}
	}
	if d := stateOf(h); d.whole.holder.Load() == r.id {
		return d, nil
	}
	return nil, fmt.Errorf("data %v is a temporary of another group, or Wait has freed it: use data.New for data that outlives a Wait, "+
		"and give a nested group what it needs as an argument of its task", h)
}

func (r *round) holdTemporary(d *datum, h *access.Handle) {
	ts := &r.temporaries
	room := min(maxFewBytes, r.group.rt.config.Budget.Bytes/16) - ts.fewBytes
	if ts.fewCount < maxFew && h.Bytes() <= room && abi.PointerIn(h.Elem) == nil {
		ts.few = append(ts.few, d)
		ts.fewCount++
		ts.fewBytes += h.Bytes()
		return
	}
	d.keeps, d.needsLease = d, true
	if r.budget != nil && r.budget.spent() {
		d.buffers.MayBeDropped()
	}
	if !r.dropsData.Load() {
		r.dropsData.Store(true)
	}
	ts.many = appendPruned(ts.many, weak.Make(d), func(p weak.Pointer[datum]) bool {
		d := p.Value()
		return d == nil || d.freed // its Free releases it
	})
}

// forget lets go of data that has been given a Free, which releases it.
func (ts *temporaries) forget(d *datum) {
	ts.few = slices.DeleteFunc(ts.few, func(held *datum) bool { return held == d })
}

// each visits the temporaries that have been neither collected nor given a Free.
func (ts *temporaries) each(visit func(*datum)) {
	for _, d := range ts.few {
		visit(d)
	}
	for _, p := range ts.many {
		if d := p.Value(); d != nil && !d.freed {
			visit(d)
		}
	}
}

// endUse follows the end of a temporary's round. The handle may be kept, and must not hold on to much.
func (d *datum) endUse() {
	detach(d.viewBuffers())
	d.whole.history, d.parts = graph.History{}, nil
	d.tenure = nil
}
