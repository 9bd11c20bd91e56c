package coherence

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/clock"
)

const hostName = "host"

// replica is a buffer's block on one device. Domain.mu guards it.
type replica struct {
	buffer *Buffer
	store  *Store
	// size is what the block counts for against the store's limit.
	size int
	// block is set by the launcher, before any point is valid.
	block tenancy
	// owner is the handle of owned data.
	owner        weak.Pointer[access.Handle]
	valid, dirty box.Region
	// uploading, which includes pulls, and downloading are being copied. watchers wait for any such copy to end.
	uploading, downloading box.Region
	watchers               []*fetch

	// pins counts the tasks and copies that use the block. With none, it is in the store's queue.
	pins         int
	older, newer *replica
	// writers counts those of the tasks that write it.
	writers int
	// leaving says that the block is freed with the last pin, unless it is still dirty.
	leaving bool

	// gatherers counts the unfinished tasks that have enqueued copies into the block or cleared its padding,
	// and streams, which is the launcher's, has a bit for each stream that they used.
	gatherers atomic.Int32
	streams   uint32
}

func (b *Buffer) replicaIn(s *Store) *replica {
	for _, r := range b.replicas {
		if r.store == s {
			return r
		}
	}
	return nil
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

func (r *replica) validate(part box.Box) {
	r.valid.Add(part)
	if b := r.buffer; r.valid.Len() == b.Box.Len() {
		r.valid = append(r.valid[:0], b.Box)
		b.current.Or(1 << r.store.memory.Index())
	}
}

// downloadingTo returns a replica that is being copied to some of these points on the host, or nil.
func (b *Buffer) downloadingTo(part box.Box) *replica {
	for _, other := range b.overlapping {
		for _, r := range other.replicas {
			if r.downloading.Overlaps(part) {
				return r
			}
		}
	}
	return nil
}

// upload copies points that the host has.
func (r *replica) upload(part box.Box, f *fetch) {
	if r.buffer.whole.handedBack {
		f.fail(errHandedBack)
		return
	}
	if f.fail(r.buffer.whole.root.reserveHost()) {
		return
	}
	r.buffer.share()
	r.uploading.Add(part)
	from := r.hostPlace(part)
	memory := r.store.memory
	asked := clock.Now()
	memory.Copy(r.place(part), from, r.copying(f, func(err error) error {
		r.uploading.Remove(part)
		if err == nil {
			r.validate(part)
			f.copied(Copy{r.buffer, hostName, memory.Name(), from.Len(), asked})
		}
		return err
	}))
}

// download copies dirty points, to which no other copy is under way.
func (r *replica) download(part box.Box, f *fetch) {
	if f.fail(r.buffer.whole.root.reserveHost()) {
		return
	}
	r.buffer.share()
	r.downloading.Add(part)
	to := r.hostPlace(part)
	memory := r.store.memory
	asked := clock.Now()
	memory.Copy(to, r.place(part), r.copying(f, func(err error) error {
		r.downloading.Remove(part)
		if errors.Is(err, device.ErrLost) && r.handOverDirty(part) {
			return nil // the next round asks the successors
		}
		if err != nil {
			return fmt.Errorf("copying data held only on %s: %w", memory.Name(), err)
		}
		r.dirty.Remove(part)
		f.copied(Copy{r.buffer, memory.Name(), hostName, to.Len(), asked})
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
		if len(r.dirty) == 0 {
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
	r.valid, r.dirty = nil, nil
	r.leave()
}

func (r *replica) free() {
	b, s := r.buffer, r.store
	b.current.And(^uint64(1 << s.memory.Index()))
	b.sole.And(^uint64(1 << s.memory.Index()))
	b.replicas = slices.DeleteFunc(b.replicas, func(other *replica) bool { return other == r })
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

// gatheredOn records an unfinished task that prepares the block on a stream.
func (r *replica) gatheredOn(stream int) {
	if r.gatherers.Add(1) == 1 {
		r.streams = 0
	}
	r.streams |= 1 << stream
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
