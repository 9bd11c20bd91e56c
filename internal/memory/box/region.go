package box

import "slices"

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
