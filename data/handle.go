// Package data names the memory that tasks work on, and how each task uses it.
//
// There are two kinds of data. [Wrap] lends a slice to a group, from the first
// Submit that names it until Wait hands it back. [New], [Clone] and [Temp] make
// data that the runtime owns, which stays on whichever device last wrote it and
// is reached through runtime.Read and runtime.Write.
//
// Data is a vector unless it is given a [Shape]. [Handle.Part] and [Handle.Tiles]
// give views of it, which are handles too.
//
// For an output whose size is known only at run time, use one element that is itself a slice:
// Temp[[]byte](1). To give that to a kernel, a CPU task wraps it in a group of its own.
//
// Making a handle never fails. A bad one is reported by the Wait of the group
// that uses it.
package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/loan"
)

// Handle names a vector, matrix or block of T, or a view of one. It is a small value, and its copies name the same data.
type Handle[T any] access.Typed[T]

// Option adjusts a new handle.
type Option struct {
	name           string
	shape, strides []int
}

// Name gives the data a name for errors and traces.
func Name(name string) Option { return Option{name: name} }

// Wrap lends s to each group that uses the handle, from its first such Submit
// until its Wait, which hands s back current. In between, leave s alone.
//
// Any number of groups may read a slice at once. Any other overlap with a live
// loan is an error, so wrap a slice once and reuse the handle.
func Wrap[T any](s []T, options ...Option) Handle[T] {
	return newHandle(access.Lent, len(s), s, options)
}

// New makes owned data of n elements. Reading it before something has written
// it is an error. It belongs to the first runtime that uses it, and lasts until
// runtime.Free, or until the garbage collector finds it unreachable.
func New[T any](n int, options ...Option) Handle[T] {
	return newHandle[T](access.Owned, n, nil, options)
}

// Clone makes owned data, like [New], that starts as a copy of s.
// If s is lent to a group that writes it, using the handle is an error.
func Clone[T any](s []T, options ...Option) Handle[T] {
	handle := newHandle(access.Owned, len(s), s, options)
	h := handle.ref().Handle
	if h.Err == nil && !readable(h) {
		h.Err = fmt.Errorf("data %v is cloned from a slice that %w: Wait first, or use runtime.Copy with the slice's handle", h, loan.ErrOverlap)
	}
	if h.Err == nil {
		own := make([]T, h.Len)
		box.Pack(own, s, h.Layout)
		h.Base = unsafe.Pointer(unsafe.SliceData(own))
		h.Layout = box.Packed(h.Layout.Size)
	}
	return handle
}

// readable reports whether no group may be writing the slice of a new handle. Its gaps do not matter.
func readable(h *access.Handle) bool {
	start, layout := uintptr(h.Base), h.Layout.InBytes(int(h.Elem.Size()))
	if layout.Len() == 0 || loan.Readable(start, uintptr(layout.Span())) {
		return true
	}
	for at, n := range layout.Runs() {
		if !loan.Readable(start+uintptr(at), uintptr(n)) {
			return false
		}
	}
	return true
}

// WrapValue is [Wrap] for a single value. One that holds pointers can be used only on the CPU.
func WrapValue[T any](p *T, options ...Option) Handle[T] {
	if p == nil {
		return Wrap([]T{}, options...).invalidView(errors.New("wraps a nil pointer: give it a variable"))
	}
	return Wrap(unsafe.Slice(p, 1), options...)
}

// CloneValue is [Clone] for a single value.
func CloneValue[T any](value T, options ...Option) Handle[T] { return Clone([]T{value}, options...) }

// Temp makes unwritten data of n elements that belongs to the first group that
// uses it, and is freed by that group's Wait, or sooner if the handle is dropped.
// It takes memory only where tasks use it, so an intermediate result on a GPU never touches the host.
func Temp[T any](n int, options ...Option) Handle[T] {
	return newHandle[T](access.Temporary, n, nil, options)
}

func newHandle[T any](kind access.Kind, n int, contents []T, options []Option) Handle[T] {
	var all Option
	for _, option := range options {
		all.name = cmp.Or(option.name, all.name)
		if option.shape != nil {
			all.shape = option.shape
		}
		if len(option.strides) > 0 {
			all.strides = option.strides
		}
	}
	h := &access.Handle{
		Kind: kind, Elem: reflect.TypeFor[T](), Name: all.name, Base: unsafe.Pointer(unsafe.SliceData(contents)),
		Len: n, Dims: 1, Box: box.Box{Hi: [3]int{1, 1, n}},
	}
	longest := math.MaxInt / max(1, int(h.Elem.Size()))
	switch layout, err := all.layout(n); {
	case n < 0 || n > longest:
		h.Err = fmt.Errorf("data %v has an impossible length: use 0 to %d", h, longest)
	case all.strides != nil && contents == nil && n > 0:
		h.Err = fmt.Errorf("data %v has Strides, which only describe a slice", h)
	case err != nil:
		h.Err = fmt.Errorf("data %v: %w", h, err)
	default:
		h.Len = layout.Len()
		h.Dims = max(1, len(all.shape))
		h.Box.Hi = layout.Size
		h.Layout = layout
	}
	return Handle[T](access.TypedAs[T](h))
}

func (h Handle[T]) ref() access.Ref { return access.Ref{Handle: access.Typed[T](h).Handle()} }

// Len returns the number of elements.
func (h Handle[T]) Len() int { return h.ref().Len() }

// Dims returns the number of dimensions.
func (h Handle[T]) Dims() int {
	if handle := h.ref().Handle; handle != nil {
		return handle.Dims
	}
	return 0
}

// Size returns the length of a dimension: of a matrix, Size(0) is the number of rows.
func (h Handle[T]) Size(dim int) int { return h.ref().Handle.Size(dim) }

// Origin returns where a view starts in a dimension of the whole data.
func (h Handle[T]) Origin(dim int) int { return h.ref().Handle.Origin(dim) }

// In returns an access that reads the data.
func (h Handle[T]) In() In[T] { return In[T]{elements: elements[T]{ref: h.ref()}} }

// Out returns an access that replaces the data.
func (h Handle[T]) Out() Out[T] { return Out[T]{elements: elements[T]{ref: h.ref()}} }

// InOut returns an access that updates the data.
func (h Handle[T]) InOut() InOut[T] { return InOut[T]{elements: elements[T]{ref: h.ref()}} }

// Commute returns an access that updates the data, in any order among others like it.
func (h Handle[T]) Commute() Commute[T] { return Commute[T]{elements: elements[T]{ref: h.ref()}} }
