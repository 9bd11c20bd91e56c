package coherence

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/device"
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
	// maxBlock is the device's largest block, and alignment that of a packed view, in bytes.
	maxBlock, alignment int
	// groupSizes are the sizes of work-groups that new blocks get room for. Only the launcher uses them.
	groupSizes []int

	// Under Domain.mu.
	used, leaving int // bytes
	idle          queue
	waited        bool
	// fault is why an eviction failed, for the reservation that waits.
	fault     error
	collector collector
}

// NewStore returns an empty store. A task that is larger than the limit gets the whole device.
func NewStore(domain *Domain, memory Memory, limit int, info device.Info) *Store {
	return &Store{domain: domain, memory: memory, limit: limit, maxBlock: int(info.MaxAlloc), alignment: max(device.VectorBytes, info.PartAlignment)}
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
		if err = c.allocate(); err == nil {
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
		c.open(s, uses, book)
	}
	s.waited = c.awaitsParcel()
	if s.waited {
		return 0, false, nil
	}
	inTheWay := c.plan()
	if c.evictSlivers(book) {
		s.waited = true
		return 0, false, nil
	}
	if c.freshBytes == 0 {
		c.settle()
		return 0, true, nil
	}
	if c.bytes+c.freshBytes > c.limit && !c.tight {
		c.tight = true
		inTheWay = c.plan()
	}
	err, s.fault = s.fault, nil
	if err != nil {
		return 0, false, fmt.Errorf("%w: making room: %w", device.ErrOutOfMemory, err)
	}
	for inTheWay != nil && inTheWay.pins == 0 && s.fault == nil { // it is too small for the claim
		s.evict(inTheWay, book, true)
		inTheWay = c.plan()
	}
	if inTheWay != nil { // the plan may be another once it has gone
		s.waited = true
		return 0, false, nil
	}
	fresh = c.freshBytes
	limit := max(c.limit, c.bytes+fresh)
	lacksRoom := func() bool { return s.idle.oldest != nil && s.fault == nil && s.used-s.leaving+fresh > limit }
	if fresh > 0 && lacksRoom() && !s.collectsFirst(c, fresh) {
		for lacksRoom() {
			s.evictOldest(book)
		}
	}
	if fresh > 0 && s.used+fresh > limit {
		s.waited = true
		return 0, false, nil
	}
	for _, r := range c.fresh {
		s.enter(r)
	}
	c.bytes += fresh
	c.settle()
	s.collectIfGrown(fresh)
	return fresh, true, nil
}

// enter accounts for a new replica, which has no block yet.
func (s *Store) enter(r *replica) {
	r.admitted = true
	r.residence.enter(r)
	if r.owned() {
		s.collector.owned += r.size
	}
	s.grow(r.size)
}

func (s *Store) evictOldest(book *tally.Book) {
	switch r := s.idle.oldest; {
	case r.dropped():
		r.discard()
		s.collector.patience = 0 // handles are being dropped, so a collection is worth trying again
	case r.role == temporary:
		r.leave()
	default:
		r.residence.crowded = r.residence.crowded || r.role == home
		s.evict(r, book, true)
	}
}

func (c *Claim) allocate() error {
	for _, r := range c.fresh {
		if err := r.allocate(c.Tenant); err != nil {
			return err
		}
	}
	return nil
}

// retreat lowers a claim's limit by what it asked for, leaves it no more than its views, and reports whether that leaves anything to try.
func (s *Store) retreat(c *Claim, fresh int) bool {
	s.domain.mu.Lock()
	defer s.domain.mu.Unlock()
	retry := s.used > c.bytes
	for _, h := range c.held {
		switch r := h.replica; {
		case r == nil:
		case h.packed != nil || !h.alone():
			retry = true
			r.residence.refused = r.residence.refused || r.block.Mem == 0
		case r.block.Mem == 0:
			retry = retry || r.size > c.Padding.room(h.view)
		}
	}
	c.limit, c.tight = s.used-fresh, true
	c.dropHolds()
	return retry
}

// Evict takes off every device the replicas that have no points but the buffer's. No task may be using those points.
func (b *Buffer) Evict(book *tally.Book) {
	if !b.whole.offloaded.Load() {
		return
	}
	b.whole.domain.mu.Lock()
	defer b.whole.domain.mu.Unlock()
	for _, r := range b.whole.overlapping(nil, b.Box) {
		inside := r.buffer.Box.Intersect(b.Box) == r.buffer.Box || r.pins == 0 && r.valid.inside(b.Box)
		if inside && !r.leaving {
			r.store.evict(r, book, false)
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
		dirty := r.dirty.within(r.buffer.Box)
		for _, piece := range dirty {
			if f.watch(r.buffer.downloadingTo(piece)) {
				return
			}
		}
		for _, piece := range dirty {
			r.download(r.buffer, piece, f)
		}
	}
	finish := func(err error) {
		if needed && err != nil && !r.dirty.empty() {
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
