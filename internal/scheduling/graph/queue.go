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
	subqueues subqueues[T]
	byOwner   map[uint64]*subqueue[T]
	// emptied stays in byOwner, because one owner's subqueue empties and fills all the time.
	emptied *subqueue[T]
	// spare ones have left byOwner. There are no more of them than there have been owners at once, and at most maxSpare.
	spare []*subqueue[T]
	// ranked counts the items that are not ordinary.
	length, ranked int
	ticks, pops    uint64
}

const maxSpare = 256

// subqueue is one owner's items.
type subqueue[T any] struct {
	items rankHeap[T]
	owner uint64
	// since is the tick at which the subqueue was last served, or began.
	since uint64
	index int
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return q.length }

// Items returns all the items, in no order.
func (q *Queue[T]) Items() (items []T) {
	for _, l := range q.subqueues {
		for _, e := range l.items {
			items = append(items, e.item)
		}
	}
	return items
}

// TopRank returns the highest rank of any item, of which there must be one.
func (q *Queue[T]) TopRank() Rank { return q.subqueues[0].items[0].rank }

// HasRival reports whether some item is not the owner's.
func (q *Queue[T]) HasRival(owner uint64) bool {
	return len(q.subqueues) > 1 || len(q.subqueues) == 1 && q.subqueues[0].owner != owner
}

// Push adds an item that stands for a task.
func (q *Queue[T]) Push(item T, t *Task) {
	l, rank := q.subqueueOf(t.Owner()), t.Rank()
	q.ticks++
	l.items.push(entry[T]{item, rank, t.ID})
	q.length++
	if !rank.Ordinary() {
		q.ranked++
	}
	if len(l.items) == 1 {
		l.since = q.ticks
		if len(q.subqueues) == 0 { // as in a chain, which would pay for the heap at every link
			l.index, q.subqueues = 0, append(q.subqueues, l)
		} else {
			heap.Push(&q.subqueues, l)
		}
	} else if len(q.subqueues) > 1 && l.items[0].order == t.ID {
		heap.Fix(&q.subqueues, l.index)
	}
}

func (q *Queue[T]) subqueueOf(owner uint64) *subqueue[T] {
	l := q.emptied
	if l == nil || l.owner != owner {
		if known := q.byOwner[owner]; known != nil {
			return known
		}
		if q.byOwner == nil {
			q.byOwner = map[uint64]*subqueue[T]{}
		}
		if l == nil {
			l = q.newSubqueue()
		} else {
			delete(q.byOwner, l.owner)
		}
		l.owner, q.byOwner[owner] = owner, l
	}
	q.emptied = nil
	return l
}

func (q *Queue[T]) newSubqueue() *subqueue[T] {
	last := len(q.spare) - 1
	if last < 0 {
		return new(subqueue[T])
	}
	l := q.spare[last]
	q.spare = q.spare[:last]
	return l
}

// next returns the subqueue that Pop takes from.
func (q *Queue[T]) next() *subqueue[T] {
	if (q.pops+1)%FairShare == 0 && q.ranked > 0 {
		return slices.MinFunc(q.subqueues, func(a, b *subqueue[T]) int { return cmp.Compare(a.since, b.since) })
	}
	return q.subqueues[0]
}

// Top returns the next item, which must exist.
func (q *Queue[T]) Top() T { return q.next().items[0].item }

// Pop removes that item.
func (q *Queue[T]) Pop() T {
	l := q.next()
	q.pops++
	return q.popFrom(l)
}

// PopIf removes an owner's next item, if it has one and that is wanted.
func (q *Queue[T]) PopIf(owner uint64, wanted func(T) bool) (item T, found bool) {
	if q.length == 0 {
		return item, false
	}
	l := q.subqueues[0]
	if l.owner != owner {
		l = q.byOwner[owner]
	}
	if l == nil || len(l.items) == 0 || !wanted(l.items[0].item) {
		return item, false
	}
	return q.popFrom(l), true
}

func (q *Queue[T]) popFrom(l *subqueue[T]) T {
	e := l.items.pop()
	q.length--
	if !e.rank.Ordinary() {
		q.ranked--
	}
	q.ticks++
	l.since = q.ticks
	if len(l.items) == 0 {
		if len(q.subqueues) == 1 {
			q.subqueues = q.subqueues[:0]
		} else {
			heap.Remove(&q.subqueues, l.index)
		}
		if q.emptied != nil {
			delete(q.byOwner, q.emptied.owner)
			q.keepSpare(q.emptied)
		}
		q.emptied = l
	} else if len(q.subqueues) > 1 {
		heap.Fix(&q.subqueues, l.index)
	}
	return e.item
}

// keepSpare keeps a subqueue of a short round for another. A long round's would hold on to much memory.
func (q *Queue[T]) keepSpare(l *subqueue[T]) {
	const short = 16
	if len(q.spare) < maxSpare && cap(l.items) <= short {
		q.spare = append(q.spare, l)
	}
}

// subqueues is a heap.Interface over the subqueues that have items.
type subqueues[T any] []*subqueue[T]

func (h *subqueues[T]) Len() int { return len(*h) }

func (h *subqueues[T]) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return cmp.Or(b.items[0].rank.Compare(a.items[0].rank), cmp.Compare(a.since, b.since)) < 0
}

func (h *subqueues[T]) Swap(i, j int) {
	all := *h
	all[i], all[j] = all[j], all[i]
	all[i].index, all[j].index = i, j
}

func (h *subqueues[T]) Push(added any) {
	l := added.(*subqueue[T])
	l.index, *h = len(*h), append(*h, l)
}

func (h *subqueues[T]) Pop() any {
	last := len(*h) - 1
	(*h)[last], *h = nil, (*h)[:last]
	return nil
}
