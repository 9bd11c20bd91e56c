package coherence

import (
	"runtime"
	"runtime/metrics"
	"weak"

	"github.com/starling-go/starling/internal/memory/access"
)

const (
	// minGrowth is how much owned data a device may gain before the first collection.
	minGrowth = 64 << 20
	// scanShare keeps a collection from costing much more than it could gain: it is
	// left out if it would scan this many times the bytes of the owned data.
	scanShare = 4
)

// collector starts garbage collections for a store, because Go does not see device memory and
// may go for ever without one. A collection starts when the owned data on the device has doubled,
// and before an eviction. One that finds little doubles the wait for the next, so data that
// is all live costs a logarithmic number of them. Domain.mu guards it.
type collector struct {
	// owned is the bytes of the blocks of owned data, and survived what the last collection left of them.
	owned, survived int
	// asked is the bytes of all new blocks since then. An eviction gets a collection once that reaches patience.
	asked, patience int
	// freed is the bytes of owned data that have gone since the latest collection began. Tasks go on meanwhile, and may add more.
	freed   int
	running bool
}

// MayBeDropped makes a temporary count as owned data. It is for those of a long stream, before their first use.
func (r *Root) MayBeDropped() { r.shared.droppable = true }

// ownerOf returns the handle whose end frees a use's data, or the zero value if the data is not owned.
func ownerOf(use Use) weak.Pointer[access.Handle] {
	if use.Ref == nil || use.Ref.Handle.Root().Kind != access.Owned && !use.Buffer.whole.droppable {
		return weak.Pointer[access.Handle]{}
	}
	return weak.Make(use.Ref.Handle.Root())
}

func (r *replica) owned() bool { return r.owner != weak.Pointer[access.Handle]{} }

// dropped reports whether nothing can name the data any more. It knows before the handle's cleanup has run.
func (r *replica) dropped() bool { return r.owned() && r.owner.Value() == nil }

// collectIfGrown follows the making of new blocks, which does not wait for it.
func (s *Store) collectIfGrown(fresh int) {
	gc := &s.collector
	gc.asked += fresh
	if !gc.running && gc.owned-gc.survived > max(gc.survived, minGrowth) {
		s.startCollection()
	}
}

// collectsFirst reports whether a claim that lacks room must wait for a collection before it evicts. Each starts at most one.
func (s *Store) collectsFirst(c *Claim, fresh int) bool {
	gc := &s.collector
	if !gc.running && !c.collected && gc.owned > 0 && gc.asked+fresh >= gc.patience {
		s.startCollection()
		c.collected = true
	}
	return gc.running
}

func (s *Store) startCollection() {
	s.collector.running, s.collector.freed = true, 0
	before := s.collector.owned
	s.domain.background.Go(func() {
		if scannable()/scanShare <= uint64(before) {
			runtime.GC()
		}
		s.domain.mu.Lock()
		defer s.domain.mu.Unlock()
		s.endCollection(before)
	})
}

// scannable returns the bytes that a collection has to go through.
func scannable() uint64 {
	sample := []metrics.Sample{{Name: "/gc/scan/total:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (s *Store) endCollection(before int) {
	var dropped []*replica
	for r := s.idle.oldest; r != nil; r = r.newer {
		if r.dropped() && r.role != temporary { // which goes with its home
			dropped = append(dropped, r)
		}
	}
	for _, r := range dropped {
		r.discard()
	}
	gc := &s.collector
	if gc.freed >= before/4 {
		gc.patience = 0
	} else {
		gc.patience = 2 * max(gc.asked, before/4)
	}
	gc.survived, gc.asked = max(0, before-gc.freed), 0
	gc.running = false
	s.changed()
}
