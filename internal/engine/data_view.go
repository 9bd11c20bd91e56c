package engine

import (
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// view is the submitters' record of the elements that an access names: all of a
// datum, or a part. Each has a history of its own, and a list of those that it
// overlaps, so a task looks only at the views that it touches.
type view struct {
	// holder is the ID of the round that lent data or a temporary belongs to, or of
	// the runtime for owned data. Anyone may read it.
	holder atomic.Uint64
	datum  *datum
	buffer *coherence.Buffer
	// granted holds the modes that need no further check.
	granted access.Mode
	// use is one more than the index of the view's first use in the task being submitted.
	use     int32
	history graph.History
	// overlapping leaves out the view itself.
	overlapping []*view
	// reduction is nil unless the view's last use was to reduce it.
	reduction *reduction
}

// parts are the views of a datum, other than the whole.
type parts struct {
	byExtent map[box.Box]*view
	index    box.Index[*view]
}

// view returns the record for a handle of the datum, which it makes the first time.
func (d *datum) view(h *access.Handle) *view {
	if h.Whole == nil || h.Box == d.buffers.Box {
		return &d.whole
	}
	if d.parts == nil {
		d.parts = &parts{byExtent: map[box.Box]*view{}}
	}
	if v := d.parts.byExtent[h.Box]; v != nil {
		return v
	}
	v := &view{datum: d, buffer: new(coherence.Buffer)}
	v.holder.Store(d.whole.holder.Load())
	if !h.Box.Empty() {
		v.overlapping, _ = d.parts.index.Overlapping(h.Box)
		v.overlapping = append(v.overlapping, &d.whole)
		d.parts.index.Add(h.Box, v)
	}
	for _, other := range v.overlapping {
		other.overlapping = append(other.overlapping, v)
	}
	v.buffer.InitView(&d.buffers, h.Box)
	d.parts.byExtent[h.Box] = v
	return v
}

// order makes t, the log's draft, follow the earlier uses of the view's elements that conflict with its own.
func (v *view) order(t *graph.Task, mode access.Mode) {
	if v.datum.reduced {
		v.closeReductions()
	}
	for _, other := range v.overlapping {
		v.history.OrderAcross(t, mode, &other.history)
	}
	v.datum.uses++
	v.history.Order(t, mode, v.datum.uses)
}

// overlapInDraft returns an overlapping view in the task being submitted, or nil.
func (v *view) overlapInDraft() *view {
	for _, other := range v.overlapping {
		if other.use != 0 {
			return other
		}
	}
	return nil
}

// grant checks a mode in which the view has not been used before.
func (r *round) grant(v *view, h *access.Handle, mode access.Mode) error {
	switch d := v.datum; {
	case v.buffer.Bytes == 0:
		v.granted = access.Read | access.Write
	case h.Kind == access.Lent:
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

// written reports whether the views that have contents cover this one, in data that is not lent.
func (v *view) written() bool {
	if v.datum.whole.granted.Reads() {
		return true
	}
	blank := box.Region{v.buffer.Box}
	for _, other := range v.overlapping {
		if other.granted.Reads() {
			blank.Remove(other.buffer.Box)
		}
	}
	return len(blank) == 0
}
