package runtime

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/box"
	"github.com/starling-go/starling/internal/engine"
)

func elements[T any](view access.View) []T { return access.Slice[T](access.Ref{View: &view}) }

// Read copies data, or a view, into dst, which must be as long and has no gaps.
// It waits only for the earlier task that writes the data, not for the rest of
// the group. If that task failed, Read returns its error. dst may not be lent to a group.
func Read[T any](g *Group, h data.Handle[T], dst []T) error {
	return g.open().Visit(untyped(h), false, engine.SliceOf(dst), func(view access.View) { box.Pack(dst, elements[T](view), view.Layout) })
}

// Write replaces data with src, which must be as long, and so heals data that a
// failure has spoiled. It waits only for the earlier tasks that use the data.
// src may not be lent to a group that writes it.
func Write[T any](g *Group, h data.Handle[T], src []T) error {
	return g.open().Visit(untyped(h), true, engine.SliceOf(src), func(view access.View) { box.Unpack(elements[T](view), view.Layout, src) })
}

// Salvage heals data, or a view, that is spoiled only because tasks that were to write it never ran.
// Each element then has what the last task that did run left there. If a task that failed may have
// changed any element, Salvage heals none, and returns [ErrSpoiled]. It waits like [Write].
func Salvage[T any](g *Group, h data.Handle[T]) error { return g.open().Salvage(untyped(h)) }

// Free releases owned data or a temporary once the earlier tasks that use it have
// ended, even if the group is cancelled. It does not wait. Any later use is an error.
func Free[T any](g *Group, h data.Handle[T]) { g.open().Free(untyped(h)) }
