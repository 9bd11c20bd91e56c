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

// WantedFrom reports whether WantOnHost was last called for the task with a serial.
func (b *Buffer) WantedFrom(serial uint64) bool { return b.wantedFrom.Load() == serial }

// Output returns where the task leaves a use that it writes, which is not empty.
func (c *Claim) Output(use int) device.Place {
	return c.held[use].replica.place(c.uses[use].Buffer.Box)
}

// Deliver gives the host a packed copy of Output, once the task has run and before the claim is released.
func (c *Claim) Deliver(use int, packed []byte, book *tally.Book, asked time.Duration) {
	h := &c.held[use]
	b, r := h.view, h.replica
	domain := c.store.domain
	domain.mu.Lock()
	defer domain.mu.Unlock()
	overwritten := h.previous != nil || !r.dirty.covers(b.Box)
	if overwritten || b.downloadingTo(b.Box) != nil || b.whole.root.reserveHost() != nil {
		return
	}
	if !b.whole.gate.Enter() {
		return
	}
	defer b.whole.gate.Leave()
	to := r.hostPlace(b.Box)
	box.Unpack(to.Host, to.Layout, packed)
	b.whole.forgetShortcuts()
	r.dirty.remove(b.Box)
	b.learn(&b.current, Host)
	b.learn(&b.current, c.store.memory.Index())
	domain.copied(book, Copy{b, b.Box, c.store.memory.Name(), hostName, len(packed), asked})
}
