package runner

import "sync/atomic"

// stagingAlignment keeps two copies off one cache line.
const stagingAlignment = 64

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

// open gives the ring its memory, unless that has been tried, and reports whether it has some.
func (r *stagingRing) open(d *Device, size int) bool {
	if r.memory == nil && !r.refused {
		memory, free, err := d.context.AllocStaging(size)
		r.refused = d.note(err) != nil
		r.memory, r.free = memory, free
	}
	return !r.refused
}

// nextStart returns where the next piece of some size would start, as taken counts.
func (r *stagingRing) nextStart(bytes int) int64 {
	size := int64(len(r.memory))
	start := (r.taken + stagingAlignment - 1) / stagingAlignment * stagingAlignment
	if rest := size - start%size; rest < int64(bytes) {
		start += rest
	}
	return start
}

// hasRoom follows open.
func (r *stagingRing) hasRoom(bytes int) bool {
	return !r.refused && r.nextStart(bytes)+int64(bytes)-r.freed.Load() <= int64(len(r.memory))
}

// advance takes a piece that there is room for, and returns its offset in the memory.
func (r *stagingRing) advance(bytes int) (offset int) {
	start := r.nextStart(bytes)
	r.taken = start + int64(bytes)
	return int(start % int64(len(r.memory)))
}

func (r *stagingRing) close() {
	if r.free != nil {
		r.free()
	}
}
