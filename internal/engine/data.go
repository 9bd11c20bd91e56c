package engine

import (
	"sync"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/memory/loan"
)

// datum is the engine's record of one piece of data. Lent data has one for each
// round that borrows it.
type datum struct {
	// Only submitters use these fields, under Group.mu, or Runtime.owned for owned data. Every task reads those up to whole.

	// uses counts the uses of all the views.
	uses uint64
	// writer is the ID of the last round to submit a task that writes some part, and writerTask the ID of that task.
	writer, writerTask uint64
	// scope is the task that owned data was made in, nil outside all tasks.
	scope *scope
	freed bool
	// reduced says that some view has had a reduction.
	reduced bool
	// viewed says that the handle of some view may point to it.
	viewed bool
	// lent holds the modes that the loan allows.
	lent access.Mode
	// spoiled has the marks of refused tasks that would have written the data.
	spoiled box.Map[*coherence.Mark]
	// parts is nil until a task uses a view of the data.
	parts *parts
	whole view
	// reducing has the views that have a reduction, which never overlap.
	reducing box.Map[*view]
	// handle is nil but for lent data. Any other must not keep its handle reachable.
	handle *access.Handle
	// needsLease says that the first task to write the data must fit it into the round's budget, and tenure is how it did.
	needsLease bool
	tenure     *tenure
	*storage
}

// storage is apart from its datum, so that the records which submitters go through lie close together.
type storage struct {
	buffers coherence.Root
	loan    loan.Loan
	// keeps is the datum of a temporary that its round holds weakly, which must find it while a device has a replica.
	keeps *datum
}

// newDatum makes the record of data that belongs to a round or a runtime, by its ID.
func newDatum(holder uint64) *datum {
	d := &datum{storage: new(storage)}
	d.whole.datum, d.whole.buffer = d, &d.buffers.Buffer
	d.whole.holder.Store(holder)
	return d
}

// spareData has records of lent data that nothing points to any more. Another round's
// submitter may have loaded one from its handle just before, but reads only the holder.
var spareData = sync.Pool{New: func() any { return newDatum(0) }}

func (d *datum) recycle() {
	d.whole.granted, d.whole.reduction = 0, nil
	d.uses, d.reduced = 0, false
	d.reducing = box.Map[*view]{}
	d.lent, d.handle = 0, nil
	d.spoiled, d.buffers = box.Map[*coherence.Mark]{}, coherence.Root{}
	spareData.Put(d)
}

// isLent reports whether the data is a slice that its round has borrowed, from the program or from the enclosing task.
func (d *datum) isLent() bool { return d.handle != nil }

// noteWriter says that a round's next task writes some part.
func (d *datum) noteWriter(r *round) { d.writer, d.writerTask = r.id, r.feed.Len() }

func (d *datum) init(rt *Runtime, h *access.Handle) {
	d.buffers.Init(&rt.domain, h.Elem, h.Layout, h.Base)
	d.buffers.SetName(h.Name)
}

// viewOf returns the record that a handle points to, which may be another round's, or nil.
func viewOf(h *access.Handle) *view {
	v, _ := h.State.Load().(*view)
	return v
}

func stateOf(h *access.Handle) *datum {
	if v := viewOf(h); v != nil {
		return v.datum
	}
	return nil
}

// claim makes d the handle's state if it has none.
func claim(h *access.Handle, d *datum) bool {
	return h.State.CompareAndSwap(nil, &d.whole) || h.State.CompareAndSwap((*view)(nil), &d.whole)
}
