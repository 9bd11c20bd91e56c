package cuda

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// drawPlace returns a place of a size, with gaps or without, whose numbers are all multiples of a unit.
func drawPlace(random *rand.Rand, mem device.Mem, size [3]int, unit int) device.Place {
	p := device.Place{Mem: mem, Layout: box.Packed(size)}
	p.Offset = unit * random.IntN(9)
	p.RowStride += unit * random.IntN(3)
	p.PlaneStride = p.RowStride * (size[box.Rows] + random.IntN(2))
	return p
}

func TestGPUMoversCopyAndFillExactlyTheirBoxes(t *testing.T) {
	const words = 1 << 20
	r := newRig(t)
	s, random := r.stream.(*stream), rand.New(rand.NewPCG(3, 4))
	for range movesBeforeLoad {
		s.mover(0)
	}
	s.context.movers.loading.Wait()
	if s.mover(0) == nil {
		t.Fatal("the movers did not load")
	}
	from, to := r.counting(words), r.counting(words)
	source, got := r.staging(wordBytes*words), r.staging(wordBytes*words)
	must(t, s.Download(source, from, 0))
	r.finish()
	want := bytes.Clone(source)
	var failed error
	for turn := range 150 {
		if turn%4 != 0 {
			s.Hold(&failed)
		}
		for range 1 + random.IntN(9) {
			unit := []int{1, wordBytes}[random.IntN(2)]
			size := [3]int{1 + random.IntN(3), 1 + random.IntN(1<<random.IntN(8)), unit * (1 + random.IntN(1<<random.IntN(12)))}
			if random.IntN(2) == 0 {
				size[box.Planes] = 1
				dst, value := drawPlace(random, to, size, unit), byte(random.Uint32())
				must(t, s.Fill(dst, 0x01010101*uint32(value)))
				for at, length := range dst.Runs() {
					copy(want[at:], bytes.Repeat([]byte{value}, length))
				}
				continue
			}
			dst, src, packed := drawPlace(random, to, size, unit), drawPlace(random, from, size, unit), make([]byte, device.Volume(size))
			must(t, s.Copy(dst, src))
			box.Pack(packed, source, src.Layout)
			box.Unpack(want, dst.Layout, packed)
		}
		s.Hold(nil)
		s.Play(device.Branching{}, false)
		must(t, s.Download(got, to, 0))
		r.finish()
		must(t, failed)
		if !bytes.Equal(got, want) {
			t.Fatalf("the block is wrong after turn %d", turn)
		}
	}
}
