package runtime

import (
	"unsafe" // a device is filled with a value's bytes

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

func untyped[T any](h data.Handle[T]) *access.Handle { return access.Typed[T](h).Handle() }

// Fill sets every element of some data to a value. Like [Submit] it is ordered
// among the tasks, returns at once, and leaves any error to Wait.
//
// It runs on the device that has the data, or on the one that [On] names if a
// codelet has opened that. Otherwise it runs on the host, as it does for a value
// that holds a pointer, or has more than 64 bytes and does not repeat a shorter one.
func Fill[T any](g *Group, h data.Handle[T], value T, options ...Option) Task {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value))
	step := engine.FillStep(untyped(h), selectorIn(options), bytes, func(view access.View) {
		all := elements[T](view)
		for at, n := range view.Runs() {
			for i := range n {
				all[at+i] = value
			}
		}
	})
	return submitStep(g, step, options)
}

// Copy copies src to dst in row-major order. They must be as long, and may not be
// different views that overlap. It is submitted like [Fill], and runs where src is.
func Copy[T any](g *Group, dst, src data.Handle[T], options ...Option) Task {
	step := engine.CopyStep(untyped(dst), untyped(src), selectorIn(options), func(dst, src access.View) {
		packed := elements[T](src)
		if src.Gaps {
			packed = make([]T, src.Len())
			box.Pack(packed, elements[T](src), src.Layout)
		}
		box.Unpack(elements[T](dst), dst.Layout, packed)
	})
	return submitStep(g, step, options)
}

// Prefetch brings data to the device that [On] names, or else to the host, once the
// earlier tasks have written it. It is a hint: a device must have been opened, for
// example by [Runtime.Prepare], and must have room.
func Prefetch[T any](g *Group, h data.Handle[T], options ...Option) {
	submitStep(g, engine.PrefetchStep(untyped(h), selectorIn(options)), options)
}

// WontUse hints that no device will need some data for a while. Once the earlier
// tasks have used it, it is written back to the host and evicted, with the views inside it.
// A view stays on a device while the block that it lies in holds other parts of the data.
func WontUse[T any](g *Group, h data.Handle[T]) {
	submitStep(g, engine.WontUseStep(untyped(h)), nil)
}
