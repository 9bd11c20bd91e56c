package transport

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/starling-go/starling/internal/cluster/mpi"
)

// largeBytes is the size from which MPI takes many turns at each end to move a message.
const largeBytes = 64 << 10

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
	// receiving counts the large transfers that this rank is fetching. sending has its large sends,
	// and fetching those of them that the other rank has begun to fetch.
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

// outbox hands out the tags of the transfers to one rank.
type outbox struct {
	// fresh counts the tags that have been used, and spare has those that are free again.
	fresh int
	spare []int
}

// envelope announces a transfer to its receiver.
type envelope struct {
	tag, bytes int
	// failure says why there is no data, if there is none.
	failure string
	// early is the data, if it has come already.
	early []byte
}

// receiver is a call of Receive or Expect that waits for its envelope.
type receiver struct {
	into []byte
	done func(error)
	// expects says that the receiver has no memory yet, and only waits for the envelope.
	expects bool
}

func (ts *transfers) init() {
	ts.outboxes = map[int]*outbox{}
	ts.envelopes = map[address]envelope{}
	ts.receivers = map[address]receiver{}
	ts.sending, ts.fetching = map[address]bool{}, map[address]bool{}
}

// moving reports whether a large transfer has begun at both its ends.
func (ts *transfers) moving() bool { return ts.receiving+len(ts.fetching) > 0 }

func (ts *transfers) receiveFetching(note []byte, by int) {
	if at := (address{by, binary.LittleEndian.Uint64(note)}); ts.sending[at] {
		ts.fetching[at] = true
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
// MPI thread when the bytes are free again, and must not block.
func (t *Transport) Send(to int, key uint64, bytes []byte, failure error, done func(error)) {
	t.do(func() {
		if err := t.Err(); err != nil {
			done(err)
			return
		}
		if t.transfers.outboxes[to] == nil {
			t.transfers.outboxes[to] = new(outbox)
		}
		box := t.transfers.outboxes[to]
		tag := box.takeTag()
		note := binary.LittleEndian.AppendUint64([]byte{envelopeNote}, key)
		note = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint16(note, uint16(tag)), uint64(len(bytes)))
		if failure != nil {
			note = append(append(note, '!'), failure.Error()...)
		}
		t.comm.Tell(to, note)
		ts, at := &t.transfers, address{to, key}
		if len(bytes) >= largeBytes {
			ts.sending[at] = true
		}
		t.inPieces(t.comm.Send, bytes, to, tag, func() {
			delete(ts.sending, at)
			delete(ts.fetching, at)
			if tag != SharedTag {
				box.spare = append(box.spare, tag)
			}
			done(nil)
		})
	})
}

// Expect calls sent once Receive would not have to wait for the sender. sent runs on the MPI thread, and must not block.
func (t *Transport) Expect(from int, key uint64, sent func()) {
	t.do(func() {
		t.transfers.receivers[address{from, key}] = receiver{done: func(error) { sent() }, expects: true}
		t.matchOrDrop(address{from, key})
	})
}

// Receive is the other side of Send. done gets the sender's failure as its error.
func (t *Transport) Receive(from int, key uint64, into []byte, done func(error)) {
	t.do(func() {
		t.transfers.receivers[address{from, key}] = receiver{into: into, done: done}
		t.matchOrDrop(address{from, key})
	})
}

func (t *Transport) receiveEnvelope(note []byte, from int) {
	ts, at := &t.transfers, address{from, binary.LittleEndian.Uint64(note)}
	e := envelope{tag: int(binary.LittleEndian.Uint16(note[8:])), bytes: int(binary.LittleEndian.Uint64(note[10:])), failure: string(note[18:])}
	if e.tag == SharedTag && e.bytes > 0 {
		early := make([]byte, e.bytes)
		t.fetch(early, at, e.tag, func() {
			ts.envelopes[at] = envelope{early: early}
			t.matchOrDrop(at)
		})
		return
	}
	ts.envelopes[at] = e
	t.matchOrDrop(at)
}

// matchOrDrop matches a transfer's two sides, and drops what is left if the flow has been given up.
func (t *Transport) matchOrDrop(at address) {
	t.match(at)
	if t.Err() != nil {
		t.dropTransfers()
	}
}

// fetch receives a transfer's data, and tells the sender if it is large.
func (t *Transport) fetch(into []byte, at address, tag int, done func()) {
	if len(into) < largeBytes {
		t.inPieces(t.comm.Receive, into, at.rank, tag, done)
		return
	}
	if !t.inBarrier { // the sender could leave without taking a note from a rank that is in the barrier
		t.comm.Tell(at.rank, binary.LittleEndian.AppendUint64([]byte{fetchingNote}, at.key))
	}
	t.transfers.receiving++
	t.inPieces(t.comm.Receive, into, at.rank, tag, func() {
		t.transfers.receiving--
		done()
	})
}

// match starts or ends a transfer, if both its envelope and its receiver are here.
func (t *Transport) match(at address) {
	ts := &t.transfers
	e, sent := ts.envelopes[at]
	r, wanted := ts.receivers[at]
	if sent && r.expects {
		delete(ts.receivers, at)
		r.done(nil)
		return
	}
	if !sent || !wanted || e.failure == "" && max(e.bytes, len(e.early)) != len(r.into) {
		return // a size that differs comes of a cancellation, after which the flow is given up
	}
	delete(ts.envelopes, at)
	delete(ts.receivers, at)
	switch {
	case e.failure != "":
		r.done(errors.New(e.failure[1:]))
	case e.early != nil:
		copy(r.into, e.early)
		r.done(nil)
	default:
		t.fetch(r.into, at, e.tag, func() { r.done(nil) })
	}
}

// dropTransfers fails the receivers, and takes the data that was meant for them so that its senders can end.
func (t *Transport) dropTransfers() {
	ts := &t.transfers
	for at, r := range ts.receivers {
		delete(ts.receivers, at)
		r.done(t.Err())
	}
	idle := len(ts.unwanted) == 0
	for at, e := range ts.envelopes {
		delete(ts.envelopes, at)
		for left := e.bytes; left > 0; left -= MaxPiece {
			ts.unwanted = append(ts.unwanted, piece{at, e.tag, min(left, MaxPiece)})
		}
	}
	if idle {
		t.dropNext()
	}
}

func (t *Transport) dropNext() {
	ts := &t.transfers
	if len(ts.unwanted) == 0 {
		ts.sink = nil
		return
	}
	next := ts.unwanted[0]
	ts.sink = slices.Grow(ts.sink, next.bytes)
	t.fetch(ts.sink[:next.bytes], next.address, next.tag, func() {
		ts.unwanted = ts.unwanted[1:]
		t.dropNext()
	})
}
