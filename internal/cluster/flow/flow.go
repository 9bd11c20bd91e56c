// Package flow runs one flow of tasks over ranks.
//
// Every rank sees every submission, and keeps the same record of which ranks hold the current value
// of each piece of data. So both ends of a transfer know of it without asking, and submit it at the same
// point in the flow. The earliest thing that is unfinished anywhere has then been submitted wherever it
// needs to be, because nothing before it fills a window. So the ranks cannot deadlock.
package flow

import (
	"errors"
	"fmt"
	"sync"

	"github.com/starling-go/starling/internal/cluster/transport"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
)

// lateBytes is the size from which a receiver takes memory only once the data has been sent, which costs a goroutine.
const lateBytes = 64 << 10

// Flow is one rank's record of the flow.
type Flow struct {
	Rank, Size int
	// transport is nil if there is only one rank.
	transport *transport.Transport

	// Describe turns another rank's report into the error that users see.
	Describe func(RankError) error

	// mu is held for a whole submission or Wait.
	mu   sync.Mutex
	data map[*access.Handle]*datum
	// open has the groups that have not been waited for.
	open map[*Group]bool
	// reducing has the data with an open reduction, in the same order on every rank.
	reducing []*datum
	// declared counts the data that has been made, and opened the times that a group has been entered in open.
	declared, opened int
	// history digests all that has been submitted and sent. The ranks compare it at each step, and it names each transfer.
	history digest
}

// New returns a flow. t is nil if the process has no MPI.
func New(t *transport.Transport) *Flow {
	f := &Flow{Size: 1, data: map[*access.Handle]*datum{}, open: map[*Group]bool{}}
	if t != nil && t.Size > 1 {
		f.Rank = t.Rank
		f.Size = t.Size
		f.transport = t
	}
	return f
}

// Declare gives new owned data an owner. A bad owner becomes the handle's error. line is where the program made the data.
func (f *Flow) Declare(h *access.Handle, owner int, line string) {
	switch inner := abi.PointerIn(h.Elem); {
	case h.Err != nil:
	case owner < 0 || owner >= f.Size:
		h.Err = fmt.Errorf("data %v is given to rank %d, but the ranks are 0 to %d", h, owner, f.Size-1)
	case inner != nil:
		h.Err = fmt.Errorf("data %v holds %v, which means nothing on another rank", h, inner)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.declared++
	if h.Err == nil {
		d := &datum{handle: h, id: dataDigest(f.declared, h, owner, line), owner: owner, source: owner}
		if owner == f.Rank {
			d.local = h
		}
		f.data[h] = d
	}
}

// find returns the flow's record of some data, or nil if the data has no owner.
func (f *Flow) find(h *access.Handle) *datum {
	if h == nil || h.Err != nil {
		return nil
	}
	return f.data[h.Root()]
}

func errNoOwner(h *access.Handle) error {
	if h == nil {
		return errors.New("the handle is the zero value")
	}
	if h.Err != nil {
		return h.Err
	}
	return fmt.Errorf("data %v has no owner, or has been freed: make it with cluster.New", h)
}

func (f *Flow) err() error {
	if f.transport == nil {
		return nil
	}
	return f.transport.Err()
}

// record adds a submission to the history that the ranks compare, and reports false if the flow has been given up.
func (f *Flow) record(d digest, name string) bool {
	f.history.add(int(d))
	if f.transport != nil {
		f.transport.AddSubmission(uint64(f.history), name)
	}
	return f.err() == nil
}

// bring has a rank get the current value of some data, unless it has it.
func (f *Flow) bring(g *engine.Group, d *datum, to int) {
	if d.heldBy(to) {
		return
	}
	var h *access.Handle
	d.hold(to)
	if f.Rank == d.source || f.Rank == to {
		h = d.localHandle(d.handle)
	}
	f.transfer(g, h, d.source, to)
}

// spoil makes this rank's copy of some data unreadable, as a transfer that failed would.
func (f *Flow) spoil(g *engine.Group, d *datum, cause error) {
	g.Post(d.localHandle(d.handle), &engine.Message{Receives: true, Begin: func(_ []byte, _ error, done func(error)) { done(cause) }})
}

// evict has the ranks drop their copies, but for the owner and the one that wrote it last.
func (f *Flow) evict(g *engine.Group, d *datum) {
	ownerHolds := d.heldBy(d.owner)
	d.holders = nil
	if ownerHolds {
		d.hold(d.owner)
	}
	if f.Rank != d.source {
		d.dropStandIn(g)
	}
}

// transfer submits this rank's side of a transfer between two ranks, if it has one. h is the data to send or to receive into.
func (f *Flow) transfer(g *engine.Group, h *access.Handle, from, to int) {
	f.history.add(from, to)
	if f.Rank != from && f.Rank != to {
		return
	}
	key := uint64(f.history)
	m := &engine.Message{
		Receives: f.Rank == to, From: fmt.Sprint("rank", from), To: fmt.Sprint("rank", to), Label: fmt.Sprintf("message %x from rank %d to rank %d", key, from, to),
		Begin: func(memory []byte, failure error, done func(error)) {
			switch {
			case f.Rank == from:
				f.transport.Send(to, key, memory, failure, done)
			case failure != nil: // it has no room for the data, or has been cancelled, and the sender must not wait for it
				f.transport.Abort(fmt.Errorf("rank %d cannot receive: %w", f.Rank, failure))
				done(nil)
			default:
				f.transport.Receive(from, key, memory, done)
			}
		},
	}
	if m.Receives && h.Bytes() >= lateBytes {
		m.Expect = func(sent func()) { f.transport.Expect(from, key, sent) }
	}
	g.Post(h, m)
}
