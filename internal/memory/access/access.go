// Package access holds the untyped insides of package data's handles and
// accesses, where the engine can reach them and users cannot.
package access

import (
	"reflect"
	"unsafe"

	"github.com/starling-go/starling/internal/memory/box"
)

// Mode says how a task uses its data.
type Mode uint8

// The modes combine with |.
const (
	Read Mode = 1 << iota
	Write
	// Commutes goes with Read and Write, in tasks that may take their turns in any order.
	Commutes
	// Private is memory of the task's own, which is no data and orders nothing.
	Private
	// Alone is ordered like a write, but touches no contents.
	Alone
	// Reduces goes with Read and Write, in tasks that work on private copies, which are folded into the data later.
	Reduces
)

// Merge returns the mode of data that a task names twice.
func (m Mode) Merge(other Mode) Mode { return (m|other)&^Commutes | m&other&Commutes }

// Excludes reports whether no other task may use the data at the same time.
func (m Mode) Excludes() bool { return m&(Write|Alone) != 0 }

// Reads reports whether the task needs the data's earlier contents.
func (m Mode) Reads() bool { return m&Read != 0 }

// Writes reports whether the task changes the data.
func (m Mode) Writes() bool { return m&Write != 0 }

// View is data as one execution sees it.
type View struct {
	Base unsafe.Pointer
	// Span counts the elements from the first to the last, and Gaps says that some of those are not the view's.
	Span int
	Gaps bool
	// OnDevice says that only the Layout is set, for a launch hook or a library function.
	OnDevice bool
	// StrideAsked and OffsetAsked record what such a hook or function has asked.
	StrideAsked, OffsetAsked bool
	box.Layout
}

// NewView returns the view of elements that start at base.
func NewView(base unsafe.Pointer, layout box.Layout) View {
	layout.Offset = 0
	return View{Base: base, Span: layout.Span(), Gaps: !layout.Contiguous(), Layout: layout}
}

// Ref is one access: the data it names and, while its task runs, where that is.
type Ref struct {
	Handle *Handle
	View   *View
}

// Len returns the number of elements, 0 for the zero value.
func (r Ref) Len() int {
	if r.Handle == nil {
		return 0
	}
	return r.Handle.Len
}

// OnHost reports whether r is bound to memory of the host's.
func (r Ref) OnHost() bool { return r.View != nil && !r.View.OnDevice }

// Slice returns the memory that r is bound to, with any gaps, nil if it is not bound.
func Slice[T any](r Ref) []T {
	if r.View == nil {
		return nil
	}
	return unsafe.Slice((*T)(r.View.Base), r.View.Span)
}

// These put an access's mode in its type, for reflection to find.
type (
	// In reads.
	In struct{}
	// Out writes.
	Out struct{}
	// InOut does both.
	InOut struct{}
	// Commute is InOut, in any order.
	Commute struct{}
	// Reduce is InOut, through a copy.
	Reduce struct{}
	// Scratch is Private.
	Scratch struct{}
	// Turn is Alone.
	Turn struct{}
)

var modes = map[reflect.Type]Mode{
	reflect.TypeFor[[0]In]():      Read,
	reflect.TypeFor[[0]Out]():     Write,
	reflect.TypeFor[[0]InOut]():   Read | Write,
	reflect.TypeFor[[0]Commute](): Read | Write | Commutes,
	reflect.TypeFor[[0]Reduce]():  Read | Write | Reduces,
	reflect.TypeFor[[0]Scratch](): Private,
	reflect.TypeFor[[0]Turn]():    Alone,
}

// Describe returns the mode and element type of one of package data's access types, each
// of which begins like struct{ _ [0]In; struct{ _ [0]*T; ref Ref } }. Any other type has mode 0.
func Describe(t reflect.Type) (Mode, reflect.Type) {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return 0, nil
	}
	mode := modes[t.Field(0).Type]
	if mode == 0 {
		return 0, nil
	}
	return mode, t.Field(1).Type.Field(0).Type.Elem().Elem()
}

// HandleIn returns the handle inside v, whose type Describe accepts.
func HandleIn(v reflect.Value) *Handle {
	return (*Handle)(v.Field(1).Field(1).Field(0).UnsafePointer())
}
