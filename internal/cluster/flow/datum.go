package flow

import (
	"math/big"

	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/memory/access"
)

// datum is one piece of data that has an owner.
type datum struct {
	handle *access.Handle
	// local equals handle on the owner. On other ranks it is a stand-in, which can be freed while the data lives on, or nil.
	local *access.Handle
	// id is from dataDigest.
	id    digest
	owner int
	// source is the rank that wrote the data last. holders has a bit for each rank that has that value, or is nil if only the source does.
	source    int
	holders   *big.Int
	reduction *reduction
}

func (d *datum) writtenOn(rank int) { d.source, d.holders = rank, nil }

func (d *datum) heldBy(rank int) bool {
	return rank == d.source || d.holders != nil && d.holders.Bit(rank) == 1
}

func (d *datum) hold(rank int) {
	if d.holders == nil {
		d.holders = new(big.Int)
	}
	d.holders.SetBit(d.holders, rank, 1)
}

// localHandle returns the handle by which this rank's runtime knows h, which is the data or a view of it.
func (d *datum) localHandle(h *access.Handle) *access.Handle {
	if d.local == nil {
		d.local = blankLike(d.handle)
	}
	return within(d.local, h)
}

// dropStandIn frees this rank's stand-in for the data, once the earlier tasks have used it.
func (d *datum) dropStandIn(g *engine.Group) {
	if d.local != nil && d.local != d.handle {
		free(g, d.local)
		d.local = nil
	}
}

// blankLike returns new, unwritten data with the type and shape of h.
func blankLike(h *access.Handle) *access.Handle {
	return &access.Handle{Kind: access.Owned, Elem: h.Elem, Len: h.Len, Name: h.Name, Dims: h.Dims, Box: h.Box, Layout: h.Layout}
}

// within returns the elements that h names, in other data of its whole's shape.
func within(whole, h *access.Handle) *access.Handle {
	switch h.Whole {
	case nil:
		return whole
	case whole:
		return h
	}
	return &access.Handle{Whole: whole, Kind: h.Kind, Elem: h.Elem, Len: h.Len, Name: h.Name, Dims: h.Dims, Box: h.Box}
}
