package coherence

import (
	"math/rand/v2"

	"github.com/starling-go/starling/internal/memory/box"
)

// index finds the entries whose boxes overlap another. They may overlap each other too. The zero value is empty.
//
// It is a treap in row-major order of the first points. Each entry knows
// the bounds of those beneath it, so a search passes over the ones that lie elsewhere.
type index[V any] struct{ root *entry[V] }

type entry[V any] struct {
	box.Box
	value  V
	bounds box.Box
	// tie orders entries that start at one point.
	tie         uint64
	weight      uint32
	left, right *entry[V]
}

// add files an entry, which is in no index, under a box that is not empty.
func (x *index[V]) add(e *entry[V], b box.Box, value V) {
	*e = entry[V]{Box: b, value: value, bounds: b, tie: rand.Uint64(), weight: rand.Uint32()}
	before, after := x.root.split(e)
	x.root = before.join(e).join(after)
}

func (x *index[V]) remove(e *entry[V]) {
	x.root = x.root.without(e)
	e.left, e.right = nil, nil
}

// find returns the first entry that overlaps b and is accepted, or nil. accept must not change the index.
func (x *index[V]) find(b box.Box, accept func(*entry[V]) bool) *entry[V] {
	return x.root.find(&b, accept)
}

func (e *entry[V]) find(b *box.Box, accept func(*entry[V]) bool) *entry[V] {
	for ; e != nil && meet(&e.bounds, b); e = e.right {
		if found := e.left.find(b, accept); found != nil {
			return found
		}
		if meet(&e.Box, b) && accept(e) {
			return e
		}
	}
	return nil
}

// meet is Overlaps without the copying, for a first box that is not empty.
func meet(a, b *box.Box) bool {
	for axis := range a.Lo {
		if max(a.Lo[axis], b.Lo[axis]) >= min(a.Hi[axis], b.Hi[axis]) {
			return false
		}
	}
	return true
}

// contains reports whether a has every point of b.
func contains(a, b *box.Box) bool {
	for axis := range a.Lo {
		if b.Lo[axis] < a.Lo[axis] || b.Hi[axis] > a.Hi[axis] {
			return false
		}
	}
	return true
}

// boundsOf returns the smallest box that has both.
func boundsOf(a, b box.Box) box.Box {
	for axis := range a.Lo {
		a.Lo[axis] = min(a.Lo[axis], b.Lo[axis])
		a.Hi[axis] = max(a.Hi[axis], b.Hi[axis])
	}
	return a
}

func (e *entry[V]) precedes(other *entry[V]) bool {
	for axis := range e.Lo {
		if e.Lo[axis] != other.Lo[axis] {
			return e.Lo[axis] < other.Lo[axis]
		}
	}
	return e.tie < other.tie
}

// updateBounds works out the bounds again, after a child has changed.
func (e *entry[V]) updateBounds() *entry[V] {
	e.bounds = e.Box
	if e.left != nil {
		e.bounds = boundsOf(e.bounds, e.left.bounds)
	}
	if e.right != nil {
		e.bounds = boundsOf(e.bounds, e.right.bounds)
	}
	return e
}

func (e *entry[V]) split(at *entry[V]) (before, after *entry[V]) {
	switch {
	case e == nil:
		return nil, nil
	case e.precedes(at):
		e.right, after = e.right.split(at)
		return e.updateBounds(), after
	default:
		before, e.left = e.left.split(at)
		return before, e.updateBounds()
	}
}

// join returns one tree of e's entries and some that all come after them.
func (e *entry[V]) join(after *entry[V]) *entry[V] {
	switch {
	case e == nil:
		return after
	case after == nil:
		return e
	case e.weight > after.weight:
		e.right = e.right.join(after)
		return e.updateBounds()
	default:
		after.left = e.join(after.left)
		return after.updateBounds()
	}
}

func (e *entry[V]) without(old *entry[V]) *entry[V] {
	switch {
	case e == old:
		return e.left.join(e.right)
	case old.precedes(e):
		e.left = e.left.without(old)
	default:
		e.right = e.right.without(old)
	}
	return e.updateBounds()
}
