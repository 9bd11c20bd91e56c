package coherence

import (
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/observation/tally"
)

// An output that the host is known to want is downloaded early: right behind its kernel, into staging memory, before
// the task has ended. Nothing records that copy until it has arrived. Then Deliver moves it into the host's
// memory in one step under the lock, unless something has made it useless. So nobody ever waits for it, and
// whoever comes too soon or finds it dropped just fetches the data as usual.

// WantOnHost says that the host will read what the task with a serial writes to the buffer.
func (b *Buffer) WantOnHost(serial uint64) { b.wantedFrom.Store(serial) }

// wantedPart is some points that the host will read, and the serial of a task that may write them all through another view.
type wantedPart struct {
	part   box.Box
	serial uint64
}

// WantPartOnHost is WantOnHost for a buffer that the task may write as part of a larger one.
func (b *Buffer) WantPartOnHost(serial uint64) { b.whole.wanted.Store(&wantedPart{b.Box, serial}) }

// WantedFrom returns the points that the host is waiting for, of those that the task with a serial writes to the buffer. They may be none.
func (b *Buffer) WantedFrom(serial uint64) box.Box {
	if b.wantedFrom.Load() == serial {
		return b.Box
	}
	if w := b.whole.wanted.Load(); w != nil && w.serial == serial && w.part.Within(b.Box) {
		return w.part
	}
	return box.Box{}
}

// Output returns where the task leaves some points of a use that it writes.
func (c *Claim) Output(use int, part box.Box) device.Place { return c.held[use].replica.place(part) }

// isOverwritten reports whether a later task on the device writes some points too.
func (h *hold) isOverwritten(part box.Box) bool {
	for later := h.previous; later != nil; later = later.previous {
		if later.view.Box.Overlaps(part) {
			return true
		}
	}
	return false
}

// Deliver gives the host a packed copy of Output, once the task has run and before the claim is released.
func (c *Claim) Deliver(use int, part box.Box, packed []byte, book *tally.Book, asked time.Duration) {
	h := &c.held[use]
	b, r := h.view, h.replica
	domain := c.store.domain
	domain.mu.Lock()
	defer domain.mu.Unlock()
	overwritten := h.isOverwritten(part) || !r.dirty.covers(part)
	if overwritten || b.downloadingTo(part) != nil || b.whole.root.reserveHost() != nil {
		return
	}
	if !b.whole.gate.Enter() {
		return
	}
	defer b.whole.gate.Leave()
	to := r.hostPlace(part)
	box.Unpack(to.Host, to.Layout, packed)
	b.whole.forgetShortcuts()
	r.dirty.remove(part)
	if part == b.Box {
		b.learn(&b.current, Host)
		b.learn(&b.current, c.store.memory.Index())
	}
	domain.copied(book, Copy{b, part, c.store.memory.Name(), hostName, len(packed), asked})
}
