package coherence

import "slices"

const (
	// maxGroupSizes bounds the sizes of work-groups that a store expects.
	maxGroupSizes = 8
	// maxSpareRoom bounds what a block gets for a launch that may never come.
	maxSpareRoom = 64 << 10
)

// Padding is the room that a task's blocks need past the end of their data, because
// its launch has more work-items than the data has elements. The zero value is none.
type Padding struct {
	// Length is that of the data, and Items counts the work-items past it.
	Length, Items int
}

// PerItem returns the bytes of a buffer that each work-item is taken to use. Scratch may have several elements for each.
func (p Padding) PerItem(b *Buffer) int { return b.Box.Len() / p.Length * int(b.Elem.Size()) }

// Room returns the bytes of a buffer's block that the claim's task may reach.
func (c *Claim) Room(b *Buffer) int { return c.Padding.room(b) }

func (p Padding) room(b *Buffer) int {
	if p.Items == 0 {
		return b.Bytes
	}
	return b.Bytes + p.Items*p.PerItem(b)
}

// Fits reports whether the claim's blocks have room for its Padding, which may have changed since Reserve.
func (c *Claim) Fits() bool {
	if c.Padding.Items != 0 && c.HasParcels() {
		return false
	}
	for i := 0; c.Padding.Items != 0 && i < len(c.held); i++ {
		if h := &c.held[i]; h.replica != nil && (!h.alone() || c.outgrows(h.working(), h.view)) {
			return false
		}
	}
	return true
}

func (c *Claim) outgrows(r *replica, b *Buffer) bool {
	return c.Padding.Items != 0 && max(r.size, r.block.Size) < c.Padding.room(b)
}

// ExpectGroupSize gives later blocks room for a launch in work-groups of that size. So what
// another kernel has written need not move before such a launch. Only the launcher may call it.
func (s *Store) ExpectGroupSize(size int) {
	if !slices.Contains(s.groupSizes, size) {
		s.groupSizes = append(s.groupSizes[max(0, len(s.groupSizes)+1-maxGroupSizes):], size)
	}
}

// blockSize returns the bytes of a new block: what the claim needs, and spare room for the launches that are expected.
func (c *Claim) blockSize(b *Buffer) int {
	needed := c.Padding.room(b)
	if c.tight {
		return needed
	}
	return max(needed, roundedSize(b, c.LikelyGroupSize), c.store.expectedSize(b))
}

// expectedSize returns the bytes of a buffer, with room for the sizes of work-groups that have been seen.
func (s *Store) expectedSize(b *Buffer) int {
	size := b.Bytes
	for _, groupSize := range s.groupSizes {
		size = max(size, roundedSize(b, groupSize))
	}
	return size
}

// roundedSize returns a buffer's bytes in whole work-groups, or 0 if that wastes too much.
func roundedSize(b *Buffer, groupSize int) int {
	if groupSize == 0 {
		return 0
	}
	elements := (groupSize - b.Box.Len()%groupSize) % groupSize
	if size := int(b.Elem.Size()); elements <= maxSpareRoom/size {
		return b.Bytes + elements*size
	}
	return 0
}
