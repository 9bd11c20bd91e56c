package runner

import (
	"cmp"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// ring is a copier's pieces under way. Each has two legs: an upload is packed into
// staging memory and then crosses the link, and a download crosses and is then
// unpacked. A piece that is not staged only crosses. Pieces enter, turn from one
// leg to the next, and leave in order, but their legs overlap: the link carries some
// while other cores pack or unpack the rest.
//
// Only the copier's goroutine moves pieces on. It waits only for a leg that has begun,
// and takes over one that no helper has picked up, so busy cores cannot hold it up.
type ring struct {
	pieces []piece
	// left <= turned <= entered count the pieces that have done so.
	left, turned, entered int
}

type piece struct {
	transfer *transfer
	dst, src device.Place
	// staged is the staging memory between them, or nil.
	staged []byte

	// The leg under way is a crossing, until event, or a helper's.
	event   device.Event
	offered bool
	// shutOut says that the host's leg found its source's gate closed.
	shutOut bool
	// Whoever takes the token from work does the host's leg. A helper then puts one in worked.
	// One that comes late finds no token, or that of a later piece, which is as good.
	work, worked chan struct{}
}

func (r *ring) init(depth int) {
	r.pieces = make([]piece, depth)
	for i := range r.pieces {
		r.pieces[i].work, r.pieces[i].worked = make(chan struct{}, 1), make(chan struct{}, 1)
	}
}

func (r *ring) at(count int) *piece { return &r.pieces[count%len(r.pieces)] }

func (r *ring) empty() bool { return r.left == r.entered }

// enter waits for room in the ring, and starts a piece's first leg unless its transfer has failed.
func (c *copier) enter(t *transfer, dst, src device.Place, staged bool) {
	r := &c.ring
	for r.entered-r.left == len(r.pieces) {
		c.push()
	}
	var memory []byte
	if staged && t.err == nil {
		memory = c.stage(t, src.Len())
	}
	if t.err != nil {
		c.staging.put(memory)
		return
	}
	p := r.at(r.entered)
	p.transfer = t
	p.dst = dst
	p.src = src
	p.staged = memory
	r.entered++
	t.unfinished++
	if src.Host != nil {
		c.offer(p)
	} else {
		c.cross(p)
	}
	c.hurry()
}

// hurry moves on every piece that needs no waiting for, and reports whether there was one.
func (c *copier) hurry() (moved bool) {
	for r := &c.ring; ; moved = true {
		switch {
		case r.turned < r.entered && r.at(r.turned).legOver():
			c.turn()
		case r.left < r.turned && r.at(r.left).legOver():
			c.leave()
		default:
			return moved
		}
	}
}

// push moves at least one piece on. The ring must not be empty.
func (c *copier) push() {
	switch r := &c.ring; {
	case c.hurry():
	case r.turned < r.entered:
		c.turn()
	default:
		c.leave()
	}
}

func (c *copier) turn() {
	p := c.ring.at(c.ring.turned)
	c.endLeg(p)
	c.ring.turned++
	switch {
	case p.transfer.err != nil:
	case p.src.Host != nil:
		c.cross(p)
	default:
		c.offer(p)
	}
}

func (c *copier) leave() {
	p := c.ring.at(c.ring.left)
	c.endLeg(p)
	c.ring.left++
	t := p.transfer
	c.staging.put(p.staged)
	p.transfer = nil
	p.dst = device.Place{}
	p.src = device.Place{}
	p.staged = nil
	c.countOff(t)
}

func (p *piece) legOver() bool {
	if p.event == nil {
		return !p.offered || len(p.worked) > 0
	}
	done, err := p.event.Done()
	return done || err != nil
}

// endLeg waits for the leg under way.
func (c *copier) endLeg(p *piece) {
	if p.event != nil {
		p.transfer.err = cmp.Or(p.transfer.err, c.device.await(p.event))
		p.event.Release()
	}
	if p.offered && !p.tryHostLeg() {
		<-p.worked
	}
	if p.shutOut {
		p.transfer.err = cmp.Or(p.transfer.err, device.ErrGateClosed)
	}
	p.event = nil
	p.offered, p.shutOut = false, false
}

// offer starts the host's leg, and ends it too if it is short.
func (c *copier) offer(p *piece) {
	if p.staged == nil {
		return
	}
	if p.src.Len() < c.sizes.Shared {
		p.hostLeg()
		return
	}
	p.offered = true
	p.work <- struct{}{}
	c.device.goroutines.Go(func() {
		if p.tryHostLeg() {
			p.worked <- struct{}{}
		}
	})
}

func (p *piece) tryHostLeg() bool {
	select {
	case <-p.work:
		p.hostLeg()
		return true
	default:
		return false
	}
}

func (p *piece) hostLeg() {
	switch {
	case p.src.Host == nil:
		box.Unpack(p.dst.Host, p.dst.Layout, p.staged)
	case p.src.Gate.Enter():
		box.Pack(p.staged, p.src.Host, p.src.Layout)
		p.src.Gate.Leave()
	default:
		p.shutOut = true
	}
}

// cross starts the link's leg.
func (c *copier) cross(p *piece) {
	t, d := p.transfer, c.device
	t.err = d.Lost()
	if t.err != nil {
		return
	}
	if t.peer != nil {
		t.err = t.peer.pull(c.stream, p.dst, p.src) // the fault may be the other device's
	} else {
		t.err = d.note(p.enqueue(c.stream))
	}
	if t.err != nil {
		return
	}
	event, err := c.stream.Record()
	if err != nil {
		d.lose(err) // nothing can confirm the copy
		t.err = d.Lost()
		return
	}
	p.event = event
}

func (p *piece) enqueue(stream device.Stream) error {
	dst, src := p.dst, p.src
	n := src.Len()
	host := &dst
	if src.Host != nil {
		host = &src
	}
	if p.staged != nil {
		*host = device.Place{Host: p.staged[:n], Layout: box.Packed(src.Size)}
	}
	host.Host, host.Offset = host.Host[host.Offset:], 0
	if host.Size[box.Planes] == 1 {
		host.PlaneStride = host.Size[box.Rows] * host.RowStride // a matrix's own plane stride stops at its last element
	}
	switch {
	case !dst.Contiguous() || !src.Contiguous():
		return stream.Copy(dst, src)
	case src.Host != nil:
		return stream.Upload(dst.Mem, dst.Offset, src.Host[:n])
	default:
		return stream.Download(dst.Host[:n], src.Mem, src.Offset)
	}
}
