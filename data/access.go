package data

import (
	"fmt"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

// In is an argument that a task reads and must not change. Readers of the same
// data may run at the same time.
type In[T any] struct {
	_ [0]access.In
	elements[T]
}

// Out is an argument that a task must write whole. Its earlier contents are never
// copied to the task's device. An element that the task skips holds zero, an earlier
// value of the same data, or what its own group left in that memory, and never another group's.
type Out[T any] struct {
	_ [0]access.Out
	elements[T]
}

// InOut is an argument that a task reads and may change.
type InOut[T any] struct {
	_ [0]access.InOut
	elements[T]
}

// Commute is an [InOut] for updates whose order does not matter. Tasks that are
// submitted in a row with it, on the same handle, run one at a time as each becomes ready.
type Commute[T any] struct {
	_ [0]access.Commute
	elements[T]
}

// Handle returns the data that the access names, for the groups that are nested in its task. They may only read it.
func (a In[T]) Handle() Handle[T] { return a.handle() }

// Handle returns the data that the access names, for the groups that are nested in its task.
func (a Out[T]) Handle() Handle[T] { return a.handle() }

// Handle returns the data that the access names, for the groups that are nested in its task.
func (a InOut[T]) Handle() Handle[T] { return a.handle() }

// Handle returns the data that the access names, for the groups that are nested in its task.
func (a Commute[T]) Handle() Handle[T] { return a.handle() }

// Scratch is memory that a task has to itself while it runs, wherever that is. It starts as
// zeros or as what earlier tasks of the same group left, is never copied, and orders no task.
type Scratch[T any] struct {
	_ [0]access.Scratch
	elements[T]
}

// NewScratch returns an argument for n elements of scratch memory. Pass the same
// one to any number of tasks, which then reuse the memory of those that have ended.
func NewScratch[T any](n int, options ...Option) Scratch[T] {
	return Scratch[T]{elements: elements[T]{ref: newHandle[T](access.Scratchpad, n, nil, options).ref()}}
}

// elements is what every access has. A CPU task may use the memory that it gives until the task returns.
type elements[T any] struct {
	_   [0]*T
	ref access.Ref
}

func (e elements[T]) handle() Handle[T] { return Handle[T](access.TypedAs[T](e.ref.Handle)) }

// Len returns the number of elements.
func (e elements[T]) Len() int { return e.ref.Len() }

// Size returns the length of a dimension. The last is the one whose elements are adjacent.
func (e elements[T]) Size(dim int) int { return e.ref.Handle.Size(dim) }

// Origin returns where a view starts in a dimension of the whole data.
func (e elements[T]) Origin(dim int) int { return e.ref.Handle.Origin(dim) }

// Stride returns the distance, in elements, from one index of a dimension to the
// next, in the memory where the task runs. On a device there are gaps only for a
// kernel or a function that is Strided, whose launch hook or Run must ask its own arguments.
func (e elements[T]) Stride(dim int) int {
	axis, exists := e.ref.Handle.Axis(dim)
	if !exists {
		return 0
	}
	layout := box.Packed(e.ref.Handle.Box.Size())
	if v := e.ref.View; v != nil {
		layout = v.Layout
		if v.OnDevice {
			v.StrideAsked = true
		}
	}
	return [3]int{layout.PlaneStride, layout.RowStride, 1}[axis]
}

// Offset returns how many elements come before the first in the buffer that a Strided OpenCL
// kernel or function gets. It is 0 everywhere else.
func (e elements[T]) Offset() int {
	v := e.ref.View
	if v == nil {
		return 0
	}
	if v.OnDevice {
		v.OffsetAsked = true
	}
	return v.Offset
}

// Slice returns the elements. It panics if there are gaps between them, as in a tile: use Row or Strided for those.
// Like those two and Value, it is only for a CPU task's own arguments, and panics for any other access.
func (e elements[T]) Slice() []T {
	if v := e.ref.View; v != nil && v.Gaps {
		panic(fmt.Sprintf("starling: data %v has gaps between its rows: use Row or Strided, not Slice", e.ref.Handle))
	}
	return e.Strided()
}

// refuseUnbound panics, because a loop over no elements would give a wrong result and no error.
func refuseUnbound(r access.Ref) {
	if r.Handle != nil {
		panic(fmt.Sprintf("starling: data %v is not an argument of a CPU task here: make the access a field of the codelet, or use runtime.Read", r.Handle))
	}
}

// Strided returns the memory from the first element to the last, as BLAS takes it
// with Stride(0). The gaps between the rows belong to other tasks.
func (e elements[T]) Strided() []T {
	if !e.ref.OnHost() {
		refuseUnbound(e.ref)
	}
	return access.Slice[T](e.ref)
}

// Row returns one row in a CPU task, given its index in each dimension but the last.
func (e elements[T]) Row(index ...int) []T {
	v, h := e.ref.View, e.ref.Handle
	if !e.ref.OnHost() {
		refuseUnbound(e.ref)
		return nil
	}
	if len(index) != h.Dims-1 {
		panic(fmt.Sprintf("starling: a row of data %v has %d indices, not %d", h, h.Dims-1, len(index)))
	}
	start := 0
	for dim, i := range index {
		if i < 0 || i >= h.Size(dim) {
			panic(fmt.Sprintf("starling: data %v has no index %d in dimension %d", h, i, dim))
		}
		start += i * e.Stride(dim)
	}
	if v.Size[box.Columns] == 0 {
		return nil
	}
	return e.Strided()[start:][:v.Size[box.Columns]:v.Size[box.Columns]]
}

// Value returns the first element in a CPU task, which is all that a single value has.
func (e elements[T]) Value() *T {
	if all := e.Strided(); len(all) > 0 {
		return &all[0]
	}
	return nil
}
