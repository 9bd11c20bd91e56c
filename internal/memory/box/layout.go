package box

import "iter"

// Layout is where a box lies in a block of memory. All its numbers count the
// same thing, elements or bytes.
type Layout struct {
	// Offset is the position of the first point in the block.
	Offset int
	Size   [3]int
	// PlaneStride and RowStride are the distances from one plane, and one row, to the next.
	PlaneStride, RowStride int
}

// Packed returns the layout with no gaps.
func Packed(size [3]int) Layout {
	return Layout{Size: size, PlaneStride: size[Rows] * size[Columns], RowStride: size[Columns]}
}

// Len returns the number of points.
func (l Layout) Len() int { return l.Size[Planes] * l.Size[Rows] * l.Size[Columns] }

// Span returns the distance from the first point to just past the last.
func (l Layout) Span() int {
	if l.Len() == 0 {
		return 0
	}
	return (l.Size[Planes]-1)*l.PlaneStride + (l.Size[Rows]-1)*l.RowStride + l.Size[Columns]
}

// Contiguous reports whether there are no gaps.
func (l Layout) Contiguous() bool { return l.Span() == l.Len() }

// Part returns the layout of a box, where origin is the first point of l.
func (l Layout) Part(origin [3]int, b Box) Layout {
	l.Offset += (b.Lo[Planes]-origin[Planes])*l.PlaneStride + (b.Lo[Rows]-origin[Rows])*l.RowStride + b.Lo[Columns] - origin[Columns]
	l.Size = b.Size()
	return l
}

// InBytes converts a layout that counts elements, each of the given size, to one that counts bytes.
func (l Layout) InBytes(element int) Layout {
	l.Size[Columns] *= element
	return Layout{l.Offset * element, l.Size, l.PlaneStride * element, l.RowStride * element}
}

// Runs yields the offset and length of each stretch without a gap, in order.
func (l Layout) Runs() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		if l.Contiguous() {
			if l.Len() > 0 {
				yield(l.Offset, l.Len())
			}
			return
		}
		for plane := range l.Size[Planes] {
			for row := range l.Size[Rows] {
				if !yield(l.Offset+plane*l.PlaneStride+row*l.RowStride, l.Size[Columns]) {
					return
				}
			}
		}
	}
}

// Touches reports whether some point lies in the stretch from one position up to another. The layout must not be empty.
func (l Layout) Touches(from, to int) bool {
	from, to = max(0, from-l.Offset), to-l.Offset
	if from >= to || from >= l.Span() {
		return false
	}
	plane := min(from/l.PlaneStride, l.Size[Planes]-1)
	row := min((from-plane*l.PlaneStride)/l.RowStride, l.Size[Rows]-1)
	start := plane*l.PlaneStride + row*l.RowStride
	switch {
	case from < start+l.Size[Columns]:
		return true
	case row+1 < l.Size[Rows]:
		return start+l.RowStride < to
	}
	return (plane+1)*l.PlaneStride < to
}

// Pack copies the points of a layout in src to the start of dst.
func Pack[T any](dst, src []T, l Layout) {
	for at, n := range l.Runs() {
		dst = dst[copy(dst[:n], src[at:]):]
	}
}

// Unpack undoes Pack.
func Unpack[T any](dst []T, l Layout, src []T) {
	for at, n := range l.Runs() {
		src = src[copy(dst[at:], src[:n]):]
	}
}

// Pieces yields boxes of at most limit points that together make up a box of the given size, in order.
func Pieces(size [3]int, limit int) iter.Seq[Box] {
	var step [3]int
	for axis := Columns; axis >= Planes; axis-- {
		step[axis] = max(1, min(size[axis], limit))
		limit /= max(1, size[axis])
	}
	return func(yield func(Box) bool) {
		for plane := 0; plane < size[Planes]; plane += step[Planes] {
			for row := 0; row < size[Rows]; row += step[Rows] {
				for column := 0; column < size[Columns]; column += step[Columns] {
					piece := Box{[3]int{plane, row, column}, [3]int{plane + step[Planes], row + step[Rows], column + step[Columns]}}
					if !yield(piece.Intersect(Box{Hi: size})) {
						return
					}
				}
			}
		}
	}
}
