package graph

import (
	"slices"

	"github.com/starling-go/starling/internal/memory/access"
)

const (
	// minPruned is the length from which a full list is pruned before it grows.
	minPruned = 32
	// maxFan is the most edges that each of many tasks may repeat. Past it the
	// first of them takes the edges, and the others follow that one.
	maxFan = 8
)

// History is what a submitter remembers of one view of some data: the last task to
// write it, and those that have read it since. Submitters must take turns with it.
type History struct {
	writer  use
	readers []use
	// run, if not nil, stands for the writer.
	run *commuteRun
}

type use struct {
	Ref
	// at orders the uses of all the views of the data.
	at uint64
}

// commuteRun is tasks that commute. They have no edges between them until they take turns.
type commuteRun struct {
	members []use
	// Each follows base, which had followed all the overlapping uses before since.
	base  []Ref
	since uint64
}

// Writer returns the serial of the last task to write the view, or 0.
func (h *History) Writer() uint64 {
	if h.writer.task == nil {
		return 0
	}
	return h.writer.Serial()
}

func (h *History) joins(mode access.Mode) bool {
	return mode&access.Commutes != 0 && h.run != nil && len(h.readers) == 0
}

// Order makes t, the log's draft, follow the earlier uses of this view that conflict
// with its own, and records that use. Call it once for each view, with at growing from 1.
func (h *History) Order(t *Task, mode access.Mode, at uint64) {
	this := use{t.Ref(), at}
	switch {
	case h.run == nil && mode == access.Read:
		t.Follow(h.writer.Ref)
		h.readers = remember(h.readers, this)
	case h.run == nil && mode&(access.Write|access.Commutes) == access.Write && len(h.readers) == 0:
		t.Follow(h.writer.Ref)
		h.writer = this
	case h.joins(mode):
		for _, pred := range h.run.base {
			t.Follow(pred)
		}
		h.run.members, h.writer.at = remember(h.run.members, this), at
	case mode.Excludes():
		h.write(t, this, mode&access.Commutes != 0)
	default:
		h.followWriters(t, 0)
		if h.run != nil && len(h.run.members) > maxFan {
			h.writer.Ref, h.run = this.Ref, nil
		}
		h.readers = remember(h.readers, this)
	}
}

func (h *History) write(t *Task, this use, commutes bool) {
	// Each reader follows the writers, so those edges are implied.
	last := h.readers
	if len(last) == 0 && h.run != nil {
		last = h.run.members
	} else if len(last) == 0 {
		last = []use{h.writer}
	}
	for _, pred := range last {
		t.Follow(pred.Ref)
	}
	h.run = nil
	if commutes {
		h.run = &commuteRun{members: []use{this}, base: []Ref{this.Ref}, since: this.at}
		if len(last) <= maxFan {
			h.run.base, h.run.since = h.run.base[:0], h.writer.at
			for _, pred := range last {
				h.run.base = append(h.run.base, pred.Ref)
			}
		}
	}
	h.writer, h.readers = this, h.readers[:0]
}

// Remember appends to a list of tasks, from which it drops finished ones now and then.
func Remember(refs []Ref, r Ref) []Ref { return remember(refs, r) }

func remember[U interface{ finished() bool }](uses []U, u U) []U {
	if len(uses) == cap(uses) {
		uses = makeRoom(uses)
	}
	return append(uses, u)
}

// makeRoom leaves at least as much room as is used, which keeps the cost per use constant.
func makeRoom[U interface{ finished() bool }](uses []U) []U {
	if len(uses) < minPruned {
		return slices.Grow(uses, max(3, 3*len(uses)))
	}
	uses = slices.DeleteFunc(uses, U.finished)
	return slices.Grow(uses, len(uses))
}

func (h *History) followWriters(t *Task, since uint64) {
	if h.run != nil {
		t.followSince(h.run.members, since)
	} else if h.writer.at > since && h.writer.Ref != t.Ref() { // a reader may stand for a run
		t.Follow(h.writer.Ref)
	}
}

func (t *Task) followSince(uses []use, since uint64) {
	for _, u := range slices.Backward(uses) {
		if u.at < since {
			break
		}
		t.Follow(u.Ref)
	}
}

// OrderAcross goes before Order, for each view that overlaps this one. It passes
// over the uses from before this view's writer, which has followed them already.
func (h *History) OrderAcross(t *Task, mode access.Mode, other *History) {
	since := h.writer.at
	if h.joins(mode) {
		since = h.run.since
	}
	other.followWriters(t, since)
	if mode.Excludes() {
		t.followSince(other.readers, since)
	}
}

// Follow makes t, the log's draft, follow pred.
func (t *Task) Follow(pred Ref) {
	// A repeated edge is harmless, so only the cheap repeats are looked for.
	const lookBack = 8
	if pred.task != nil && !slices.Contains(t.preds[max(0, len(t.preds)-lookBack):], pred) {
		t.preds = append(t.preds, pred)
	}
}
