package runner

import (
	"cmp"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// ring is a lane's pieces under way. Each has two legs: an upload is packed into
// staging memory and then crosses the link, and a download crosses and is then
// unpacked. A piece that is not staged only crosses. Pieces enter, turn from one
// leg to the next, and leave in order, but their legs overlap: the link carries some
// while other cores pack or unpack the rest.
//
// Only the lane's goroutine moves pieces on. It waits only for a leg that has begun,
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
func (l *lane) enter(t *transfer, dst, src device.Place, staged bool) {
	r := &l.ring
	for r.entered-r.left == len(r.pieces) {
		l.push()
	}
	var memory []byte
	if staged && t.err == nil {
		memory = l.stage(t, src.Len())
	}
	if t.err != nil {
		l.staging.put(memory)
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
		l.offer(p)
	} else {
		l.cross(p)
	}
	l.hurry()
}

// hurry moves on every piece that needs no waiting for, and reports whether there was one.
func (l *lane) hurry() (moved bool) {
	for r := &l.ring; ; moved = true {
		switch {
		case r.turned < r.entered && r.at(r.turned).legOver():
			l.turn()
		case r.left < r.turned && r.at(r.left).legOver():
			l.leave()
		default:
			return moved
		}
	}
}

// push moves at least one piece on. The ring must not be empty.
func (l *lane) push() {
	switch r := &l.ring; {
	case l.hurry():
	case r.turned < r.entered:
		l.turn()
	default:
		l.leave()
	}
}

func (l *lane) turn() {
	p := l.ring.at(l.ring.turned)
	l.endLeg(p)
	l.ring.turned++
	switch {
	case p.transfer.err != nil:
	case p.src.Host != nil:
		l.cross(p)
	default:
		l.offer(p)
	}
}

func (l *lane) leave() {
	p := l.ring.at(l.ring.left)
	l.endLeg(p)
	l.ring.left++
	t := p.transfer
	l.staging.put(p.staged)
	p.transfer = nil
	p.dst = device.Place{}
	p.src = device.Place{}
	p.staged = nil
	l.settle(t)
}

func (p *piece) legOver() bool {
	if p.event == nil {
		return !p.offered || len(p.worked) > 0
	}
	done, err := p.event.Done()
	return done || err != nil
}

// endLeg waits for the leg under way.
func (l *lane) endLeg(p *piece) {
	if p.event != nil {
		p.transfer.err = cmp.Or(p.transfer.err, l.device.await(p.event))
		p.event.Release()
	}
	if p.offered && !p.tryHostLeg() {
		<-p.worked
	}
	p.event, p.offered = nil, false
}

// offer starts the host's leg, and ends it too if it is short.
func (l *lane) offer(p *piece) {
	if p.staged == nil {
		return
	}
	if p.src.Len() < l.sizes.Shared {
		p.hostLeg()
		return
	}
	p.offered = true
	p.work <- struct{}{}
	l.device.goroutines.Go(func() {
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
	if p.src.Host != nil {
		box.Pack(p.staged, p.src.Host, p.src.Layout)
	} else {
		box.Unpack(p.dst.Host, p.dst.Layout, p.staged)
	}
}

// cross starts the link's leg.
func (l *lane) cross(p *piece) {
	t, d := p.transfer, l.device
	t.err = d.Lost()
	if t.err != nil {
		return
	}
	if t.route != nil {
		t.err = t.route.pull(l.stream, p.dst, p.src) // the fault may be the other device's
	} else {
		t.err = d.note(p.enqueue(l.stream))
	}
	if t.err != nil {
		return
	}
	event, err := l.stream.Record()
	if err != nil {
		d.lose(err) // nothing can confirm the copy
		t.err = d.Lost()
		return
	}
	p.event = event
}

func (p *piece) enqueue(stream device.Stream) error {
	dst, src, n := p.dst, p.src, p.src.Len()
	host := &dst
	if src.Host != nil {
		host = &src
	}
	if p.staged != nil {
		*host = device.Place{Host: p.staged[:n], Layout: box.Packed(src.Size)}
	}
	host.Host, host.Offset = host.Host[host.Offset:], 0
	if host.Size[box.Planes] == 1 {
		host.PlaneStride = host.Size[box.Rows] * host.RowStride // a matrix's stops at its last element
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
