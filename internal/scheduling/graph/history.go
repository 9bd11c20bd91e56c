package graph

import (
	"slices"

	"github.com/starling-go/starling/internal/memory/access"
)

const (
	// minPruned is the length from which a full list is pruned before it grows.
	minPruned = 32
	// maxFan is the most edges that each of many tasks may repeat. Past it they follow a join.
	maxFan = 8
)

// History is what a submitter remembers of one view of some data: the last task to
// write it, and those that have read it since. Submitters must take turns with it.
type History struct {
	writer  use
	readers []use
	// run, if not nil, stands for the writer.
	run *commuteRun
	place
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

// Writer returns the serial of the last task to write the view, and the number of that use. Both are 0 if that is not known.
func (h *History) Writer() (serial, at uint64) {
	if h.writer.task == nil || h.run != nil {
		return 0, 0
	}
	return h.writer.Serial(), h.writer.at
}

// SoleLast returns the serial of the one task that follows all the view's other unfinished uses, or 0 if there may be several.
func (h *History) SoleLast() uint64 {
	if len(h.readers) == 1 && !h.readers[0].isJoin() {
		return h.readers[0].Serial()
	}
	if len(h.readers) > 0 {
		return 0
	}
	serial, _ := h.Writer()
	return serial
}

func (h *History) joins(mode access.Mode) bool {
	return mode&access.Commutes != 0 && h.run != nil && len(h.readers) == 0
}

// Order makes t, the log's draft, follow the earlier uses of this view that conflict
// with its own, and records that use. Call it, or Views.Order, once for each view, with at growing from 1.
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
	if commutes && len(last) > maxFan {
		last = []use{joinOf(last)}
	}
	for _, pred := range last {
		t.Follow(pred.Ref)
	}
	h.run = nil
	if commutes {
		h.run = &commuteRun{members: []use{this}, since: h.writer.at}
		for _, pred := range last {
			h.run.base = append(h.run.base, pred.Ref)
		}
	}
	h.writer, h.readers = this, h.readers[:0]
}

// Remember appends to a list of tasks, from which it drops finished ones now and then.
func Remember(refs []Ref, r Ref) []Ref { return remember(refs, r) }

func remember[U interface{ Finished() bool }](uses []U, u U) []U {
	if len(uses) == cap(uses) {
		uses = makeRoom(uses)
	}
	return append(uses, u)
}

// makeRoom leaves at least as much room as is used, which keeps the cost per use constant.
func makeRoom[U interface{ Finished() bool }](uses []U) []U {
	if len(uses) < minPruned {
		return slices.Grow(uses, max(3, 3*len(uses)))
	}
	uses = slices.DeleteFunc(uses, U.Finished)
	return slices.Grow(uses, len(uses))
}

func (h *History) followWriters(t *Task, since uint64) {
	if h.run != nil {
		t.followSince(&h.run.members, since)
	} else if h.writer.at > since {
		t.Follow(h.writer.Ref)
	}
}

// followSince makes t follow the later of some uses. It first shortens the list, because other tasks may do the same.
func (t *Task) followSince(uses *[]use, since uint64) {
	shorten(uses, since)
	for _, u := range slices.Backward(*uses) {
		if u.at < since {
			break
		}
		t.Follow(u.Ref)
	}
}

// shorten replaces the tasks in a list with a join, if more than maxFan of them are as late as since.
//
// Joins come first in a list. The new one takes in those that are not much heavier, so a list has
// few, they nest only a few deep, and a heavy one is left to finish and be dropped.
func shorten(list *[]use, since uint64) {
	uses := *list
	first := len(uses) - 1 - maxFan
	if first < 0 || uses[first].at < since || uses[first].isJoin() {
		return
	}
	uses = slices.DeleteFunc(uses, func(u use) bool { return u.isJoin() && u.Finished() })
	first = len(uses)
	for weight := 0; first > 0 && uses[first-1].weight() <= max(1, 2*weight); first-- {
		weight += uses[first-1].weight()
	}
	*list = slices.Replace(uses, first, len(uses), joinOf(uses[first:]))
}

// appendUses appends what stands for the view's writers, or for its readers.
func (h *History) appendUses(uses []use, r role) []use {
	switch {
	case r == readers:
		shorten(&h.readers, 0)
		return append(uses, h.readers...)
	case h.run != nil:
		shorten(&h.run.members, 0)
		return append(uses, h.run.members...)
	case h.writer.task != nil:
		return append(uses, h.writer)
	}
	return uses
}

// AppendLatest appends tasks that cannot all finish before every use of the view so far has.
func (h *History) AppendLatest(refs []Ref) []Ref {
	latest := h.readers
	if len(latest) == 0 {
		latest = h.appendUses(nil, writers)
	}
	for _, u := range latest {
		refs = append(refs, u.Ref)
	}
	return refs
}

// LastUse returns the at of the view's latest use, or 0.
func (h *History) LastUse() uint64 {
	if len(h.readers) > 0 {
		return h.readers[len(h.readers)-1].at
	}
	return h.writer.at
}

// Idle reports whether all the tasks that have used the view have finished.
func (h *History) Idle() bool {
	unfinished := func(u use) bool { return u.task != nil && !u.Finished() }
	return !unfinished(h.writer) && !slices.ContainsFunc(h.readers, unfinished) &&
		(h.run == nil || !slices.ContainsFunc(h.run.members, unfinished))
}

// Follow makes t, the log's draft, follow pred.
func (t *Task) Follow(pred Ref) {
	// A repeated edge is harmless, so only the cheap repeats are looked for.
	const lookBack = 8
	if pred.task != nil && !slices.Contains(t.preds[max(0, len(t.preds)-lookBack):], pred) {
		t.preds = append(t.preds, pred)
	}
}
