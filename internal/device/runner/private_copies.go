package runner

import (
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/pool"
)

// privateCopies are the blocks that guards copy Ins to. The jobs of one stream run in order, so they
// share a block, and the memory does not grow with their number. The last to end gives it back.
type privateCopies struct {
	mu     sync.Mutex
	blocks map[copySlot]*privateCopy
}

// copySlot is equal for copies that can share a block.
type copySlot struct {
	stream, bytes int
	// position tells a job's copies apart.
	position int
}

type privateCopy struct {
	slot copySlot
	mem  device.Mem
	size int
	jobs int // under privateCopies.mu
}

// take returns a slot's block. Only the launcher calls it.
func (p *privateCopies) take(d *Device, slot copySlot, tenant uint64) (*privateCopy, error) {
	if shared := p.share(slot); shared != nil {
		return shared, nil
	}
	block, err := (*memory)(d).Alloc(slot.bytes, tenant)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.blocks == nil {
		p.blocks = map[copySlot]*privateCopy{}
	}
	p.blocks[slot] = &privateCopy{slot: slot, mem: block.Mem, size: block.Size, jobs: 1}
	return p.blocks[slot], nil
}

func (p *privateCopies) share(slot copySlot) *privateCopy {
	p.mu.Lock()
	defer p.mu.Unlock()
	block := p.blocks[slot]
	if block != nil {
		block.jobs++
	}
	return block
}

// release ends the hold of a job whose commands have run.
func (p *privateCopies) release(d *Device, block *privateCopy) {
	p.mu.Lock()
	defer p.mu.Unlock()
	block.jobs--
	if block.jobs == 0 {
		delete(p.blocks, block.slot)
		(*memory)(d).Free(pool.Block{Mem: block.mem, Size: block.size}) // none of it is safe for any group
	}
}
