package generated

import "unsafe" // elements of any type are told apart by their addresses

// Watch finds two turns of one loop that write the same element. Running them in reverse would not, if their writes commute as in counts[x]++.
type Watch struct {
	// turn and item number the turns in hand, of the outer loop and of an Items loop. item is 0 between those.
	turn, item int
	// byTurn and byItem have the turn that wrote each element.
	byTurn, byItem map[unsafe.Pointer]int
}

// maxWatched bounds a Watch's memory. Past it, later writes are compared only with those that it has.
const maxWatched = 1 << 22

// NewWatch returns one for a run of an outer loop.
func NewWatch() *Watch {
	return &Watch{byTurn: map[unsafe.Pointer]int{}, byItem: map[unsafe.Pointer]int{}}
}

// NextTurn starts a turn of the outer loop.
func (w *Watch) NextTurn() { w.turn++ }

// NextItem starts a turn of an Items loop.
func (w *Watch) NextItem() { w.item++ }

// EndItems follows an Items loop.
func (w *Watch) EndItems() {
	w.item = 0
	clear(w.byItem)
}

// Writes panics with a site if another turn has written an element. outside says that all turns of the outer loop can reach it.
func Writes[T any](w *Watch, site Panic, outside bool, element *T) {
	at := unsafe.Pointer(element)
	if outside && !claim(w.byTurn, at, w.turn) || w.item != 0 && !claim(w.byItem, at, w.item) {
		panic(site)
	}
}

// WritesAll is Writes for the first elements of a slice.
func WritesAll[T any](w *Watch, site Panic, outside bool, elements []T, count int) {
	for i := range count {
		Writes(w, site, outside, &elements[i])
	}
}

// claim reports whether no other turn has written an element.
func claim(writers map[unsafe.Pointer]int, at unsafe.Pointer, turn int) bool {
	writer, written := writers[at]
	if !written && len(writers) < maxWatched {
		writers[at] = turn
	}
	return !written || writer == turn
}
