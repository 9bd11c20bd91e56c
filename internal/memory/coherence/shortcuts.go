package coherence

import "sync/atomic"

// shortcuts remember answers about a buffer, so that a task in a steady state asks no replica and takes no lock.
// They change under Domain.mu, and a clear bit proves nothing.
//
// The data does not know its views, so it cannot clear their bits. Instead, whatever could make a bit untrue
// starts a new epoch of the data, and a view's bits count only in the epoch in which they were set.
// The bits of the whole are simply cleared.
type shortcuts struct {
	// current has a bit for memories that are known to have every point in one block. sole has one if that
	// is the only copy of any point, and is the host's or a home.
	current, sole atomic.Uint64
	epoch         atomic.Uint64
}

// knows reports whether a memory's bit is set in one of the buffer's shortcuts.
func (b *Buffer) knows(bits *atomic.Uint64, index int) bool {
	return (!b.partial || b.epoch.Load() == b.whole.epoch.Load()) && bits.Load()&(1<<index) != 0
}

// learn sets a memory's bit in one of the buffer's shortcuts.
func (b *Buffer) learn(bits *atomic.Uint64, index int) {
	if now := b.whole.epoch.Load(); b.partial && b.epoch.Load() != now {
		b.current.Store(0)
		b.sole.Store(0)
		b.epoch.Store(now)
	}
	bits.Or(1 << index)
}

// forgetShortcuts goes before some points lose a copy, or gain one.
func (w *whole) forgetShortcuts() {
	w.epoch.Add(1)
	w.root.current.Store(0)
	w.root.sole.Store(0)
}

// CurrentIn reports whether a memory holds the current contents, in one block.
func (b *Buffer) CurrentIn(index int) bool {
	if b.knows(&b.current, index) {
		return true
	}
	if !b.whole.offloaded.Load() {
		return index == Host
	}
	b.whole.domain.mu.Lock()
	defer b.whole.domain.mu.Unlock()
	return b.currentIn(index)
}

// currentIn is CurrentIn under Domain.mu.
func (b *Buffer) currentIn(index int) (current bool) {
	switch w := b.whole; {
	case b.knows(&b.current, index):
		return true
	case index == Host:
		current = w.find(b.Box, func(r *replica) bool { return r.dirty.overlaps(b.Box) || r.downloading.overlaps(b.Box) }) == nil
	default:
		current = w.find(b.Box, func(r *replica) bool { return r.store.memory.Index() == index && r.valid.covers(b.Box) }) != nil
	}
	if current {
		b.learn(&b.current, index)
	}
	return current
}
