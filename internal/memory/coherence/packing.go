package coherence

import "github.com/starling-go/starling/internal/memory/box"

// packing serves the kernels that want a view packed, although it lies in a home. One copy gathers the
// view into another block before the kernel, and one scatters it afterwards, so the home always has the contents.
//
// That block is a temporary, which the tasks of one stream share because they run in order. So temporaries do not grow with
// the tasks in flight. The stream is not known when room is reserved, so a claim reserves a common temporary, and swaps it for its
// stream's own if there is room for that. If not, it follows the common one's other users.
//
// A view that is read again gets a packed copy instead, which is a replica and lasts until its points are overwritten.
type packing struct {
	temporaries    map[slot]*replica
	temporaryBytes int
	// gatherings counts how often each view has been gathered to be read.
	gatherings map[box.Box]int
}

// slot is equal for uses that share a temporary.
type slot struct {
	// stream is common, or the only one to use it. position tells apart the views of one task.
	stream, position int
}

const (
	common = -1
	// Packed copies and temporaries take up to these shares of their home's size, beyond what one task needs.
	copiesShare      = 2
	temporariesShare = 4
	// maxGatherings bounds the views that are counted.
	maxGatherings = 1 << 14
	// futilePause is how many gatherings pass before a view gets another copy, if its last was never used again.
	futilePause = 1 << 10
	// maxLooks bounds the search for a copy that can make room for another.
	maxLooks = 8
)

// planPacking returns the block in which a use gets its view packed.
func (c *Claim) planPacking(use int, res *residence) *replica {
	b, mode := c.uses[use].Buffer, c.uses[use].Mode
	size, allowance := c.blockSize(b), b.whole.root.Bytes/copiesShare
	switch kept := res.parts[b.Box]; {
	case !mode.Reads():
	case kept == nil:
		if res.readAgain(b.Box) && res.makeRoomForCopy(size, allowance) && c.store.used+c.freshBytes+size <= c.limit {
			return c.propose(use, res, packedCopy, b, size)
		}
	case kept.leaving || c.outgrows(kept, b):
	case kept.role == packedCopy, kept.valid.covers(b.Box) && (!mode.Writes() || res.partBytes <= allowance):
		return c.take(kept)
	}
	at := slot{stream: common}
	for _, h := range c.held[:use] {
		if h.packed != nil && h.packed.role == temporary && h.packed.residence == res {
			at.position++
		}
	}
	old := res.temporaries[at]
	if old != nil && !old.leaving && !c.outgrowsTemporary(old, b) {
		return c.take(old)
	}
	if old != nil { // views that keep growing must not get a block each
		size = max(size, min(old.size+old.size/2, b.whole.root.Bytes))
	}
	r := c.propose(use, res, temporary, b.whole.root, size)
	r.slot = at
	return r
}

func (c *Claim) outgrowsTemporary(r *replica, b *Buffer) bool { return r.size < c.Padding.room(b) }

// readAgain counts a gathering, and reports whether it is worth keeping.
func (p *packing) readAgain(view box.Box) bool {
	if p.gatherings == nil || len(p.gatherings) >= maxGatherings {
		p.gatherings = map[box.Box]int{}
	}
	p.gatherings[view]++
	return p.gatherings[view] > 1
}

func (p *packing) noteFutile(view box.Box) {
	if p.gatherings != nil {
		p.gatherings[view] = -futilePause
	}
}

// makeRoomForCopy frees old parts that are idle and clean, and reports whether one of that size fits the allowance.
func (res *residence) makeRoomForCopy(size, allowance int) bool {
	for looks := 0; looks < maxLooks && size <= allowance && res.partBytes+size > allowance; looks++ {
		if r := res.partsByAge.Front().Value.(*replica); r.pins == 0 && r.dirty.empty() {
			r.leave()
		} else {
			res.partsByAge.MoveToBack(r.age)
		}
	}
	return res.partBytes+size <= allowance
}

func (p *packing) enterTemporary(r *replica) {
	if p.temporaries == nil {
		p.temporaries = map[slot]*replica{}
	}
	if old := p.temporaries[r.slot]; old != nil {
		old.leave()
	}
	p.temporaries[r.slot] = r
	p.temporaryBytes += r.size
}

func (p *packing) forgetTemporary(r *replica) {
	if p.temporaries[r.slot] == r {
		delete(p.temporaries, r.slot)
	}
	p.temporaryBytes -= r.size
}

// stopPacking follows the end of a home.
func (p *packing) stopPacking() {
	for _, r := range p.temporaries {
		r.leave()
	}
	p.gatherings = nil
}

// ChooseTemporaries settles the task's temporaries, once its stream is known. It returns
// a bit for each stream that the task must follow, because others are still using them there.
func (c *Claim) ChooseTemporaries(stream int) (streams uint32) {
	for i := range c.held {
		h := &c.held[i]
		if h.packed == nil || h.packed.role != temporary {
			continue
		}
		if h.packed.streams&^(1<<stream) != 0 {
			c.swapTemporary(i, stream)
		}
		streams |= h.packed.busyStreams()
	}
	return streams
}

// swapTemporary gives a use its stream's own temporary in place of the common one, if there is room.
func (c *Claim) swapTemporary(use, stream int) {
	s, h := c.store, &c.held[use]
	own := c.pinOwnTemporary(use, slot{stream, h.packed.slot.position})
	if own == nil {
		return
	}
	err := own.allocate(c.Tenant)
	s.domain.mu.Lock()
	defer s.domain.mu.Unlock()
	if err != nil { // the common one will do
		own.leave()
		own.unpin()
		return
	}
	h.packed.unpin()
	h.packed = own
}

func (c *Claim) pinOwnTemporary(use int, at slot) *replica {
	s := c.store
	b := c.uses[use].Buffer
	res := c.held[use].packed.residence
	s.domain.mu.Lock()
	defer s.domain.mu.Unlock()
	if r := res.temporaries[at]; r != nil && !r.leaving && !c.outgrowsTemporary(r, b) {
		r.pin()
		return r
	}
	size := c.blockSize(b)
	if s.waited || s.used+size > c.limit || res.temporaryBytes+size > b.whole.root.Bytes/temporariesShare {
		return nil
	}
	r := c.newReplica(use, res, temporary, b.whole.root, size)
	r.slot = at
	s.enter(r)
	return r
}
