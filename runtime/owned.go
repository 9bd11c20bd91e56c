package runtime

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

func elements[T any](view access.View) []T { return access.Slice[T](access.Ref{View: &view}) }

// Read copies data, or a view, into dst, which must be as long and has no gaps.
// It waits only for the earlier task that writes the data, not for the rest of
// the group. If that task failed, Read returns its error. dst may not be lent to a group.
func Read[T any](g *Group, h data.Handle[T], dst []T) error {
	copyElements := func(view access.View) { box.Pack(dst, elements[T](view), view.Layout) }
	return g.open().Do(engine.Operation{Verb: engine.Read, Data: untyped(h), Slice: engine.SliceOf(dst), Copy: copyElements})
}

// ReadValue is [Read] for data that has one element, such as the result of a sum.
func ReadValue[T any](g *Group, h data.Handle[T]) (T, error) {
	var value [1]T
	err := Read(g, h, value[:])
	return value[0], err
}

// Write replaces data with src, which must be as long, and so heals data that a
// failure has spoiled. It waits only for the earlier tasks that use the data.
// src may not be lent to a group that writes it.
func Write[T any](g *Group, h data.Handle[T], src []T) error {
	copyElements := func(view access.View) { box.Unpack(elements[T](view), view.Layout, src) }
	return g.open().Do(engine.Operation{Verb: engine.Write, Data: untyped(h), Slice: engine.SliceOf(src), Copy: copyElements})
}

// Salvage heals data, or a view, that is spoiled only because tasks that were to write it never ran.
// Each element then has what the last task that did run left there. If a task that failed may have
// changed any element, Salvage heals none, and returns [ErrSpoiled]. It waits like [Write].
func Salvage[T any](g *Group, h data.Handle[T]) error {
	return g.open().Do(engine.Operation{Verb: engine.Salvage, Data: untyped(h)})
}

// Free releases owned data or a temporary once the earlier tasks that use it have
// ended, even if the group is cancelled. It does not wait. Any later use is an error.
func Free[T any](g *Group, h data.Handle[T]) {
	_ = g.open().Do(engine.Operation{Verb: engine.Free, Data: untyped(h)}) // Wait or Record reports it
}
