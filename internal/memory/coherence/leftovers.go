package coherence

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/pool"
)

// tenancy is a replica's block, and whose leftovers it may hold. A tenant is a group, by its ID.
//
// Before a task's commands, all that they can reach of each block is made safe: it holds only
// zeros, the data's own contents, and what the task's group has left there. Bytes that an upload,
// a gather or a fill overwrites need nothing more, and the rest are cleared. Nothing counts as safe
// until the task is enqueued, so one that fails before that leaves the next to clear again.
//
// In a home that goes view by view, until they cover it.
//
// The launcher changes a tenancy while it has the replica pinned. It is read again when the block is freed.
type tenancy struct {
	pool.Block
	// shared says that more than one group has used the block, so that none gets it back uncleared.
	shared bool
	// covered says that no leftovers remain among the data's own bytes, except as its contents.
	covered bool
	// stained says that the safe bytes past the data's end may be other than zeros.
	stained bool
}

// enter makes a group the tenant of a block that holds some bytes of data.
func (t *tenancy) enter(tenant uint64, bytes int) {
	if t.Tenant == tenant {
		return
	}
	t.Tenant, t.shared = tenant, true
	switch {
	case !t.covered:
		t.Safe = 0
	case t.stained:
		t.Safe = bytes
	}
	t.stained = false
}

// vacate returns the block as the pool must remember it.
func (t *tenancy) vacate() pool.Block {
	if t.shared {
		return pool.Block{Mem: t.Mem, Size: t.Size}
	}
	return t.Block
}

// Clear enqueues the zeroing of whatever the task could see of another group's. overwrites says that
// the task is known to write the whole of its outputs. Clear reports whether any block was unsafe.
func (c *Claim) Clear(stream device.Stream, overwrites bool) (exposed bool, err error) {
	for i := range c.held {
		h := &c.held[i]
		if h.replica == nil {
			continue
		}
		r, b := h.working(), h.view
		mode := c.uses[i].Mode
		r.block.enter(c.Tenant, r.buffer.Bytes)
		if !h.alone() {
			parts := h.exposedParts(mode)
			exposed = exposed || len(parts) > 0
			for i := 0; i < len(parts) && !overwrites; i++ {
				if err := device.Zero(stream, r.place(parts[i])); err != nil {
					return true, err
				}
			}
			continue
		}
		from, to := r.block.Safe, c.Padding.room(b)
		if from >= to {
			continue
		}
		// A reduction's copy is read, or else filled with the identity.
		if from < b.Bytes && (overwrites || mode&(access.Read|access.Reduces) != 0 || r.keepsContents()) {
			exposed = exposed || !mode.Reads()
			from = b.Bytes
		}
		if from == to {
			continue
		}
		exposed = true
		if !mode.Writes() && mode != access.Private && r.role != temporary {
			c.clearedPads = append(c.clearedPads, r)
		}
		if mode == access.Write && r.role != temporary {
			c.ownClears++
		}
		if err := stream.Clear(r.block.Mem, from, to-from); err != nil {
			return true, err
		}
	}
	return exposed, nil
}

// OwnClears counts the commands of Clear that only the task's successors rely on, because each is for a block that is all one of its Outs.
func (c *Claim) OwnClears() int { return c.ownClears }

// exposedParts returns the points of a view in a home at which the task could see leftovers.
func (h *hold) exposedParts(mode access.Mode) (parts box.Region) {
	r := h.replica
	if mode.Reads() || r.block.covered {
		return nil
	}
	if layout := h.view.inHome(); layout.Offset+layout.Span() <= r.block.Safe || r.safe.covers(h.view.Box) {
		return nil
	}
	r.store.domain.mu.Lock()
	defer r.store.domain.mu.Unlock()
	for _, part := range r.safe.lacks(h.view.Box) {
		parts = append(parts, r.valid.lacks(part)...)
	}
	return parts
}

// keepsContents reports whether every point is valid, as after an upload for a task that never ran.
// If not, the block is about to be cleared, so it gives up the points that are also elsewhere.
func (r *replica) keepsContents() bool {
	if r.role == temporary {
		return false
	}
	r.store.domain.mu.Lock()
	defer r.store.domain.mu.Unlock()
	all := r.buffer.Box
	if r.valid.empty() || r.valid.covers(all) {
		return !r.valid.empty()
	}
	r.buffer.whole.forgetShortcuts()
	r.valid.clear()
	for _, piece := range r.dirty.within(all) {
		r.valid.add(piece)
	}
	return false
}

// markSafe records what Clear and the task's own commands will have done.
func (c *Claim) markSafe() {
	for i := range c.held {
		h := &c.held[i]
		if h.replica == nil {
			continue
		}
		if h.packed != nil || !h.alone() {
			h.replica.markSafe(h.view.Box)
		}
		if !h.alone() {
			continue
		}
		r, room := h.working(), c.Padding.room(h.view)
		t := &r.block
		t.Safe, t.covered = max(t.Safe, room), r.role != temporary
		if room > h.view.Bytes && c.uses[i].Mode != access.Read {
			t.stained = true
		}
	}
}

// markSafe records that some points of a home hold no leftovers.
func (r *replica) markSafe(part box.Box) {
	t := &r.block
	if t.covered {
		return
	}
	r.safe.add(part)
	if r.safe.is(r.buffer.Box) {
		t.Safe, t.covered = max(t.Safe, r.buffer.Bytes), true
	}
}
