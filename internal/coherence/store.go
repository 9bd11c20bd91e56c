package coherence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/box"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/tally"
)

// Memory is the memory of one device. Only Alloc may block, and only it is called without Domain.mu.
type Memory interface {
	Index() int
	Name() string
	// Alloc is called only by the goroutine that calls Store.Reserve.
	Alloc(bytes int) (device.Mem, error)
	Free(device.Mem)
	// Copy copies between the device and the host, and then calls done on another goroutine.
	Copy(dst, src device.Place, done func(error))
	// Reaches reports whether Pull can copy from the memory of an index.
	Reaches(index int) bool
	// Pull is Copy from a block in that memory.
	Pull(dst, src device.Place, index int, done func(error))
	// Roomier says that the reservation which had to wait should be tried again.
	Roomier()
}

// Store keeps one device's replicas within a limit.
//
// A task's blocks are reserved together, and stay pinned until it ends. One
// goroutine reserves, and while a reservation waits it makes no other. The tasks
// that hold pins need no more memory to finish, so in the end every other block can
// be evicted, and a task that fits the limit by itself gets its room.
type Store struct {
	domain *Domain
	memory Memory
	limit  int

	// Under Domain.mu.
	used, leaving int // bytes
	idle          queue
	waited        bool
	lacking       box.Region // storage for planGathers
	// fault is why an eviction failed, for the reservation that waits.
	fault error
}

// NewStore returns an empty store. A task that is larger than the limit gets the whole device.
func NewStore(domain *Domain, memory Memory, limit int) *Store {
	return &Store{domain: domain, memory: memory, limit: limit}
}

func (s *Store) changed() {
	if s.waited {
		s.waited = false
		s.memory.Roomier()
	}
}

// Reserve gives a claim a block for each use, or reports false if it must be
// called again after Memory.Roomier. Whatever it returns, the claim must be released
// in the end. Evictions are counted in book.
func (s *Store) Reserve(c *Claim, uses []Use, book *tally.Book) (bool, error) {
	for {
		fresh, ready, err := s.admit(c, uses, book)
		if !ready || err != nil {
			return false, err
		}
		if err = s.allocate(c); err == nil {
			return true, nil
		}
		// Something else has taken the device's memory, so make do with less.
		if !errors.Is(err, device.ErrOutOfMemory) || !s.retreat(c, fresh) {
			return false, err
		}
	}
}

// admit pins the claim's blocks. If there is room for those that are missing, it accounts for them too.
func (s *Store) admit(c *Claim, uses []Use, book *tally.Book) (fresh int, ready bool, err error) {
	s.domain.mu.Lock()
	defer s.domain.mu.Unlock()
	if c.store == nil {
		c.open(s, uses)
	}
	departing := false
	for i, use := range uses {
		b := use.Buffer
		if use.Mode == 0 || b.Bytes == 0 || c.held[i] != nil {
			continue
		}
		if r := b.replicaIn(s); r != nil && !r.leaving {
			r.pin()
			c.hold(i, r)
		} else {
			fresh, departing = fresh+b.Bytes, departing || r != nil
		}
	}
	if fresh == 0 {
		return 0, true, nil
	}
	if err, s.fault = s.fault, nil; err != nil {
		return 0, false, fmt.Errorf("%w: making room: %w", device.ErrOutOfMemory, err)
	}
	for s.idle.oldest != nil && s.fault == nil && s.used-s.leaving+fresh > c.limit {
		s.evict(s.idle.oldest, book, true)
	}
	if departing || s.used+fresh > c.limit {
		s.waited = true
		return 0, false, nil
	}
	for i, use := range uses {
		if b := use.Buffer; use.Mode != 0 && b.Bytes != 0 && c.held[i] == nil {
			c.hold(i, &replica{buffer: b, store: s, pins: 1})
			b.replicas = append(b.replicas, c.held[i])
			b.whole.offloaded.Store(true)
		}
	}
	s.grow(fresh)
	return fresh, true, nil
}

func (s *Store) allocate(c *Claim) (err error) {
	for _, r := range c.held {
		if r != nil && r.mem == 0 {
			if r.mem, err = s.memory.Alloc(r.buffer.Bytes); err != nil {
				return err
			}
		}
	}
	return nil
}

// retreat lowers a claim's limit by what it asked for, and reports whether that leaves anything to try.
func (s *Store) retreat(c *Claim, fresh int) bool {
	s.domain.mu.Lock()
	defer s.domain.mu.Unlock()
	alone := s.used <= c.bytes
	c.limit = max(c.bytes, s.used-fresh)
	for i, r := range c.held {
		if r != nil && r.mem == 0 {
			c.held[i] = nil
			r.discard()
			r.unpin()
		}
	}
	return !alone
}

// Evict takes a buffer and the views inside it off every device. No task may be using them.
func (b *Buffer) Evict(book *tally.Book) {
	if !b.whole.offloaded.Load() {
		return
	}
	b.whole.domain.mu.Lock()
	defer b.whole.domain.mu.Unlock()
	for _, inner := range b.overlapping {
		for _, r := range slices.Backward(inner.replicas) { // which it may shorten
			if inner.Box.Intersect(b.Box) == inner.Box && !r.leaving {
				r.store.evict(r, book, false)
			}
		}
	}
}

// evict frees a block that no task uses, once the host has what only it has.
// If that fails and the room is needed, the reservation fails.
func (s *Store) evict(r *replica, book *tally.Book, needed bool) {
	if book.Evicted(s.memory.Name()); s.domain.Watcher != nil {
		s.domain.Watcher.Evicted(s.memory.Name(), r.buffer)
	}
	s.domain.evictions.Add(1)
	r.pin()
	r.leave()
	writeBack := &errand{domain: s.domain, book: book}
	writeBack.round = func(e *errand) {
		for _, piece := range r.dirty {
			if e.watch(r.buffer.downloadingTo(piece)) {
				return
			}
		}
		for _, piece := range r.dirty {
			r.download(piece, e)
		}
	}
	finish := func(err error) {
		if needed && err != nil && len(r.dirty) > 0 {
			s.fault = err
			defer s.memory.Roomier()
		}
		r.unpin()
		s.domain.evictions.Done()
	}
	writeBack.done = func(err error) {
		s.domain.mu.Lock()
		defer s.domain.mu.Unlock()
		finish(err)
	}
	if writeBack.round(writeBack); writeBack.pending == 0 {
		finish(writeBack.err)
	}
}
