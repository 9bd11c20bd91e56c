package pool

import (
	"errors"
	"testing"

	"github.com/starling-go/starling/internal/device"
)

// heap is an allocator that names each block by its size and a serial number.
type heap struct{ capacity, used, serial int }

func (h *heap) Alloc(bytes int) (device.Mem, error) {
	if h.used+bytes > h.capacity {
		return 0, device.ErrOutOfMemory
	}
	h.used += bytes
	h.serial++
	return device.Mem(bytes<<16 + h.serial), nil
}

func (h *heap) Free(mem device.Mem) { h.used -= int(mem >> 16) }

func TestIdleBlocksGiveWayToALargerOne(t *testing.T) {
	h := &heap{capacity: 10_000}
	p := NewPool(h, 10_000, 0)
	small, _ := p.Alloc(4000, 1)
	if _, err := p.Alloc(9999, 1); !errors.Is(err, device.ErrOutOfMemory) {
		t.Errorf("beside a block in use, got %v", err)
	}
	p.Free(small)
	if _, err := p.Alloc(9999, 1); err != nil {
		t.Errorf("beside an idle block, got %v", err)
	}
	if p.Close(); h.used != 0 {
		t.Errorf("Close left %d bytes", h.used)
	}
}

func TestEverChangingSizesAreNotHoarded(t *testing.T) {
	const largest = 1 << 28
	h := &heap{capacity: 1 << 40}
	p := NewPool(h, 1<<40, 0)
	for bytes := 1; bytes < largest; bytes += 1 + bytes/20 {
		block, err := p.Alloc(bytes, 1)
		if size := int(block.Mem >> 16); err != nil || size < bytes || size > minBlock+bytes+bytes/8 {
			t.Fatalf("asked for %d bytes, and got %d, %v", bytes, size, err)
		}
		if p.Free(block); h.used > 3*largest+idleAllowance {
			t.Fatalf("the pool holds %d bytes", h.used)
		}
	}
}
