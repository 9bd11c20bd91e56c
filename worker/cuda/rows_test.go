package cuda

import (
	"math/bits"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// widePitch is the first that the driver refuses.
func widePitch(t *testing.T) int {
	t.Helper()
	if bits.UintSize != 64 {
		t.Skip("no block is that large")
	}
	pitch := driver.MaxPitch
	return pitch + 1
}

func TestWideBoxesAreCopiedByRows(t *testing.T) {
	pitch, size := widePitch(t), [3]int{2, 2, 8}
	wide := device.Place{Mem: 1, Layout: box.Layout{Offset: 4, Size: size, RowStride: pitch, PlaneStride: 3 * pitch}}
	packed := device.Place{Mem: 2, Layout: box.Packed(size)}
	if !tooWide(packed, wide) || !tooWide(wide, packed) || tooWide(packed, packed) {
		t.Error("only a box with a wide side is too wide")
	}
	var offsets [][2]int
	must(t, byRows(packed, wide, func(dst, src device.Place) error {
		if dst.Mem != packed.Mem || src.Mem != wide.Mem || dst.Len() != 8 || src.Len() != 8 || src.RowStride > driver.MaxPitch {
			t.Errorf("a row goes from %+v to %+v", src, dst)
		}
		offsets = append(offsets, [2]int{dst.Offset, src.Offset})
		return nil
	}))
	if want := [][2]int{{0, 4}, {8, 4 + pitch}, {16, 4 + 3*pitch}, {24, 4 + 4*pitch}}; !slices.Equal(offsets, want) {
		t.Errorf("the rows are at %v, want %v", offsets, want)
	}
}

func TestGPUCopiesRowsThatAreFarApart(t *testing.T) {
	const words = 8
	r, pitch, size := newRig(t), widePitch(t), [3]int{1, 2, words / 2 * wordSize}
	block, err := r.context.Alloc(pitch + size[box.Columns])
	if err != nil {
		t.Skip(err)
	}
	defer r.context.Free(block)
	wide := device.Place{Mem: block, Layout: box.Layout{Size: size, RowStride: pitch, PlaneStride: 2 * pitch}}
	from, to := r.counting(words), r.counting(words)
	must(t, r.stream.Fill(device.Run(to, 0, words*wordSize), 0))
	must(t, r.stream.Copy(wide, device.Place{Mem: from, Layout: box.Packed(size)}))
	must(t, r.stream.Copy(device.Place{Mem: to, Layout: box.Packed(size)}, wide))
	r.expect(to, words, plus(0))
}
