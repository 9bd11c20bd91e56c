package engine

import (
	"fmt"
	goruntime "runtime"
	"sync"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/memory/loan"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// resolve returns the view that a handle names, for a use in a mode. A round that has ended can take no loan or temporary, and returns nil for those.
func (r *round) resolve(h *access.Handle, mode access.Mode) (*view, error) {
	if h.Err != nil {
		return nil, h.Err
	}
	if h.Kind == access.Scratchpad {
		return r.scratch(h), nil
	}
	if enclosing := r.enclosingArgument(h); enclosing != nil {
		return r.inherit(enclosing, h, mode), nil
	}
	d, err := r.datumOf(h.Root(), mode)
	if d == nil {
		return nil, err
	}
	v := r.view(d, h.Box)
	if h.Whole != nil && stateOf(h.Whole) == d && viewOf(h) != v {
		d.viewed = true
		h.State.Store(v)
	}
	return v, nil
}

func (r *round) view(d *datum, extent box.Box) *view {
	v := d.view(extent)
	if v != &d.whole && d.parts.overfull() {
		r.scheduleSweep(d)
	}
	return v
}

// scratch returns memory for one argument of one task. The handle keeps what earlier tasks have finished with.
func (r *round) scratch(h *access.Handle) *view {
	if h.State.Load() == nil {
		h.State.CompareAndSwap(nil, new(sync.Pool))
	}
	d := newDatum(r.id)
	d.buffers.InitScratch(&r.group.rt.domain, h.Elem, h.Layout, h.State.Load().(*sync.Pool), r.groupID)
	return &d.whole
}

// datumOf returns the record of some whole data, or else nil and perhaps the reason.
func (r *round) datumOf(h *access.Handle, mode access.Mode) (d *datum, err error) {
	d = stateOf(h)
	switch {
	case d != nil && d.whole.holder.Load() == r.id:
	case h.Kind == access.Owned:
		d, err = r.own(h, mode)
	case r.ended:
		return nil, nil
	case h.Kind == access.Lent:
		d = r.borrow(h)
	default:
		d, err = r.adoptTemporary(h)
	}
	if err == nil && d.freed {
		return nil, fmt.Errorf("data %v has been freed: Free it after its last use, or just drop a handle that other goroutines may still use", h)
	}
	return d, err
}

func (r *round) borrow(h *access.Handle) *datum {
	if d := r.alsoLent[h]; d != nil {
		return d
	}
	d := r.newLoan(h)
	if !claim(h, d) {
		if r.alsoLent == nil {
			r.alsoLent = map[*access.Handle]*datum{}
		}
		r.alsoLent[h] = d
		h.LentTwice.Store(true)
	}
	return d
}

// newLoan returns a record of lent data that the round will give back.
func (r *round) newLoan(h *access.Handle) *datum {
	d := spareData.Get().(*datum)
	d.whole.holder.Store(r.id)
	d.handle = h
	d.init(r.group.rt, h)
	r.borrowed = append(r.borrowed, d)
	return d
}

// giveBack ends a round's hold on lent data, as far as other groups can tell.
func (d *datum) giveBack() {
	d.loan.Return()
	d.whole.history, d.parts = graph.History{}, nil
	d.handle.State.CompareAndSwap(&d.whole, (*view)(nil))
}

// release frees the devices' memory of data that has been given back, once no task has it.
func (d *datum) release() {
	d.buffers.Release()
	if !d.viewed && d.buffers.Reusable() {
		d.recycle()
	}
}

// own returns the record of owned data, which the runtime adopts on its first use.
func (r *round) own(h *access.Handle, mode access.Mode) (*datum, error) {
	g := r.group
	r.holdOwned()
	if stateOf(h) == nil {
		g.adopt(h)
	}
	d := stateOf(h)
	if d.whole.holder.Load() != g.rt.id {
		return nil, fmt.Errorf("data %v belongs to another runtime: Read it there, and make new data here", h)
	}
	if d.scope != g.scope {
		if err := r.reachAcross(d, mode); err != nil {
			return nil, fmt.Errorf("data %v %w", h, err)
		}
	}
	return d, nil
}

func (g *group) adopt(h *access.Handle) {
	d := newDatum(g.rt.id)
	d.scope = g.scope
	if !claim(h, d) {
		return
	}
	d.init(g.rt, h)
	d.buffers.TrackAuthors()
	if h.Base != nil {
		d.whole.granted = access.Read | access.Write
	} else {
		d.needsLease = h.Bytes() >= minOwnedLease
	}
	h.Base = nil
	// Unfinished tasks hold the handle in their arguments.
	goruntime.AddCleanup(h, (*coherence.Buffer).Release, d.whole.buffer)
}

func (d *datum) lend(within *scope, mode access.Mode) error {
	mode &= access.Read | access.Write
	if mode&^d.lent == 0 {
		return nil
	}
	start, layout := uintptr(d.handle.Base), d.handle.Layout.InBytes(int(d.handle.Elem.Size()))
	table, writable := within.lender(start, uintptr(layout.Span()))
	if mode.Writes() && !writable {
		return fmt.Errorf("data %v cannot be written: the enclosing task has it as In", d.handle)
	}
	if d.lent == 0 && !d.loan.TakeLayout(table, start, layout, mode.Writes()) || d.lent != 0 && !d.loan.Upgrade() {
		return fmt.Errorf("data %v %w, and one of the two is written: wrap a slice once, and Wait before another group uses it",
			d.handle, loan.ErrOverlap)
	}
	d.lent |= access.Read | mode
	return nil
}
