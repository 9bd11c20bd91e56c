package coherence

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Author is one group, from a Wait to the next, as the shared data that it has changed knows it.
//
// A cancelled task leaves data unspoiled if its group has changed no part of that data. So
// a task that begins and one that is skipped must agree on which came first. The first asks
// whether the group is cancelled, and enters its author, while it holds the data's lock. The
// second has seen the cancellation before it takes that lock to look for the author.
type Author struct{ ended atomic.Bool }

// End lets the data forget the author.
func (a *Author) End() { a.ended.Store(true) }

// authors are those that have changed some data.
type authors struct {
	mu   sync.Mutex
	last *Author
	// earlier is pruned of those that have ended when it has pruneAt entries.
	earlier map[*Author]bool
	pruneAt int
}

func (s *authors) add(a *Author) {
	before := s.last
	s.last = a
	if before == nil || before == a || before.ended.Load() {
		return
	}
	if s.earlier == nil {
		s.earlier = map[*Author]bool{}
	}
	if len(s.earlier) >= s.pruneAt {
		maps.DeleteFunc(s.earlier, func(a *Author, _ bool) bool { return a.ended.Load() })
		s.pruneAt = 2*len(s.earlier) + 8
	}
	s.earlier[before] = true
}

// TrackAuthors is for data that groups share, before its first use.
func (r *Root) TrackAuthors() { r.tracked = true }

// Known reports whether all the shared data that uses write has the author already. The author may be nil.
func (a *Author) Known(uses []Use) bool {
	for i := range uses {
		if uses[i].Lacks(a) {
			return false
		}
	}
	return true
}

// Lacks reports whether the use writes shared data that does not have the author yet. The author may be nil.
func (u *Use) Lacks(a *Author) bool {
	return u.Mode.Writes() && u.Buffer.tracked && (a == nil || u.Buffer.author.Load() != a)
}

// Begin enters the author in the shared data that uses write, and reports true, unless it is cancelled.
func (a *Author) Begin(uses []Use, cancelled func() bool) bool {
	var storage [4]*authors
	lists := storage[:0]
	for i := range uses {
		if uses[i].Lacks(a) {
			lists = append(lists, &uses[i].Buffer.whole.authors)
		}
	}
	// Locks that are taken in the order of their addresses cannot deadlock.
	slices.SortFunc(lists, func(a, b *authors) int { return cmp.Compare(uintptr(unsafe.Pointer(a)), uintptr(unsafe.Pointer(b))) })
	lists = slices.Compact(lists)
	for _, list := range lists {
		list.mu.Lock()
	}
	begun := !cancelled()
	for _, list := range lists {
		if begun {
			list.add(a)
		}
		list.mu.Unlock()
	}
	for i := range uses {
		if begun && uses[i].Lacks(a) {
			uses[i].Buffer.author.Store(a)
		}
	}
	return begun
}

// Spares reports whether a buffer is of shared data, no part of which the author has changed. The author may be nil.
func (a *Author) Spares(b *Buffer) bool {
	if !b.tracked || a == nil {
		return b.tracked
	}
	list := &b.whole.authors
	list.mu.Lock()
	defer list.mu.Unlock()
	return list.last != a && !list.earlier[a]
}
