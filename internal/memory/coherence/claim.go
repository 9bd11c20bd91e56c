package coherence

import (
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/observation/tally"
)

// Claim is a task's hold on a device's memory. Its steps are Store.Reserve, Fetch unless the inputs are
// Gatherable, ChooseTemporaries, Clear, Gather, Scatter, Enqueued and Release. The zero value
// holds nothing, and a released one can be used again. It must not be copied.
type Claim struct {
	// The launcher sets these before Reserve. Tenant is the ID of the task's group.
	Tenant  uint64
	Padding Padding
	// LikelyGroupSize, if not 0, asks for spare room in new blocks, for a launch whose Padding is not known yet.
	LikelyGroupSize int
	// Form is how the task takes its views, except that with PackedInputs those that it only reads are Packed.
	Form         Form
	PackedInputs bool
	// Alignment, if not 0, is all that the task needs of a Packed view, in place of the device's usual.
	Alignment int

	// tight says that the claim gets no more than its views, and collected that it has started a collection.
	tight, collected bool
	// complete says that its replicas had all that it reads when they were reserved, and packs that some view must be packed.
	complete, packs bool
	// evictingSlivers says that evictSlivers has found too many.
	evictingSlivers bool

	store *Store
	book  *tally.Book
	uses  []Use
	// held has an element for each use, which is zero for one that is empty, named again or a parcel.
	held []hold
	// bytes is the size of their replicas, and limit the most that the store may hold beside and including them.
	bytes, limit int
	// fresh are the replicas that the store has yet to admit, and that bytes leaves out.
	fresh      []*replica
	freshBytes int
	// clearedPads are replicas that the task only reads, and whose padding it has cleared.
	clearedPads []*replica
	ownClears   int
	// gathers come from other replicas on the device, which are pinned too. copies are all that have been enqueued within the device.
	gathers []gather
	copies  []localCopy
	// prepared are the replicas that count the task among their gatherers.
	prepared []*replica
	parcels  parcels
}

// hold is the blocks of one use, which are pinned.
type hold struct {
	view *Buffer
	// replica has the view's contents. The task works there, unless it has a packed block.
	replica, packed *replica
	// gathered says that packed is filled from replica.
	gathered bool
	// writes says that the hold is in its replica's list of writers.
	writes         bool
	previous, next *hold
}

// working returns the block that the task works in, or nil.
func (h *hold) working() *replica {
	if h.packed != nil {
		return h.packed
	}
	return h.replica
}

// alone reports whether the view has its working block to itself.
func (h *hold) alone() bool { return h.packed != nil || h.replica.role != home || !h.view.partial }

func (c *Claim) open(s *Store, uses []Use, book *tally.Book) {
	c.store = s
	c.book = book
	c.uses = uses
	c.held = slices.Grow(c.held, len(uses))[:len(uses)]
	c.limit = s.limit
}

// settle ends a reservation whose replicas the store has all admitted.
func (c *Claim) settle() {
	c.complete, c.packs = true, false
	for i := range c.held {
		h, use := &c.held[i], &c.uses[i]
		if h.replica == nil {
			continue
		}
		h.view = use.Buffer
		c.packs = c.packs || h.packed != nil
		c.complete = c.complete && (!use.Mode.Reads() || h.replica.valid.covers(h.view.Box))
		if use.Mode.Writes() {
			h.replica.addWriter(h)
		}
	}
}

func (c *Claim) reads(use int) bool { return c.held[use].replica != nil && c.uses[use].Mode.Reads() }

// AtHome reports whether the task works on all its views where they lie in their homes.
func (c *Claim) AtHome() bool {
	for i := range c.held {
		if r := c.held[i].replica; r != nil && r.role != home {
			return false
		}
	}
	return !c.packs
}

// OpenDry lets First answer for uses that no store will hold.
func (c *Claim) OpenDry(uses []Use) { c.uses = uses }

// First returns the first of the task's uses that names the same view as another.
func (c *Claim) First(use int) int {
	if c.uses[use].Mode != 0 {
		return use
	}
	return slices.IndexFunc(c.uses, func(first Use) bool { return first.Buffer == c.uses[use].Buffer })
}

// Layout returns where the task finds one of its uses in a block, in elements.
func (c *Claim) Layout(use int) box.Layout {
	b, h := c.uses[use].Buffer, &c.held[c.First(use)]
	if h.replica == nil || h.alone() {
		return box.Packed(b.Box.Size())
	}
	return box.Packed(h.replica.buffer.Box.Size()).Part([3]int{}, b.Box)
}

// Block returns that block, or 0 if the use is empty, and the bytes in it before the first element. ChooseTemporaries may change it.
func (c *Claim) Block(use int) (mem device.Mem, offset int) {
	switch h := &c.held[c.First(use)]; {
	case h.replica == nil:
		return c.parcels.block(c.First(use))
	case h.alone():
		return h.working().block.Mem, 0
	default:
		return h.replica.block.Mem, h.view.inHome().Offset
	}
}

// Address returns a number for where a use's contents lie on the device, whether or not the task gets them packed elsewhere.
func (c *Claim) Address(use int) uint64 {
	h := &c.held[use]
	if h.replica == nil {
		return 0
	}
	first := &h.view.Box.Lo
	return uint64(h.replica.block.Mem) + uint64(first[box.Planes])<<44 + uint64(first[box.Rows])<<24 + uint64(first[box.Columns])
}

// Place is Block and Layout together, in bytes.
func (c *Claim) Place(use int) device.Place {
	mem, _ := c.Block(use)
	return device.Place{Mem: mem, Layout: c.Layout(use).InBytes(int(c.uses[use].Buffer.Elem.Size()))}
}

// Fetch sends for what the task reads and the device lacks. It calls done like the function Fetch.
func (c *Claim) Fetch(book *tally.Book, done func(error)) {
	f := &fetch{domain: c.store.domain, book: book, done: done}
	f.round = func(f *fetch) {
		c.gathers = c.gathers[:0]
		for i := range c.held {
			if c.reads(i) {
				c.fill(i, f)
			}
		}
		if f.pending > 0 || f.err != nil {
			c.gathers = c.gathers[:0]
		}
		for _, g := range c.gathers {
			g.from.pin()
		}
	}
	f.run()
}

func (c *Claim) fill(use int, f *fetch) {
	b, to := c.uses[use].Buffer, c.held[use].replica
	if to.uploading.overlaps(b.Box) {
		f.watch(to)
		return
	}
	for _, part := range c.planGathers(use) {
		for _, rest := range to.pullDirty(b, part, f) {
			if f.bringToHost(b, rest) {
				to.upload(b, rest, f)
			}
		}
	}
}

// Enqueued records what the device will hold once the task has run on a stream.
func (c *Claim) Enqueued(stream int) {
	c.markSafe()
	for _, r := range c.clearedPads {
		c.prepares(r, stream)
	}
	if len(c.gathers) == 0 && !c.packs && c.writesOnlySoleCopies() {
		return
	}
	c.store.domain.mu.Lock()
	defer c.store.domain.mu.Unlock()
	c.recordGathers(stream)
	c.countCopies()
	for i := range c.held {
		if h := &c.held[i]; h.writes {
			h.view.written(h.replica, h.packed)
		}
	}
}

func (c *Claim) writesOnlySoleCopies() bool {
	here := c.store.memory.Index()
	for i := range c.held {
		if h := &c.held[i]; h.writes && (h.replica.role != home || !h.view.knows(&h.view.sole, here)) {
			return false
		}
	}
	return true
}

// Release ends the hold, when nothing on the device uses the blocks for this task any more.
func (c *Claim) Release() {
	if c.store == nil {
		return
	}
	domain := c.store.domain
	domain.mu.Lock()
	defer domain.mu.Unlock()
	c.release()
}

// ReleaseAll is Release for claims on the store, with one turn at the lock.
func (s *Store) ReleaseAll(claims []*Claim) {
	s.domain.mu.Lock()
	defer s.domain.mu.Unlock()
	for _, c := range claims {
		c.release()
	}
}

func (c *Claim) release() {
	for _, r := range c.prepared {
		r.gatherers.Add(-1)
	}
	for _, g := range c.gathers {
		g.from.unpin()
	}
	c.dropHolds()
	c.releaseParcels()
	clear(c.prepared)
	clear(c.gathers[:cap(c.gathers)])
	*c = Claim{held: c.held[:0], fresh: c.fresh, gathers: c.gathers[:0], copies: c.copies[:0], prepared: c.prepared[:0], parcels: parcels{list: c.parcels.list[:0]}}
}

// dropHolds unpins the replicas of every use.
func (c *Claim) dropHolds() {
	for i := range c.held {
		h := &c.held[i]
		if h.replica == nil {
			continue
		}
		if h.writes {
			h.replica.removeWriter(h)
		}
		if h.packed != nil {
			h.packed.drop()
		}
		h.replica.drop()
		*h = hold{}
	}
	clear(c.fresh)
	c.fresh = c.fresh[:0]
	c.bytes, c.freshBytes = 0, 0
}

// drop undoes Claim.take or Claim.propose.
func (r *replica) drop() {
	r.counted = nil
	if !r.admitted {
		return
	}
	if r.pins == 1 && r.valid.empty() && (r.role != temporary || r.block.Mem == 0) { // scratch, or the task never ran
		r.leave()
	}
	r.unpin()
}
