package coherence

import (
	"container/list"

	"github.com/starling-go/starling/internal/memory/box"
)

// residence is what one device has of some data. Domain.mu guards it.
//
// The home is a replica of the whole, in which views are used in place. Without a home each view
// has a replica of its own, a part. That suits data which does not fit, and a grid of tiles for kernels
// that want them packed. Parts from before the home stay until they are overwritten or evicted.
type residence struct {
	store *Store
	home  *replica
	// parts are found by their boxes. partsByAge lists the same, and partBytes is the sum of their sizes.
	parts      map[box.Box]*replica
	partsByAge list.List
	partBytes  int
	// crowded says that a home was evicted to make room, and refused that the driver had no room for one.
	crowded, refused bool
	packing
}

const (
	// A view is a tiny share of its data if that is tinyShare times as large, and has more than smallData bytes.
	tinyShare = 1 << 14
	smallData = 64 << 20
	// Data that takes up to this share of a device may evict other data to get a home.
	evictingShare = 4
)

func (w *whole) residenceIn(s *Store) *residence {
	for _, res := range w.residences {
		if res.store == s {
			return res
		}
	}
	res := &residence{store: s}
	w.residences = append(w.residences, res)
	return res
}

// wantsHome reports whether a view that has no replica on the device is better off in a new home than as a part.
func (c *Claim) wantsHome(res *residence, b *Buffer) bool {
	root := b.whole.root
	if b.whole.find(b.Box, func(r *replica) bool { return r.residence == res }) != nil {
		return true // as parts, their common points would be there twice
	}
	if root.Bytes > smallData && root.Bytes/tinyShare > b.Bytes {
		return false
	}
	if c.Form == Strided && c.Padding.Items == 0 {
		return true
	}
	if len(res.parts) > 0 {
		return false
	}
	if !b.inHome().Contiguous() { // a panel is cut again as a rule, and a tile is not
		return b.Box.Size()[box.Rows] == root.Box.Size()[box.Rows] && b.Box.Size()[box.Planes] == root.Box.Size()[box.Planes]
	}
	// In a home, the like of this view must all be usable in place.
	mayOverrun := c.Padding.Items != 0 || c.LikelyGroupSize != 0 && b.Box.Len()%c.LikelyGroupSize != 0
	return !mayOverrun && b.Bytes%c.alignment() == 0 && root.Bytes%b.Bytes == 0
}

// affordsHome reports whether the device can spare the room for a home that no task needs as a whole.
// Data that has been crowded out once waits for ample room, so that arrays which do not fit together settle down as parts.
func (c *Claim) affordsHome(res *residence, bytes int) bool {
	s := c.store
	free := s.limit - (s.used - s.leaving) - c.freshBytes
	switch {
	case res.refused || bytes > s.maxBlock:
		return false
	case res.crowded:
		return bytes <= free/2
	}
	return bytes+bytes/4 <= free || bytes <= s.limit/evictingShare
}

// inHome returns where the buffer lies in a home, in bytes.
func (b *Buffer) inHome() box.Layout {
	return box.Packed(b.whole.root.Box.Size()).Part([3]int{}, b.Box).InBytes(int(b.Elem.Size()))
}

// enter makes a new replica known.
func (res *residence) enter(r *replica) {
	w := r.buffer.whole
	w.offloaded.Store(true)
	if r.role == temporary {
		res.enterTemporary(r)
		return
	}
	w.replicas.add(&r.entry, r.buffer.Box, r)
	if r.role == home {
		res.home = r
		return
	}
	if res.parts == nil {
		res.parts = map[box.Box]*replica{}
	}
	res.parts[r.buffer.Box] = r
	r.age = res.partsByAge.PushBack(r)
	res.partBytes += r.size
}

// forget undoes enter.
func (res *residence) forget(r *replica) {
	if r.role == temporary {
		res.forgetTemporary(r)
		return
	}
	w := r.buffer.whole
	if !r.valid.empty() {
		w.forgetShortcuts()
	}
	w.replicas.remove(&r.entry)
	if r.role == home {
		res.home = nil
		res.stopPacking()
		return
	}
	delete(res.parts, r.buffer.Box)
	res.partsByAge.Remove(r.age)
	res.partBytes -= r.size
	if r.role == packedCopy && !r.reused {
		res.noteFutile(r.buffer.Box)
	}
}
