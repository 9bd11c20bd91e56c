package runner

import "sync/atomic"

const (
	// ringCopies is how many of the largest small copies a stagingRing has room for.
	ringCopies = 4
	// stagingAlignment keeps two copies off one cache line.
	stagingAlignment = 64
)

// stagingRing is page-locked memory that the launcher takes pieces of. They are freed in the same order, as their batches end.
type stagingRing struct {
	memory []byte
	free   func()
	// refused says that the driver would give no memory.
	refused bool
	// taken and freed count bytes since the start. Only whoever reaps a batch changes freed.
	taken int64
	freed atomic.Int64
}

// take returns some bytes, or nil if there is no room.
func (r *stagingRing) take(d *Device, bytes int) []byte {
	if r.memory == nil && !r.refused {
		memory, free, err := d.context.AllocStaging(ringCopies * d.uploads.sizes.Small)
		r.refused = d.note(err) != nil
		r.memory, r.free = memory, free
	}
	if r.refused {
		return nil
	}
	size := int64(len(r.memory))
	start := (r.taken + stagingAlignment - 1) / stagingAlignment * stagingAlignment
	if rest := size - start%size; rest < int64(bytes) {
		start += rest
	}
	end := start + int64(bytes)
	if end-r.freed.Load() > size {
		return nil
	}
	r.taken = end
	return r.memory[start%size:][:bytes]
}

func (r *stagingRing) close() {
	if r.free != nil {
		r.free()
	}
}
