package generated

import (
	"unsafe"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

// Access is one of package data's accesses in a mirror. Its methods check nothing and never panic, because generated
// code makes the checks itself and may call them early. They are small enough to be inlined, which those of package data are not.
type Access[T any] struct{ ref access.Ref }

// Len returns the number of elements.
func (a Access[T]) Len() int { return a.ref.Len() }

// Dims returns the number of dimensions.
func (a Access[T]) Dims() int {
	if a.ref.Handle == nil {
		return 0
	}
	return a.ref.Handle.Dims
}

// Size returns the length of a dimension, 0 if there is none.
func (a Access[T]) Size(dim int) int { return a.ref.Handle.Size(dim) }

// Origin returns where a view starts in a dimension of the whole data.
func (a Access[T]) Origin(dim int) int { return a.ref.Handle.Origin(dim) }

// Gaps reports whether there are gaps between the rows.
func (a Access[T]) Gaps() bool { return a.ref.View != nil && a.ref.View.Gaps }

// RowStride returns the elements from one row to the next.
func (a Access[T]) RowStride() int {
	if a.ref.View == nil {
		return 0
	}
	return a.ref.View.RowStride
}

// PlaneStride returns the elements from one plane to the next.
func (a Access[T]) PlaneStride() int {
	if a.ref.View == nil {
		return 0
	}
	return a.ref.View.PlaneStride
}

// Slice returns the memory from the first element to the last.
func (a Access[T]) Slice() []T { return access.Slice[T](a.ref) }

// Value returns the first element, or nil.
func (a Access[T]) Value() *T {
	if a.ref.Len() == 0 {
		return nil
	}
	return (*T)(a.ref.View.Base)
}

// Row returns a row of a plane, or nil if there is none. A matrix has only plane 0.
func (a Access[T]) Row(plane, row int) []T {
	v := a.ref.View
	if v == nil || v.Span == 0 || uint(plane) >= uint(v.Size[0]) || uint(row) >= uint(v.Size[1]) {
		return nil
	}
	var element T
	first := unsafe.Add(v.Base, (plane*v.PlaneStride+row*v.RowStride)*int(unsafe.Sizeof(element)))
	return unsafe.Slice((*T)(first), v.Size[box.Columns])
}
