package runner

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/memory/pool"
)

// defaultShare of the free memory leaves room for the pool's rounding, and for code and libraries.
const defaultShare = 0.8

func (d *Device) openMemory() {
	limit, strict := d.info.Memory, d.info.Memory
	if !d.settings.Limited {
		if available, err := d.context.Available(); d.note(err) == nil {
			limit = available
		}
		limit, strict = int64(defaultShare*float64(limit)), 0
	}
	d.memory = pool.NewPool(d.context, d.info.MaxAlloc, strict)
	d.store = coherence.NewStore(d.settings.Domain, (*memory)(d), int(limit), d.info)
}

// memory is a Device as package coherence sees it.
type memory Device

func (m *memory) Index() int { return m.settings.Index }

func (m *memory) Name() string { return m.settings.Name }

func (m *memory) Alloc(bytes int, tenant uint64) (pool.Block, error) {
	block, err := m.memory.Alloc(bytes, tenant)
	return block, (*Device)(m).note(err)
}

func (m *memory) Free(block pool.Block) { m.memory.Free(block) }

func (m *memory) Copy(dst, src device.Place, done func(error)) {
	if src.Host != nil {
		m.uploads.copy(dst, src, done)
	} else {
		m.downloads.copy(src, dst, done)
	}
}

func (m *memory) Reaches(index int) bool { return (*Device)(m).Reaches(index) }

func (m *memory) Pull(dst, src device.Place, index int, done func(error)) {
	m.pulls.add(&transfer{dst: dst, src: src, peer: m.peers[index].Load(), done: done})
}

func (m *memory) RoomFreed() { m.inbox.roomFreed() }
