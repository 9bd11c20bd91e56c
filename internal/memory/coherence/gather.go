package coherence

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// gather is a copy between two replicas on one device, for one of a task's uses.
type gather struct {
	use      int
	to, from *replica
	part     box.Box
}

// Gatherable reports whether the device has all that the task reads, if only in other replicas. If so, it needs no Fetch.
func (c *Claim) Gatherable() bool {
	if c.complete {
		return true
	}
	c.store.domain.mu.Lock()
	defer c.store.domain.mu.Unlock()
	for i := range c.held {
		if c.reads(i) && (c.held[i].replica.uploading.overlaps(c.uses[i].Buffer.Box) || len(c.planGathers(i)) > 0) {
			c.gathers = c.gathers[:0]
			return false
		}
	}
	for _, g := range c.gathers {
		g.from.pin()
	}
	return true
}

// planGathers returns the points of a use that the device does not have.
func (c *Claim) planGathers(use int) box.Region {
	b, to := c.uses[use].Buffer, c.held[use].replica
	lacking := to.valid.lacks(b.Box)
	b.whole.find(b.Box, func(from *replica) bool {
		if from == to || from.store != to.store {
			return len(lacking) == 0
		}
		first := len(c.gathers)
		for _, missing := range lacking {
			for _, part := range from.valid.within(missing) {
				c.gathers = append(c.gathers, gather{use, to, from, part})
			}
		}
		for _, g := range c.gathers[first:] {
			lacking.Remove(g.part)
		}
		return len(lacking) == 0
	})
	return lacking
}

// Streams has a bit for each stream on which other tasks are still gathering what
// this one uses. The graph has no edge between two readers, so the caller must order them.
func (c *Claim) Streams() (streams uint32) {
	for i := range c.held {
		h := &c.held[i]
		streams |= h.replica.busyStreams()
		if h.packed != nil && h.packed.role != temporary {
			streams |= h.packed.busyStreams()
		}
	}
	for _, g := range c.gathers {
		streams |= g.from.busyStreams()
	}
	return streams
}

// Gather enqueues the copies within the device that must go just before the
// task, and reports whether there were any.
func (c *Claim) Gather(stream device.Stream) (some bool, err error) {
	if len(c.gathers) == 0 && !c.packs {
		return false, nil
	}
	c.listCopies()
	for _, x := range c.copies {
		if err := stream.Copy(x.to, x.from); err != nil {
			return true, err
		}
	}
	return len(c.copies) > 0, nil
}

// localCopy is a copy within the device that is enqueued for a use.
type localCopy struct {
	use      int
	to, from device.Place
}

// listCopies leaves out what another reader has gathered since the claim was planned.
func (c *Claim) listCopies() {
	c.store.domain.mu.Lock()
	defer c.store.domain.mu.Unlock()
	for _, g := range c.gathers {
		for _, part := range g.to.valid.lacks(g.part) {
			c.copies = append(c.copies, localCopy{g.use, g.to.place(part), g.from.place(part)})
		}
	}
	for i := range c.held {
		h, view := &c.held[i], c.uses[i].Buffer.Box
		switch {
		case h.packed == nil || !c.reads(i):
		case h.packed.valid.covers(view):
			h.packed.reused = true
		default:
			h.gathered = true
			c.copies = append(c.copies, localCopy{i, c.Place(i), h.replica.place(view)})
		}
	}
}

// Scatters reports whether the task writes a view that it gets packed.
func (c *Claim) Scatters() bool {
	for i := range c.held { // a hold must not be copied, because the reaper may be changing its links
		if h := &c.held[i]; h.packed != nil && h.writes {
			return true
		}
	}
	return false
}

// Scatter enqueues the copies that take such views back to their homes, behind the task.
func (c *Claim) Scatter(stream device.Stream) error {
	for i := range c.held {
		h := &c.held[i]
		if h.packed == nil || !h.writes {
			continue
		}
		x := localCopy{i, h.replica.place(h.view.Box), c.Place(i)}
		if err := stream.Copy(x.to, x.from); err != nil {
			return err
		}
		c.copies = append(c.copies, x)
	}
	return nil
}

// recordGathers is the part of Enqueued for the copies before the task.
func (c *Claim) recordGathers(stream int) {
	for _, g := range c.gathers {
		c.prepares(g.to, stream)
		g.to.validate(g.part)
	}
	for i := range c.held {
		switch h := &c.held[i]; {
		case h.packed == nil:
		case h.packed.role == temporary:
			c.prepares(h.packed, stream)
			h.packed.streams = 1 << stream // which has followed the others
		case h.gathered:
			c.prepares(h.packed, stream)
			h.packed.validate(h.view.Box)
		}
	}
}

// prepares records that the task's commands change a block although it may only read the data.
func (c *Claim) prepares(r *replica, stream int) {
	if r.gatherers.Add(1) == 1 {
		r.streams = 0
	}
	r.streams |= 1 << stream
	c.prepared = append(c.prepared, r)
}

// busyStreams has a bit for each stream on which unfinished tasks prepare the block. r may be nil.
func (r *replica) busyStreams() uint32 {
	if r == nil || r.gatherers.Load() == 0 {
		return 0
	}
	return r.streams
}

// countCopies reports the task's copies within the device.
func (c *Claim) countCopies() {
	for _, x := range c.copies {
		name := c.store.memory.Name()
		c.store.domain.copied(c.book, Copy{Buffer: c.uses[x.use].Buffer, From: name, To: name, Bytes: x.from.Len()})
	}
}
