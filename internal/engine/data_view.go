package engine

import (
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// view is the submitters' record of the elements that an access names: all of a datum, or a part.
// A part's is forgotten some time after its tasks have finished: see data_forget.go.
type view struct {
	// holder is the ID of the round that lent data or a temporary belongs to, or of
	// the runtime for owned data. Anyone may read it.
	holder atomic.Uint64
	datum  *datum
	buffer *coherence.Buffer
	// granted holds the modes that need no further check. A view that is forgotten has none.
	granted access.Mode
	// use is one more than the index of the view's first use in the task being submitted.
	use     int32
	history graph.History
	// reduction is nil unless the view's last use was to reduce it.
	reduction *reduction
}

// parts is what a datum needs once it has views other than the whole.
type parts struct {
	// histories relates those of all the views, including the whole.
	histories graph.Views
	byExtent  map[box.Box]*view
	// blank has the points that nothing has written. It means nothing for lent data.
	blank box.Map[bool]
	// lastWrites has the latest first. An earlier one has probably been launched by the time of a Read.
	lastWrites [4]write
	forgetting
}

// write is a view, and a task that writes it.
type write struct {
	view *view
	task graph.Ref
}

// view returns the record for some of the datum's elements, which it makes if there is none.
func (d *datum) view(extent box.Box) *view {
	if extent == d.buffers.Box {
		return &d.whole
	}
	if d.parts == nil {
		d.initParts()
	}
	if v := d.parts.byExtent[extent]; v != nil {
		return v
	}
	v := &view{datum: d, buffer: new(coherence.Buffer)}
	v.holder.Store(d.whole.holder.Load())
	v.buffer.InitView(&d.buffers, extent)
	if !extent.Empty() {
		d.parts.histories.Add(&v.history, extent)
	}
	d.parts.byExtent[extent] = v
	d.parts.noteMade(extent)
	return v
}

func (d *datum) initParts() {
	p := &parts{byExtent: map[box.Box]*view{}}
	p.histories.Crowd, p.spare = graph.DefaultCrowd, spareViews
	if ForgetEagerly.Load() {
		p.histories.Crowd, p.spare = 2, 0
	}
	p.sweepAt = p.spare
	if whole := d.buffers.Box; !whole.Empty() {
		p.histories.Add(&d.whole.history, whole)
	}
	if !d.whole.granted.Reads() {
		p.blank.Set(d.buffers.Box, true)
	}
	d.parts = p
}

// order makes t, the log's draft, follow the earlier uses of the view's elements that conflict with its own.
func (v *view) order(t *graph.Task, mode access.Mode) {
	d := v.datum
	if d.reduced {
		v.closeReductions()
	}
	d.uses++
	if d.parts == nil {
		v.history.Order(t, mode, d.uses)
		return
	}
	d.parts.histories.Order(&v.history, t, mode, d.uses)
	if mode.Writes() {
		last := &d.parts.lastWrites
		copy(last[1:], last[:])
		last[0] = write{v, t.Ref()}
	}
}

// grant checks a mode in which the view has not been used before.
func (r *round) grant(v *view, h *access.Handle, mode access.Mode) error {
	switch d := v.datum; {
	case v.buffer.Bytes == 0:
		v.granted = access.Read | access.Write
	case d.isLent():
		if err := d.lend(r.group.scope, mode); err != nil {
			return err
		}
		v.granted = d.lent
	case !mode.Reads():
	case v.written():
		v.granted = access.Read | access.Write
	case r.refusalOn(v) == nil:
		return fmt.Errorf("data %v is read before anything has written it whole: Fill it, or make it with data.Clone", h)
	}
	return nil
}

// written reports whether every element of the view has been written, in data that is not lent.
func (v *view) written() bool {
	d := v.datum
	return d.whole.granted.Reads() || d.parts != nil && !d.parts.blank.Any(v.buffer.Box)
}

// noteWritten says that a task which writes the view has been accepted.
func (v *view) noteWritten() {
	if d := v.datum; d.parts != nil && !v.granted.Reads() {
		d.parts.blank.Set(v.buffer.Box, false)
	}
	v.granted = access.Read | access.Write
}

// viewBuffers returns the buffers of the views that have not been forgotten.
func (d *datum) viewBuffers() (buffers []*coherence.Buffer) {
	if d.parts != nil {
		for _, v := range d.parts.byExtent {
			buffers = append(buffers, v.buffer)
		}
	}
	return buffers
}

func detach(views []*coherence.Buffer) {
	for _, b := range views {
		b.Detach()
	}
}
