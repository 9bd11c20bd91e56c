package coherence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/pool"
	"github.com/starling-go/starling/internal/observation/tally"
)

// Memory is the memory of one device. Only Alloc may block, and only it is called without Domain.mu.
type Memory interface {
	Index() int
	Name() string
	// Alloc is called only by the goroutine that calls Store.Reserve.
	Alloc(bytes int, tenant uint64) (pool.Block, error)
	Free(pool.Block)
	// Copy copies between the device and the host, and then calls done on another goroutine.
	Copy(dst, src device.Place, done func(error))
	// Reaches reports whether Pull can copy from a memory node.
	Reaches(index int) bool
	// Pull is Copy from a block in that memory.
	Pull(dst, src device.Place, index int, done func(error))
	// RoomFreed says that the reservation which had to wait should be tried again.
	RoomFreed()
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
	// groupSizes are the sizes of work-groups that new blocks get room for. Only the launcher uses them.
	groupSizes []int

	// Under Domain.mu.
	used, leaving int // bytes
	idle          queue
	waited        bool
	lacking       box.Region // storage for planGathers
	// fault is why an eviction failed, for the reservation that waits.
	fault     error
	collector collector
}

// NewStore returns an empty store. A task that is larger than the limit gets the whole device.
func NewStore(domain *Domain, memory Memory, limit int) *Store {
	return &Store{domain: domain, memory: memory, limit: limit}
}

func (s *Store) changed() {
	if s.waited {
		s.waited = false
		s.memory.RoomFreed()
	}
}

// Reserve gives a claim a block for each use, or reports false if it must be
// called again after Memory.RoomFreed. Whatever it returns, the claim must be released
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
	fresh, departing := c.pinExisting()
	if fresh == 0 {
		return 0, true, nil
	}
	if c.bytes+fresh > c.limit && !c.tight {
		c.tight = true
		fresh, departing = c.pinExisting()
	}
	err, s.fault = s.fault, nil
	if err != nil {
		return 0, false, fmt.Errorf("%w: making room: %w", device.ErrOutOfMemory, err)
	}
	if departing {
		departing = s.evictOutgrown(c, book)
	}
	limit := max(c.limit, c.bytes+fresh)
	lacksRoom := func() bool { return s.idle.oldest != nil && s.fault == nil && s.used-s.leaving+fresh > limit }
	if lacksRoom() && !s.collectsFirst(c, fresh) {
		for lacksRoom() {
			s.evictOldest(book)
		}
	}
	if departing || s.used+fresh > limit {
		s.waited = true
		return 0, false, nil
	}
	for i, use := range uses {
		if c.lacks(i) {
			c.hold(i, s.newReplica(use, c.blockSize(use.Buffer)))
		}
	}
	c.bytes += fresh
	s.grow(fresh)
	s.collectIfGrown(fresh)
	return fresh, true, nil
}

// lacks reports whether a use needs a block, and has none yet.
func (c *Claim) lacks(use int) bool {
	return c.held[use] == nil && c.uses[use].Mode != 0 && c.uses[use].Buffer.Bytes != 0
}

// pinExisting holds the replicas that will do. It returns the bytes of the new ones that the claim
// needs, and whether one of those must wait for an old one to go.
func (c *Claim) pinExisting() (fresh int, departing bool) {
	for i, use := range c.uses {
		if !c.lacks(i) {
			continue
		}
		r := use.Buffer.replicaIn(c.store)
		if r == nil || r.leaving || c.outgrows(r) {
			fresh, departing = fresh+c.blockSize(use.Buffer), departing || r != nil
			continue
		}
		r.pin()
		r.block.enter(c.Tenant, use.Buffer.Bytes)
		c.hold(i, r)
		c.bytes += r.size
	}
	return fresh, departing
}

// evictOutgrown evicts the replicas that are too small for a claim, each once nothing uses it.
// It reports whether any old replica is still in the way of a new one.
func (s *Store) evictOutgrown(c *Claim, book *tally.Book) (departing bool) {
	for i, use := range c.uses {
		if !c.lacks(i) {
			continue
		}
		if r := use.Buffer.replicaIn(s); r != nil && r.pins == 0 {
			s.evict(r, book, true)
		}
		departing = departing || use.Buffer.replicaIn(s) != nil
	}
	return departing
}

func (s *Store) evictOldest(book *tally.Book) {
	if r := s.idle.oldest; r.dropped() {
		r.discard()
		s.collector.patience = 0 // handles are being dropped, so a collection is worth trying again
	} else {
		s.evict(r, book, true)
	}
}

// newReplica returns a replica that is pinned, and has no block yet.
func (s *Store) newReplica(use Use, size int) *replica {
	b := use.Buffer
	r := &replica{buffer: b, store: s, size: size, owner: ownerOf(use), pins: 1}
	if r.owned() {
		s.collector.owned += size
	}
	b.replicas = append(b.replicas, r)
	b.whole.offloaded.Store(true)
	return r
}

func (s *Store) allocate(c *Claim) error {
	for _, r := range c.held {
		if r == nil || r.block.Mem != 0 {
			continue
		}
		block, err := s.memory.Alloc(r.size, c.Tenant)
		if err != nil {
			return err
		}
		r.block = tenancy{Block: block, stained: block.Safe > 0}
	}
	return nil
}

// retreat lowers a claim's limit by what it asked for, gives up its spare room, and reports whether that leaves anything to try.
func (s *Store) retreat(c *Claim, fresh int) bool {
	s.domain.mu.Lock()
	defer s.domain.mu.Unlock()
	retry := s.used > c.bytes
	c.limit, c.tight = s.used-fresh, true
	for i, r := range c.held {
		if r != nil && r.block.Mem == 0 {
			retry = retry || r.size > c.Padding.room(r.buffer)
			c.held[i] = nil
			c.bytes -= r.size
			r.discard()
			r.unpin()
		}
	}
	return retry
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
	book.Evicted(s.memory.Name())
	if s.domain.Watcher != nil {
		s.domain.Watcher.Evicted(s.memory.Name(), r.buffer)
	}
	s.domain.background.Add(1)
	r.pin()
	r.leave()
	writeBack := &fetch{domain: s.domain, book: book}
	writeBack.round = func(f *fetch) {
		for _, piece := range r.dirty {
			if f.watch(r.buffer.downloadingTo(piece)) {
				return
			}
		}
		for _, piece := range r.dirty {
			r.download(piece, f)
		}
	}
	finish := func(err error) {
		if needed && err != nil && len(r.dirty) > 0 {
			s.fault = err
			defer s.memory.RoomFreed()
		}
		r.unpin()
		s.domain.background.Done()
	}
	writeBack.done = func(err error) {
		s.domain.mu.Lock()
		defer s.domain.mu.Unlock()
		finish(err)
	}
	writeBack.round(writeBack)
	if writeBack.pending == 0 {
		finish(writeBack.err)
	}
}
