package coherence

import (
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/observation/tally"
)

// Claim is a task's hold on a device's memory. Its steps are Store.Reserve, Fetch
// unless the inputs are Resident or Gatherable, Clear, Gather, Enqueued and Release. The zero value
// holds nothing, and a released one can be used again. It must not be copied.
type Claim struct {
	// The launcher sets these before Reserve. Tenant is the ID of the task's group.
	Tenant  uint64
	Padding Padding
	// LikelyGroupSize, if not 0, asks for spare room in new blocks, for a launch whose Padding is not known yet.
	LikelyGroupSize int

	store *Store
	uses  []Use
	// held has the replica of each use, or nil for one that is empty or named again.
	held      []*replica
	firstHeld [3]*replica
	// bytes is the sum of their sizes, and limit the most that the store may hold beside and including them.
	bytes, limit int
	// tight says that new blocks get no spare room, and collected that the claim has started a collection.
	tight, collected bool
	// clearedPads are replicas that the task only reads, and whose padding it has cleared.
	clearedPads []*replica
	// gathers are copies from other views on the device, whose replicas are pinned too.
	gathers  []gather
	gathered bool
}

type gather struct {
	to, from *replica
	part     box.Box
}

func (c *Claim) open(s *Store, uses []Use) {
	if c.held == nil {
		c.held = c.firstHeld[:0]
	}
	c.store = s
	c.uses = uses
	c.held = append(c.held, make([]*replica, len(uses))...)
	c.limit = s.limit
}

// hold gives a use a replica that has been pinned for it.
func (c *Claim) hold(use int, r *replica) {
	c.held[use] = r
	if c.uses[use].Mode.Writes() {
		r.writers++
	}
}

// Mem returns the block of one of the task's uses.
func (c *Claim) Mem(use int) device.Mem {
	if c.uses[use].Mode == 0 {
		use = slices.IndexFunc(c.uses, func(first Use) bool { return first.Buffer == c.uses[use].Buffer })
	}
	if c.held[use] == nil {
		return 0
	}
	return c.held[use].block.Mem
}

// Fetch sends for what the task reads and the device lacks. It calls done like the function Fetch.
func (c *Claim) Fetch(book *tally.Book, done func(error)) {
	f := &fetch{domain: c.store.domain, book: book, done: done}
	f.round = func(f *fetch) {
		c.gathers = c.gathers[:0]
		for i, r := range c.held {
			if r != nil && c.uses[i].Mode.Reads() {
				c.fill(r, f)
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

// Gatherable reports whether the device has all that the task reads, if only in other views. If so, it needs no Fetch.
func (c *Claim) Gatherable() bool {
	c.store.domain.mu.Lock()
	defer c.store.domain.mu.Unlock()
	for i, r := range c.held {
		if r != nil && c.uses[i].Mode.Reads() && (len(r.uploading) > 0 || len(c.planGathers(r)) > 0) {
			c.gathers = c.gathers[:0]
			return false
		}
	}
	for _, g := range c.gathers {
		g.from.pin()
	}
	return true
}

// planGathers returns the points that the device does not have, until the next call.
func (c *Claim) planGathers(to *replica) box.Region {
	b, lacking := to.buffer, c.store.lacking[:0]
	lacking.Add(b.Box)
	for _, has := range to.valid {
		lacking.Remove(has)
	}
	for _, other := range b.overlapping[1:] {
		from := other.replicaIn(c.store)
		if from == nil {
			continue
		}
		for _, has := range from.valid {
			for _, missing := range lacking {
				if part := missing.Intersect(has); !part.Empty() {
					c.gathers = append(c.gathers, gather{to, from, part})
				}
			}
			lacking.Remove(has)
		}
	}
	c.store.lacking = lacking
	return lacking
}

func (c *Claim) fill(to *replica, f *fetch) {
	if len(to.uploading) > 0 {
		f.watch(to)
		return
	}
	b := to.buffer
	for _, part := range c.planGathers(to) {
		for _, rest := range to.pullDirty(part, f) {
			if f.bringToHost(b, rest) {
				to.upload(rest, f)
			}
		}
	}
}

// Streams has a bit for each stream on which other tasks are still gathering what
// this one uses. The graph has no edge between two readers, so the caller must order them.
func (c *Claim) Streams() (streams uint32) {
	include := func(r *replica) {
		if r != nil && r.gatherers.Load() > 0 {
			streams |= r.streams
		}
	}
	for _, r := range c.held {
		include(r)
	}
	for _, g := range c.gathers {
		include(g.from)
	}
	return streams
}

// Gather enqueues the copies within the device that must go just before the
// task, and reports whether there were any.
func (c *Claim) Gather(stream device.Stream) (some bool, err error) {
	if len(c.gathers) == 0 {
		return false, nil
	}
	var storage [9][2]device.Place // a halo's
	copies := storage[:0]
	c.store.domain.mu.Lock()
	for _, g := range c.gathers {
		if !g.to.valid.Overlaps(g.part) {
			copies = append(copies, [2]device.Place{g.to.place(g.part), g.from.place(g.part)})
			continue
		}
		for _, part := range g.to.valid.Lacks(g.part) { // another reader may have come first
			copies = append(copies, [2]device.Place{g.to.place(part), g.from.place(part)})
		}
	}
	c.store.domain.mu.Unlock()
	for _, places := range copies {
		if err := stream.Copy(places[0], places[1]); err != nil {
			return true, err
		}
	}
	return len(copies) > 0, nil
}

// Enqueued records what the device will hold once the task has run on a stream.
func (c *Claim) Enqueued(stream int) {
	here := uint64(1) << c.store.memory.Index()
	c.markSafe()
	c.gathered = true
	for _, r := range c.clearedPads {
		r.gatheredOn(stream)
	}
	if len(c.gathers) == 0 && !slices.ContainsFunc(c.uses, func(use Use) bool { return use.Mode.Writes() && use.Buffer.sole.Load()&here == 0 }) {
		return
	}
	c.store.domain.mu.Lock()
	defer c.store.domain.mu.Unlock()
	for i, g := range c.gathers {
		g.to.gatheredOn(stream)
		if i == 0 || g.to != c.gathers[i-1].to {
			g.to.buffer.share()
			g.to.validate(g.to.buffer.Box)
		}
	}
	for i, r := range c.held {
		if r != nil && c.uses[i].Mode.Writes() {
			r.buffer.written(r)
		}
	}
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
	for _, g := range c.gathers {
		g.from.unpin()
		if c.gathered {
			g.to.gatherers.Add(-1)
		}
	}
	for _, r := range c.clearedPads {
		if c.gathered {
			r.gatherers.Add(-1)
		}
	}
	for i, r := range c.held {
		if r == nil {
			continue
		}
		if c.uses[i].Mode.Writes() {
			r.writers--
		}
		if len(r.valid) == 0 && r.pins == 1 { // scratch, or the task never ran
			r.leave()
		}
		r.unpin()
	}
	clear(c.held)
	clear(c.gathers[:cap(c.gathers)])
	*c = Claim{held: c.held[:0], gathers: c.gathers[:0]}
}
