package coherence

import "github.com/starling-go/starling/internal/observation/tally"

// A view that is used in a home gathers what it lacks from the parts that it overlaps. If it takes only a sliver
// of each of many, as a column does of rows, the views like it would need a copy for every point of the data.
// So those parts are evicted first. A gather could not move them whole: other tasks may be using their other points.
const (
	// maxSlivers is the most parts that a view gathers slivers from.
	maxSlivers = 32
	// A sliver is at most this share of its part.
	sliverShare = 8
)

// evictSlivers reports whether the claim must wait for some parts to go.
func (c *Claim) evictSlivers(book *tally.Book) (waits bool) {
	for i := range c.held {
		slivers := c.slivers(i)
		if len(slivers) <= c.allowedSlivers() {
			continue
		}
		c.evictingSlivers = true
		for _, r := range slivers {
			if r.pins == 0 {
				r.sliverEvicted = true
				c.store.evict(r, book, false)
			}
			waits = waits || r.pins > 0
		}
	}
	return waits
}

// allowedSlivers returns how many parts a use may gather slivers from. That is 0 once
// the claim has begun to evict them, or else the last few would stay for good.
func (c *Claim) allowedSlivers() int {
	if c.evictingSlivers {
		return 0
	}
	return maxSlivers
}

// slivers returns the parts that a use would gather a sliver from. It leaves out the claim's own, and any that could not be evicted.
func (c *Claim) slivers(use int) (found []*replica) {
	in, b := c.held[use].replica, c.uses[use].Buffer
	if in == nil || in.role != home || len(in.residence.parts) <= c.allowedSlivers() {
		return nil
	}
	b.whole.find(b.Box, func(r *replica) bool {
		evictable := r.residence == in.residence && r.role == part && r.counted != c && (r.leaving || !r.sliverEvicted)
		if evictable && r.buffer.Box.Intersect(b.Box).Len() <= r.buffer.Box.Len()/sliverShare {
			found = append(found, r)
		}
		return false
	})
	return found
}
