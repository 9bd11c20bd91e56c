package graph

import (
	"cmp"
	"container/heap"
	"slices"
)

// FairShare is how often rank gives way to whoever has waited longest.
const FairShare = 8

// Queue yields ready items by rank, highest first. Owners take turns among equal
// ranks, and each one's items go in order of submission. So that no rank starves another
// owner, one item in FairShare is the best of the owner that has waited longest.
// It is not safe for concurrent use.
type Queue[T any] struct {
	lines   lines[T]
	byOwner map[uint64]*line[T]
	// emptied stays in byOwner, because one owner's line empties and fills all the time.
	emptied *line[T]
	// ranked counts the items that are not ordinary.
	length, ranked int
	ticks, pops    uint64
}

// line is one owner's items.
type line[T any] struct {
	items rankHeap[T]
	owner uint64
	// since is the tick at which it was last served, or began.
	since uint64
	index int
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return q.length }

// Items returns them all, in no order.
func (q *Queue[T]) Items() (items []T) {
	for _, l := range q.lines {
		for _, e := range l.items {
			items = append(items, e.item)
		}
	}
	return items
}

// TopRank returns the highest rank of any item, of which there must be one.
func (q *Queue[T]) TopRank() Rank { return q.lines[0].items[0].rank }

// HasRival reports whether some item is not the owner's.
func (q *Queue[T]) HasRival(owner uint64) bool {
	return len(q.lines) > 1 || len(q.lines) == 1 && q.lines[0].owner != owner
}

// Push adds an item that stands for a task.
func (q *Queue[T]) Push(item T, t *Task) {
	l, rank := q.lineOf(t.Owner()), t.Rank()
	q.ticks++
	l.items.push(entry[T]{item, rank, t.ID})
	q.length++
	if !rank.Ordinary() {
		q.ranked++
	}
	if len(l.items) == 1 {
		l.since = q.ticks
		if len(q.lines) == 0 { // as in a chain, which would pay for the heap at every link
			l.index, q.lines = 0, append(q.lines, l)
		} else {
			heap.Push(&q.lines, l)
		}
	} else if len(q.lines) > 1 && l.items[0].order == t.ID {
		heap.Fix(&q.lines, l.index)
	}
}

func (q *Queue[T]) lineOf(owner uint64) *line[T] {
	l := q.emptied
	if l == nil || l.owner != owner {
		if known := q.byOwner[owner]; known != nil {
			return known
		}
		if q.byOwner == nil {
			q.byOwner = map[uint64]*line[T]{}
		}
		if l == nil {
			l = new(line[T])
		} else {
			delete(q.byOwner, l.owner)
		}
		l.owner, q.byOwner[owner] = owner, l
	}
	q.emptied = nil
	return l
}

// Pop removes the next item, which must exist.
func (q *Queue[T]) Pop() T {
	l := q.lines[0]
	q.pops++
	if q.pops%FairShare == 0 && q.ranked > 0 {
		l = slices.MinFunc(q.lines, func(a, b *line[T]) int { return cmp.Compare(a.since, b.since) })
	}
	return q.popFrom(l)
}

// PopIf removes an owner's next item, if it has one and that is wanted.
func (q *Queue[T]) PopIf(owner uint64, wanted func(T) bool) (item T, found bool) {
	if q.length == 0 {
		return item, false
	}
	l := q.lines[0]
	if l.owner != owner {
		l = q.byOwner[owner]
	}
	if l == nil || len(l.items) == 0 || !wanted(l.items[0].item) {
		return item, false
	}
	return q.popFrom(l), true
}

func (q *Queue[T]) popFrom(l *line[T]) T {
	e := l.items.pop()
	q.length--
	if !e.rank.Ordinary() {
		q.ranked--
	}
	q.ticks++
	l.since = q.ticks
	if len(l.items) == 0 {
		if len(q.lines) == 1 {
			q.lines = q.lines[:0]
		} else {
			heap.Remove(&q.lines, l.index)
		}
		if q.emptied != nil {
			delete(q.byOwner, q.emptied.owner)
		}
		q.emptied = l
	} else if len(q.lines) > 1 {
		heap.Fix(&q.lines, l.index)
	}
	return e.item
}

// lines is a heap.Interface over the lines that have items.
type lines[T any] []*line[T]

func (h *lines[T]) Len() int { return len(*h) }

func (h *lines[T]) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return cmp.Or(b.items[0].rank.Compare(a.items[0].rank), cmp.Compare(a.since, b.since)) < 0
}

func (h *lines[T]) Swap(i, j int) {
	all := *h
	all[i], all[j] = all[j], all[i]
	all[i].index, all[j].index = i, j
}

func (h *lines[T]) Push(added any) {
	l := added.(*line[T])
	l.index, *h = len(*h), append(*h, l)
}

func (h *lines[T]) Pop() any {
	last := len(*h) - 1
	(*h)[last], *h = nil, (*h)[:last]
	return nil
}
