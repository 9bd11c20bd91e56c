// Package box is the geometry of views: boxes of up to three dimensions, sets
// of them, and where they lie in a block of memory.
package box

// The axes. Data of fewer dimensions has the last ones.
const (
	Planes = iota
	Rows
	Columns
)

// Box is the points from Lo up to, but not including, Hi.
type Box struct{ Lo, Hi [3]int }

// Size returns the length of each side.
func (b Box) Size() [3]int { return [3]int{b.Hi[0] - b.Lo[0], b.Hi[1] - b.Lo[1], b.Hi[2] - b.Lo[2]} }

// Empty reports whether the box has no point.
func (b Box) Empty() bool { return b.Lo[0] >= b.Hi[0] || b.Lo[1] >= b.Hi[1] || b.Lo[2] >= b.Hi[2] }

// Len returns the number of points.
func (b Box) Len() int {
	if b.Empty() {
		return 0
	}
	size := b.Size()
	return size[0] * size[1] * size[2]
}

// Intersect returns what both boxes have, which may be empty.
func (b Box) Intersect(other Box) Box {
	for axis := range b.Lo {
		b.Lo[axis], b.Hi[axis] = max(b.Lo[axis], other.Lo[axis]), min(b.Hi[axis], other.Hi[axis])
	}
	return b
}

// Overlaps reports whether the boxes share a point.
func (b Box) Overlaps(other Box) bool { return !b.Intersect(other).Empty() }

// Within reports whether the box lies inside another's bounds.
func (b Box) Within(other Box) bool { return b.Intersect(other) == b }

// Moved returns the box in coordinates in which one point has become another.
func (b Box) Moved(from, to [3]int) Box {
	for axis := range b.Lo {
		b.Lo[axis] += to[axis] - from[axis]
		b.Hi[axis] += to[axis] - from[axis]
	}
	return b
}

// appendMinus appends what is left of b around a hole that overlaps it, in as long runs of memory as it can.
func (b Box) appendMinus(r Region, hole Box) Region {
	for axis := range b.Lo {
		if before := b; b.Lo[axis] < hole.Lo[axis] {
			before.Hi[axis], b.Lo[axis] = hole.Lo[axis], hole.Lo[axis]
			r = append(r, before)
		}
		if after := b; hole.Hi[axis] < b.Hi[axis] {
			after.Lo[axis], b.Hi[axis] = hole.Hi[axis], hole.Hi[axis]
			r = append(r, after)
		}
	}
	return r
}
