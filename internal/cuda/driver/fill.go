package driver

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// PlaneFillNode is like device.Stream's Fill.
func PlaneFillNode(dst device.Place, word uint32) Node {
	fill := fillParams{dst: uintptr(dst.Mem) + uintptr(dst.Offset), value: word, elementSize: 4, height: dst.Size[box.Rows]}
	if !dst.InWords() {
		fill.value, fill.elementSize = word&0xff, 1
	}
	fill.width = dst.Size[box.Columns] / int(fill.elementSize)
	if fill.height > 1 {
		fill.pitch = uintptr(dst.RowStride)
	}
	return Node{kind: fillNode, fill: fill}
}

// fillRows enqueues a fill of more than one row.
func (s *Stream) fillRows(f *fillParams) error {
	call, name := cuMemsetD2D32Async, "cuMemsetD2D32Async"
	if f.elementSize == 1 {
		call, name = cuMemsetD2D8Async, "cuMemsetD2D8Async"
	}
	return check(name, s.call(call, f.dst, f.pitch, uintptr(f.value), uintptr(f.width), uintptr(f.height), s.handle))
}
