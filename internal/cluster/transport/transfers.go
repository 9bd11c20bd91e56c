package transport

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/starling-go/starling/internal/cluster/mpi"
)

// large is the size from which MPI takes many turns at each end to move a message.
const large = 64 << 10

// transfers matches data with its receivers.
//
// The sender starts the data under a tag that none of its other transfers to that rank has, and sends an
// envelope with the tag and the transfer's key. The receiver asks for the data once it has both that and the
// place to put it. Keys come from all that has been submitted so far, so ranks that have diverged match nothing.
type transfers struct {
	// outboxes are by rank.
	outboxes  map[int]*outbox
	envelopes map[address]envelope
	receivers map[address]receiver
	// receiving counts the large transfers that this rank is fetching. sending has its large sends, and fetching those of them that the other rank is.
	receiving         int
	sending, fetching map[address]bool
	// unwanted has the pieces that have yet to be dropped. They go through sink one at a time, for there may be no room for more.
	unwanted []piece
	sink     []byte
}

// address names a transfer by the rank at its other end.
type address struct {
	rank int
	key  uint64
}

type piece struct {
	address
	tag, bytes int
}

type outbox struct {
	// fresh counts the tags that have been used, and spare has those that are free again.
	fresh int
	spare []int
}

type envelope struct {
	tag, bytes int
	// failure says why there is no data, if there is none.
	failure string
	// early is the data, if it has come already.
	early []byte
}

type receiver struct {
	into []byte
	done func(error)
	// expects says that it has no memory yet, and only waits for the envelope.
	expects bool
}

func (t *transfers) init() {
	t.outboxes = map[int]*outbox{}
	t.envelopes = map[address]envelope{}
	t.receivers = map[address]receiver{}
	t.sending, t.fetching = map[address]bool{}, map[address]bool{}
}

// moving reports whether a large transfer has begun at both its ends.
func (t *transfers) moving() bool { return t.receiving+len(t.fetching) > 0 }

func (t *transfers) fetched(note []byte, by int) {
	if at := (address{by, binary.LittleEndian.Uint64(note)}); t.sending[at] {
		t.fetching[at] = true
	}
}

// SharedTag is for the transfers that find no tag free. MPI keeps messages with one tag in order, and
// the receiver takes these as their envelopes come, at the price of a copy. Only tests change it.
var SharedTag = mpi.MaxTag

func (o *outbox) takeTag() int {
	if last := len(o.spare) - 1; last >= 0 {
		tag := o.spare[last]
		o.spare = o.spare[:last]
		return tag
	}
	o.fresh = min(o.fresh+1, SharedTag)
	return o.fresh
}

// Send gives a rank some bytes, or else the failure that has spoiled them. done is called on the
// courier's thread when the bytes are free again, and must not block.
func (c *Courier) Send(to int, key uint64, bytes []byte, failure error, done func(error)) {
	c.do(func() {
		if err := c.Err(); err != nil {
			done(err)
			return
		}
		if c.transfers.outboxes[to] == nil {
			c.transfers.outboxes[to] = new(outbox)
		}
		box := c.transfers.outboxes[to]
		tag := box.takeTag()
		note := binary.LittleEndian.AppendUint64([]byte{envelopeNote}, key)
		note = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint16(note, uint16(tag)), uint64(len(bytes)))
		if failure != nil {
			note = append(append(note, '!'), failure.Error()...)
		}
		c.comm.Tell(to, note)
		t, at := &c.transfers, address{to, key}
		if len(bytes) >= large {
			t.sending[at] = true
		}
		c.inPieces(c.comm.Send, bytes, to, tag, func() {
			delete(t.sending, at)
			delete(t.fetching, at)
			if tag != SharedTag {
				box.spare = append(box.spare, tag)
			}
			done(nil)
		})
	})
}

// Expect calls sent, like a done of Send's, once Receive would not have to wait for the sender.
func (c *Courier) Expect(from int, key uint64, sent func()) {
	c.do(func() {
		c.transfers.receivers[address{from, key}] = receiver{done: func(error) { sent() }, expects: true}
		c.settle(address{from, key})
	})
}

// Receive is the other side of Send. done gets the sender's failure as its error.
func (c *Courier) Receive(from int, key uint64, into []byte, done func(error)) {
	c.do(func() {
		c.transfers.receivers[address{from, key}] = receiver{into: into, done: done}
		c.settle(address{from, key})
	})
}

func (c *Courier) arrived(note []byte, from int) {
	t, at := &c.transfers, address{from, binary.LittleEndian.Uint64(note)}
	e := envelope{tag: int(binary.LittleEndian.Uint16(note[8:])), bytes: int(binary.LittleEndian.Uint64(note[10:])), failure: string(note[18:])}
	if e.tag == SharedTag && e.bytes > 0 {
		early := make([]byte, e.bytes)
		c.fetch(early, at, e.tag, func() {
			t.envelopes[at] = envelope{early: early}
			c.settle(at)
		})
		return
	}
	t.envelopes[at] = e
	c.settle(at)
}

func (c *Courier) settle(at address) {
	c.match(at)
	if c.Err() != nil {
		c.dropTransfers()
	}
}

func (c *Courier) fetch(into []byte, at address, tag int, done func()) {
	if len(into) < large {
		c.inPieces(c.comm.Receive, into, at.rank, tag, done)
		return
	}
	if !c.waiting { // the sender could leave without taking a note from a rank that is in the barrier
		c.comm.Tell(at.rank, binary.LittleEndian.AppendUint64([]byte{fetchingNote}, at.key))
	}
	c.transfers.receiving++
	c.inPieces(c.comm.Receive, into, at.rank, tag, func() {
		c.transfers.receiving--
		done()
	})
}

func (c *Courier) match(at address) {
	t := &c.transfers
	e, sent := t.envelopes[at]
	r, wanted := t.receivers[at]
	if sent && r.expects {
		delete(t.receivers, at)
		r.done(nil)
		return
	}
	if !sent || !wanted || e.failure == "" && max(e.bytes, len(e.early)) != len(r.into) {
		return // a size that differs comes of a cancellation, after which the flow is given up
	}
	delete(t.envelopes, at)
	delete(t.receivers, at)
	switch {
	case e.failure != "":
		r.done(errors.New(e.failure[1:]))
	case e.early != nil:
		copy(r.into, e.early)
		r.done(nil)
	default:
		c.fetch(r.into, at, e.tag, func() { r.done(nil) })
	}
}

// dropTransfers fails the receivers, and takes the data that was meant for them so that its senders can end.
func (c *Courier) dropTransfers() {
	t := &c.transfers
	for at, r := range t.receivers {
		delete(t.receivers, at)
		r.done(c.Err())
	}
	idle := len(t.unwanted) == 0
	for at, e := range t.envelopes {
		delete(t.envelopes, at)
		for left := e.bytes; left > 0; left -= MaxPiece {
			t.unwanted = append(t.unwanted, piece{at, e.tag, min(left, MaxPiece)})
		}
	}
	if idle {
		c.dropNext()
	}
}

func (c *Courier) dropNext() {
	t := &c.transfers
	if len(t.unwanted) == 0 {
		t.sink = nil
		return
	}
	next := t.unwanted[0]
	t.sink = slices.Grow(t.sink, next.bytes)
	c.fetch(t.sink[:next.bytes], next.address, next.tag, func() {
		t.unwanted = t.unwanted[1:]
		c.dropNext()
	})
}
