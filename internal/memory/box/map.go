package box

import (
	"math/rand/v2"
	"slices"
)

// Map gives points a value. The zero value gives them all the zero V.
//
// It is a treap of boxes that do not overlap, in row-major order of their first points. Each
// node knows the bounds of those beneath it, so a search passes over the boxes that lie elsewhere.
type Map[V comparable] struct{ root *patch[V] }

// patch is a box whose points have one value. A nil patch is an empty tree.
type patch[V any] struct {
	Box
	value       V
	bounds      Box
	weight      uint32
	left, right *patch[V]
}

// Empty reports whether every point has the zero V.
func (m *Map[V]) Empty() bool { return m.root == nil }

// Any returns the value of some point of b that has one, or the zero V.
func (m *Map[V]) Any(b Box) (value V) {
	if p := m.root.find(b); p != nil {
		return p.value
	}
	return value
}

// Set gives the points of a box a value.
func (m *Map[V]) Set(b Box, value V) {
	for p := m.root.find(b); p != nil; p = m.root.find(b) {
		if p.value == value && p.Intersect(b) == b {
			return
		}
		m.root = m.root.remove(p)
		for _, rest := range p.appendMinus(nil, b) {
			m.add(rest, p.value)
		}
	}
	if value != *new(V) && !b.Empty() {
		m.add(m.absorb(b, value), value)
	}
}

// absorb takes out the patches of a value that make a larger box with b, and returns that box.
// Otherwise rows of one value would each be cut by every column.
func (m *Map[V]) absorb(b Box, value V) Box {
	for axis := Columns; axis >= Planes; axis-- {
		for _, beside := range [...]int{b.Lo[axis] - 1, b.Hi[axis]} {
			face := b
			face.Lo[axis], face.Hi[axis] = beside, beside+1
			p := m.root.find(face)
			if p == nil || p.value != value {
				continue
			}
			face.Lo[axis], face.Hi[axis] = p.Lo[axis], p.Hi[axis]
			if face == p.Box {
				m.root = m.root.remove(p)
				b.Lo[axis], b.Hi[axis] = min(b.Lo[axis], p.Lo[axis]), max(b.Hi[axis], p.Hi[axis])
			}
		}
	}
	return b
}

func (m *Map[V]) add(b Box, value V) {
	added := &patch[V]{Box: b, value: value, bounds: b, weight: rand.Uint32()}
	before, after := m.root.split(added)
	m.root = before.join(added).join(after)
}

// find returns a patch that overlaps b, or nil.
func (p *patch[V]) find(b Box) *patch[V] {
	switch {
	case p == nil || !p.bounds.Overlaps(b):
		return nil
	case p.Overlaps(b):
		return p
	}
	if found := p.left.find(b); found != nil {
		return found
	}
	return p.right.find(b)
}

func (p *patch[V]) before(other *patch[V]) bool { return slices.Compare(p.Lo[:], other.Lo[:]) < 0 }

// updateBounds works out the bounds again, after a child has changed.
func (p *patch[V]) updateBounds() *patch[V] {
	p.bounds = p.Box
	for _, child := range [...]*patch[V]{p.left, p.right} {
		if child == nil {
			continue
		}
		for axis := range p.Lo {
			p.bounds.Lo[axis] = min(p.bounds.Lo[axis], child.bounds.Lo[axis])
			p.bounds.Hi[axis] = max(p.bounds.Hi[axis], child.bounds.Hi[axis])
		}
	}
	return p
}

func (p *patch[V]) split(at *patch[V]) (before, after *patch[V]) {
	switch {
	case p == nil:
		return nil, nil
	case p.before(at):
		p.right, after = p.right.split(at)
		return p.updateBounds(), after
	default:
		before, p.left = p.left.split(at)
		return before, p.updateBounds()
	}
}

// join returns one tree of p's patches and some that all come after them.
func (p *patch[V]) join(after *patch[V]) *patch[V] {
	switch {
	case p == nil:
		return after
	case after == nil:
		return p
	case p.weight > after.weight:
		p.right = p.right.join(after)
		return p.updateBounds()
	default:
		after.left = p.join(after.left)
		return after.updateBounds()
	}
}

func (p *patch[V]) remove(old *patch[V]) *patch[V] {
	switch {
	case p == old:
		return p.left.join(p.right)
	case old.before(p):
		p.left = p.left.remove(old)
	default:
		p.right = p.right.remove(old)
	}
	return p.updateBounds()
}
