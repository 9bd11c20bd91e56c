package box

import (
	"cmp"
	"slices"
)

// Region is boxes that are not empty and do not overlap. The zero value is empty.
type Region []Box

// Add puts in a box that the region may overlap.
func (r *Region) Add(b Box) {
	r.Remove(b)
	if !b.Empty() {
		*r = append(*r, b)
	}
}

// Remove takes out the points of a box.
func (r *Region) Remove(hole Box) {
	boxes := *r
	for i, b := range slices.Backward(boxes) { // each turn changes only the boxes from i on
		if b.Overlaps(hole) {
			last := len(boxes) - 1
			boxes[i] = boxes[last]
			boxes = b.appendMinus(boxes[:last], hole)
		}
	}
	*r = boxes
}

// Overlaps reports whether the region has a point of b.
func (r Region) Overlaps(b Box) bool { return slices.ContainsFunc(r, b.Overlaps) }

// Within returns the part of the region that is in b, as a new region.
func (r Region) Within(b Box) (part Region) {
	for _, own := range r {
		if common := own.Intersect(b); !common.Empty() {
			part = append(part, common)
		}
	}
	return part
}

// Lacks returns the part of b that is not in the region, as a new region.
func (r Region) Lacks(b Box) (part Region) {
	part.Add(b)
	for _, own := range r {
		part.Remove(own)
	}
	return part
}

// Len returns the number of points.
func (r Region) Len() (n int) {
	for _, b := range r {
		n += b.Len()
	}
	return n
}

// Joined returns the same points, with the boxes that continue each other along an axis made one. It reuses r's storage.
func (r Region) Joined() Region {
	for axis := Columns; axis >= Planes && len(r) > 1; axis-- {
		slices.SortFunc(r, func(a, b Box) int { return cmp.Or(compareAcross(&a, &b, axis), cmp.Compare(a.Lo[axis], b.Lo[axis])) })
		joined := r[:1]
		for _, b := range r[1:] {
			if last := &joined[len(joined)-1]; last.Hi[axis] == b.Lo[axis] && compareAcross(last, &b, axis) == 0 {
				last.Hi[axis] = b.Hi[axis]
			} else {
				joined = append(joined, b)
			}
		}
		r = joined
	}
	return r
}

// compareAcross orders boxes by their extents along every axis but one.
func compareAcross(a, b *Box, except int) int {
	for axis := range a.Lo {
		if order := cmp.Or(cmp.Compare(a.Lo[axis], b.Lo[axis]), cmp.Compare(a.Hi[axis], b.Hi[axis])); order != 0 && axis != except {
			return order
		}
	}
	return 0
}
