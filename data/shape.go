package data

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/starling-go/starling/internal/memory/box"
)

// Shape makes data a matrix, from its rows and columns, or a block of three
// dimensions. Elements are in row-major order, and the sizes must account for all of them.
func Shape(sizes ...int) Option { return Option{shape: append([]int{}, sizes...)} }

// Strides says that the rows of a slice for [Wrap] or [Clone] have gaps between them.
// It takes the distance, in elements, from one index to the next in each dimension
// of the [Shape] but the last. Starling never touches the gaps, and they are not lent, so other handles may wrap them.
func Strides(strides ...int) Option { return Option{strides: slices.Clone(strides)} }

// layout returns where the elements lie among n.
func (o Option) layout(n int) (box.Layout, error) {
	if o.shape == nil && o.strides != nil {
		return box.Layout{}, errors.New("it has Strides but no Shape")
	}
	if o.shape == nil {
		return box.Layout{Size: [3]int{1, 1, n}, PlaneStride: max(1, n), RowStride: max(1, n)}, nil
	}
	dims := len(o.shape)
	if dims < 1 || dims > 3 || slices.Min(o.shape) < 0 {
		return box.Layout{}, fmt.Errorf("its shape %v must be one to three sizes, none negative", o.shape)
	}
	if o.strides != nil && len(o.strides) != dims-1 {
		return box.Layout{}, fmt.Errorf("its shape %v needs %d strides, not %d", o.shape, dims-1, len(o.strides))
	}
	size := [3]int{1, 1, 1}
	strides := [3]int{}
	span := 1
	copy(size[3-dims:], o.shape)
	for axis := box.Columns; axis >= box.Planes; axis-- {
		strides[axis] = span
		if dim := axis - (3 - dims); dim >= 0 && dim < len(o.strides) {
			strides[axis] = o.strides[dim]
		}
		if strides[axis] < span {
			return box.Layout{}, fmt.Errorf("its strides %v make the rows of %v overlap", o.strides, o.shape)
		}
		if size[axis] > 1 && strides[axis] > (math.MaxInt-span)/(size[axis]-1) {
			return box.Layout{}, fmt.Errorf("its shape %v has too many elements to count: make it smaller", o.shape)
		}
		span += max(0, size[axis]-1) * strides[axis]
	}
	l := box.Layout{Size: size, PlaneStride: strides[box.Planes], RowStride: strides[box.Rows]}
	if l.Span() > n || o.strides == nil && l.Span() != n {
		return box.Layout{}, fmt.Errorf("its shape %v takes %d elements, but it has %d: make them agree", o.shape, l.Span(), n)
	}
	return l, nil
}
