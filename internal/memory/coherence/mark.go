package coherence

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/box"
)

// Mark says why some points' contents are worthless.
type Mark struct {
	Cause error
	// Origin identifies the stretch of submissions in which the cause arose.
	Origin uint64
	// Group identifies the group that made those submissions.
	Group uint64
	// Blamed says that the task in which the cause arose has ended. Any other that ends with the mark was skipped.
	Blamed atomic.Bool
	// Traced is the serial of the task that failed, once a trace has recorded it.
	Traced atomic.Uint64
}

type marks struct {
	// any spares the lock while nothing has failed.
	any    atomic.Bool
	mu     sync.Mutex
	points box.Map[*Mark]
	// lost has those of the points that a failed task may have changed, or that never had contents.
	lost box.Map[*Mark]
	// uncount takes the data out of Domain.marked, if it is collected with its marks.
	uncount runtime.Cleanup
}

// Extent returns the points that marks are kept for. Empty data has one, so that it can be spoiled too.
func (b *Buffer) Extent() box.Box {
	if b == b.whole.root && b.Box.Empty() {
		return box.Box{Hi: [3]int{1, 1, 1}}
	}
	return b.Box
}

// Sound reports whether no data has a mark, which spares asking each buffer.
func (d *Domain) Sound() bool { return d.marked.Load() == 0 }

// Mark returns why some of the contents are worthless, or nil.
func (b *Buffer) Mark() *Mark {
	m := &b.whole.marks
	if !m.any.Load() {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.points.Any(b.Extent())
}

// SetMark spoils contents that a task may have changed, or heals them if mark is nil.
func (b *Buffer) SetMark(mark *Mark) {
	w := b.whole
	if mark == nil && !w.marks.any.Load() {
		return
	}
	w.marks.mu.Lock()
	defer w.marks.mu.Unlock()
	w.marks.lost.Set(b.Extent(), mark)
	w.setMark(b.Extent(), mark)
}

// MarkUntouched spoils contents that are still what the last task to run left, and so can be salvaged.
func (b *Buffer) MarkUntouched(mark *Mark) {
	w := b.whole
	w.marks.mu.Lock()
	defer w.marks.mu.Unlock()
	w.setMark(b.Extent(), mark)
}

// Salvage heals the contents. If some are lost it heals none, and returns the mark of those.
func (b *Buffer) Salvage() *Mark {
	w := b.whole
	w.marks.mu.Lock()
	defer w.marks.mu.Unlock()
	lost := w.marks.lost.Any(b.Extent())
	if lost == nil {
		w.setMark(b.Extent(), nil)
	}
	return lost
}

// setMark needs marks.mu.
func (w *whole) setMark(extent box.Box, mark *Mark) {
	m := &w.marks
	m.points.Set(extent, mark)
	switch marked := !m.points.Empty(); {
	case m.any.Swap(marked) == marked:
	case marked:
		w.domain.marked.Add(1)
		m.uncount = runtime.AddCleanup(w, func(d *Domain) { d.marked.Add(-1) }, w.domain)
	default:
		m.uncount.Stop()
		w.domain.marked.Add(-1)
	}
}
