package coherence

import (
	"container/list"
	"errors"
	"fmt"
	"sync/atomic"
	"weak"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/clock"
)

const hostName = "host"

// role is what a replica is for. The first two are explained with residence, and the others with packing.
type role uint8

const (
	home role = iota
	part
	packedCopy
	temporary
)

// replica is a block on one device, which has the points of a buffer with no gaps. Domain.mu guards it.
// A temporary has no points of its own, and only borrows the accounting.
type replica struct {
	buffer    *Buffer
	store     *Store
	residence *residence
	role      role
	// admitted says that the store and the residence know it, and reused that a task has found its view there packed.
	admitted, reused bool
	// sliverEvicted says that evictSlivers has tried once.
	sliverEvicted bool
	// entry is its place in the data's index, age that of a part in its residence's list, and slot that of a temporary.
	entry entry[*replica]
	age   *list.Element
	slot  slot
	// counted is the last claim to have added its size.
	counted *Claim
	// size is what the block counts for against the store's limit.
	size int
	// block is set by the launcher, before any point is valid.
	block tenancy
	// safe, which is the launcher's, has the points of a home that hold no leftovers, until the block is covered.
	safe points
	// owner is the handle of owned data.
	owner        weak.Pointer[access.Handle]
	valid, dirty points
	// uploading, which includes pulls, and downloading are being copied. watchers wait for any such copy to end.
	uploading, downloading points
	watchers               []*fetch

	// pins counts the tasks and copies that use the block. With none, it is in the store's queue.
	pins         int
	older, newer *replica
	// writers lists the holds of those tasks that write it, the latest first.
	writers *hold
	// leaving says that the block is freed with the last pin, unless it is still dirty.
	leaving bool

	// gatherers counts the unfinished tasks that have enqueued copies into the block or cleared its padding,
	// and streams, which is the launcher's, has a bit for each stream that they used.
	gatherers atomic.Int32
	streams   uint32
}

func (r *replica) place(part box.Box) device.Place {
	b := r.buffer
	return device.Place{Mem: r.block.Mem, Layout: box.Packed(b.Box.Size()).Part(b.Box.Lo, part).InBytes(int(b.Elem.Size()))}
}

func (r *replica) hostPlace(part box.Box) device.Place {
	root := r.buffer.whole.root
	memory, _ := root.HostBytes()
	return device.Place{Host: memory, Layout: root.onHost(part).InBytes(int(root.Elem.Size()))}
}

// validate records that some points have gained a copy.
func (r *replica) validate(part box.Box) {
	r.buffer.whole.forgetShortcuts()
	r.valid.add(part)
}

// invalidate records that some points have been written elsewhere. Beside a home, a part is kept only while it is of use.
func (r *replica) invalidate(part box.Box) {
	if !r.valid.remove(part) {
		return
	}
	r.buffer.whole.forgetShortcuts()
	r.dirty.remove(part)
	switch {
	case r.role == home || r.residence.home == nil || !r.dirty.empty():
	case r.role == packedCopy && r.pins > 0: // the next reader may come before the last has ended, and fill it again
		r.valid.clear()
	default:
		r.discard()
	}
}

func (r *replica) addWriter(h *hold) {
	h.writes, h.next = true, r.writers
	if h.next != nil {
		h.next.previous = h
	}
	r.writers = h
}

func (r *replica) removeWriter(h *hold) {
	if h.next != nil {
		h.next.previous = h.previous
	}
	if h.previous != nil {
		h.previous.next = h.next
	} else {
		r.writers = h.next
	}
}

// downloadingTo returns a replica that is being copied to some of these points on the host, or nil.
func (b *Buffer) downloadingTo(part box.Box) *replica {
	return b.whole.find(part, func(r *replica) bool { return r.downloading.overlaps(part) })
}

// upload copies points of b that the host has.
func (r *replica) upload(b *Buffer, part box.Box, f *fetch) {
	if f.fail(r.buffer.whole.root.reserveHost()) {
		return
	}
	r.uploading.add(part)
	from := r.hostPlace(part)
	from.Gate = &r.buffer.whole.gate
	memory := r.store.memory
	asked := clock.Now()
	memory.Copy(r.place(part), from, r.copying(f, func(err error) error {
		r.uploading.remove(part)
		if err == nil {
			r.validate(part)
			f.copied(Copy{b, part, hostName, memory.Name(), from.Len(), asked})
		}
		return err
	}))
}

// download copies dirty points of b, to which no other copy is under way.
func (r *replica) download(b *Buffer, part box.Box, f *fetch) {
	if f.fail(r.buffer.whole.root.reserveHost()) {
		return
	}
	b.whole.forgetShortcuts()
	r.downloading.add(part)
	to := r.hostPlace(part)
	memory := r.store.memory
	asked := clock.Now()
	memory.Copy(to, r.place(part), r.copying(f, func(err error) error {
		r.downloading.remove(part)
		if errors.Is(err, device.ErrLost) && r.handOverDirty(part) {
			return nil // the next round asks the successors
		}
		if err != nil {
			return fmt.Errorf("copying data held only on %s: %w", memory.Name(), err)
		}
		r.dirty.remove(part)
		f.copied(Copy{b, part, memory.Name(), hostName, to.Len(), asked})
		return nil
	}))
}

// copying holds the block and the fetch for one copy, and returns what to call
// when that ends. record is then called under the lock.
func (r *replica) copying(f *fetch, record func(error) error) (done func(error)) {
	r.pin()
	f.pending++
	return func(err error) {
		r.store.domain.mu.Lock()
		f.fail(record(err))
		var due []*fetch
		for _, waiting := range append(r.watchers, f) {
			waiting.pending--
			if waiting.pending == 0 {
				due = append(due, waiting)
			}
		}
		r.watchers = nil
		r.unpin()
		r.store.domain.mu.Unlock()
		for _, waiting := range due {
			waiting.run()
		}
	}
}

func (r *replica) pin() {
	r.pins++
	if r.pins == 1 {
		r.store.idle.remove(r)
	}
}

func (r *replica) unpin() {
	r.pins--
	if r.pins > 0 {
		return
	}
	s := r.store
	if r.leaving {
		r.leaving = false
		s.leaving -= r.size
		if r.dirty.empty() {
			r.free()
			return
		}
	}
	s.idle.add(r)
	s.changed()
}

// leave frees the block as soon as nothing uses it.
func (r *replica) leave() {
	r.pin()
	if !r.leaving {
		r.leaving = true
		r.store.leaving += r.size
	}
	r.unpin()
}

// discard is leave for contents that nobody wants.
func (r *replica) discard() {
	if !r.valid.empty() {
		r.buffer.whole.forgetShortcuts()
	}
	r.valid.clear()
	r.dirty.clear()
	r.leave()
}

func (r *replica) free() {
	s := r.store
	r.residence.forget(r)
	s.grow(-r.size)
	if r.owned() {
		s.collector.owned -= r.size
		s.collector.freed += r.size
	}
	if r.block.Mem != 0 {
		s.memory.Free(r.block.vacate())
	}
	s.changed()
}

// allocate gives the replica its block, unless it has one.
func (r *replica) allocate(tenant uint64) error {
	if r.block.Mem != 0 {
		return nil
	}
	block, err := r.store.memory.Alloc(r.size, tenant)
	if err == nil {
		r.block = tenancy{Block: block, stained: block.Safe > 0}
	}
	return err
}

// queue holds replicas in the order in which they were last used.
type queue struct{ oldest, newest *replica }

func (q *queue) add(r *replica) {
	r.older = q.newest
	if r.older == nil {
		q.oldest = r
	} else {
		r.older.newer = r
	}
	q.newest = r
}

func (q *queue) remove(r *replica) {
	fromOlder, fromNewer := &q.oldest, &q.newest
	if r.older != nil {
		fromOlder = &r.older.newer
	}
	if r.newer != nil {
		fromNewer = &r.newer.older
	}
	*fromOlder, *fromNewer = r.newer, r.older
	r.older, r.newer = nil, nil
}
