package access

import (
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/starling-go/starling/internal/memory/box"
)

// Kind says who keeps a handle's memory, and for how long.
type Kind uint8

// The kinds of data.
const (
	Lent       Kind = iota // the user's slice, lent to a group until its Wait
	Owned                  // the runtime's, until freed or collected
	Temporary              // one group's, until its Wait
	Scratchpad             // a size only: each task gets memory of its own
)

// Handle describes one piece of data, or a view of one. Only State, LentTwice and Base change once it is made.
type Handle struct {
	// State is the engine's record of the data or the view. The
	// engine sits above this package, so its type cannot be named here.
	State atomic.Value
	// Whole is the data that a view is part of, and nil in the data's own handle.
	Whole *Handle

	Kind Kind
	// LentTwice says that a group has had the slice on loan while State was another's.
	LentTwice atomic.Bool
	Len       int
	Elem      reflect.Type
	Name      string
	// Box is the elements, in the whole's coordinates. It uses the last Dims axes.
	Dims int
	Box  box.Box
	// Base is the lent slice, or the first contents of owned data, which the
	// engine takes away when it adopts the handle. A view has no Base or Layout.
	Base   unsafe.Pointer
	Layout box.Layout
	// Err says why the handle cannot be used.
	Err error
}

// Bytes returns the size of the elements.
func (h *Handle) Bytes() int { return h.Len * int(h.Elem.Size()) }

// Axis returns the axis of a dimension, if there is one. h may be nil, here and in Size and Origin.
func (h *Handle) Axis(dim int) (axis int, exists bool) {
	if h == nil || dim < 0 || dim >= h.Dims {
		return 0, false
	}
	return 3 - h.Dims + dim, true
}

// Size returns the length of a dimension, 0 if there is none.
func (h *Handle) Size(dim int) int {
	if axis, exists := h.Axis(dim); exists {
		return h.Box.Hi[axis] - h.Box.Lo[axis]
	}
	return 0
}

// Origin returns the first index of a dimension, in the whole's coordinates.
func (h *Handle) Origin(dim int) int {
	if axis, exists := h.Axis(dim); exists {
		return h.Box.Lo[axis]
	}
	return 0
}

// String names the data in messages.
func (h *Handle) String() string {
	var shape strings.Builder
	for dim := range h.Dims {
		if h.Whole == nil {
			fmt.Fprintf(&shape, "[%d]", h.Size(dim))
		} else {
			fmt.Fprintf(&shape, "[%d:%d]", h.Origin(dim), h.Origin(dim)+h.Size(dim))
		}
	}
	switch {
	case h.Whole != nil:
		return fmt.Sprintf("%s of %v", &shape, h.Whole)
	case h.Name == "":
		return fmt.Sprintf("%s%v", &shape, h.Elem)
	}
	return fmt.Sprintf("%q (%s%v)", h.Name, &shape, h.Elem)
}

// Typed is the underlying type of data.Handle. Converting to it opens a handle.
type Typed[T any] struct {
	_      [0]*T
	handle *Handle
}

// TypedAs wraps h as a handle of T.
func TypedAs[T any](h *Handle) Typed[T] { return Typed[T]{handle: h} }

// Handle returns the untyped handle, nil for the zero value.
func (t Typed[T]) Handle() *Handle { return t.handle }

// IsHandle reports whether t is a data.Handle.
func IsHandle(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Type == reflect.TypeFor[*Handle]()
}

// Same reports whether two handles name the same elements.
func Same(a, b *Handle) bool {
	return a == b || a != nil && b != nil && a.Box == b.Box && a.Root() == b.Root()
}

// Identity is equal for handles that are the Same.
type Identity struct {
	root *Handle
	box  box.Box
}

// Identity returns the handle's identity. h may be nil.
func (h *Handle) Identity() Identity {
	if h == nil {
		return Identity{}
	}
	return Identity{h.Root(), h.Box}
}

// Root returns the handle of the whole data.
func (h *Handle) Root() *Handle {
	if h.Whole != nil {
		return h.Whole
	}
	return h
}
