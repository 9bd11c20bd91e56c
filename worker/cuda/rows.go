package cuda

import (
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// tooWide reports whether a box has gaps, and rows further apart than the driver's copies allow.
func tooWide(dst, src device.Place) bool {
	return max(dst.RowStride, src.RowStride) > driver.MaxPitch && (!dst.Contiguous() || !src.Contiguous())
}

// byRows copies a box that is too wide. No memory has room for many such rows.
func byRows(dst, src device.Place, copyRow func(dst, src device.Place) error) error {
	for row := range box.Pieces(src.Size, src.Size[box.Columns]) {
		if err := copyRow(rowOf(dst, row), rowOf(src, row)); err != nil {
			return err
		}
	}
	return nil
}

func rowOf(p device.Place, row box.Box) device.Place {
	offset := p.Part([3]int{}, row).Offset
	p.Layout = box.Packed(row.Size())
	p.Offset = offset
	return p
}
