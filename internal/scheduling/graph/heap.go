package graph

// rankHeap yields items by rank, highest first, and equal ranks by order,
// lowest first. container/heap would box every item.
type rankHeap[T any] []entry[T]

type entry[T any] struct {
	item  T
	rank  Rank
	order uint64
}

func (e entry[T]) before(other entry[T]) bool {
	if e.rank == other.rank {
		return e.order < other.order
	}
	return e.rank.Compare(other.rank) > 0
}

func (h *rankHeap[T]) push(e entry[T]) {
	at := len(*h)
	*h = append(*h, e)
	all := *h
	for parent := (at - 1) / 2; at > 0 && e.before(all[parent]); at, parent = parent, (parent-1)/2 {
		all[at] = all[parent]
	}
	all[at] = e
}

func (h *rankHeap[T]) pop() entry[T] {
	all := *h
	n := len(all) - 1
	top, last := all[0], all[n]
	at := 0
	for child := 1; child < n; at, child = child, 2*child+1 {
		if child+1 < n && all[child+1].before(all[child]) {
			child++
		}
		if !all[child].before(last) {
			break
		}
		all[at] = all[child]
	}
	all[at] = last
	all[n] = entry[T]{}
	*h = all[:n]
	return top
}
