package opencl

import (
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// maxSubBuffers is how many sub-buffers make a generation.
const maxSubBuffers = device.MaxParts

// subBuffers keeps the parts of blocks, so that a launch in a steady state makes none. When the young generation
// is full the old one is released, except for those that have been used since. A driver keeps what its commands still use.
type subBuffers struct {
	mu         sync.Mutex
	young, old generation
	youngCount int
}

// generation has the sub-buffers of each block.
type generation map[device.Mem]map[extent]driver.Buffer

type extent struct{ offset, bytes int }

func (c *context) Part(block device.Mem, offset, bytes int) (device.Mem, error) {
	s, at := &c.subBuffers, extent{offset, bytes}
	s.mu.Lock()
	defer s.mu.Unlock()
	if part, found := s.young[block][at]; found {
		return device.Mem(part), nil
	}
	part, found := s.old[block][at]
	delete(s.old[block], at)
	if !found {
		var err error
		if part, err = c.handle.NewSubBuffer(driver.Buffer(block), offset, bytes); err != nil {
			return 0, err
		}
	}
	if s.youngCount == maxSubBuffers || s.young == nil {
		for _, parts := range s.old {
			c.releaseParts(parts)
		}
		s.old, s.young = s.young, generation{}
		s.youngCount = 0
	}
	if s.young[block] == nil {
		s.young[block] = map[extent]driver.Buffer{}
	}
	s.young[block][at] = part
	s.youngCount++
	return device.Mem(part), nil
}

// freeParts releases the sub-buffers of a block, which would keep it alive.
func (c *context) freeParts(block device.Mem) {
	s := &c.subBuffers
	s.mu.Lock()
	defer s.mu.Unlock()
	s.youngCount -= len(s.young[block])
	for _, g := range []generation{s.young, s.old} {
		c.releaseParts(g[block])
		delete(g, block)
	}
}

func (c *context) releaseParts(parts map[extent]driver.Buffer) {
	for _, part := range parts {
		c.frees.Add(1)
		c.handle.ReleaseBuffer(part)
	}
}
