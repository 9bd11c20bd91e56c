package engine

import (
	"math"

	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/clock"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/graph"
)

var (
	sendCodelet    = defineVisit[access.In]("cluster.Send")
	receiveCodelet = defineVisit[access.Out]("cluster.Receive")
)

// Message is a task that lends some whole data's memory on the host to a transfer between ranks. It holds no
// goroutine meanwhile. It begins even if it has failed, because the other rank is waiting to hear.
type Message struct {
	// Receives says that it writes the data.
	Receives bool
	// From and To name the ranks in the statistics.
	From, To, Label string
	// Expect, if not nil, comes first where the data has no memory yet, which it then takes only once sent has been called.
	Expect func(sent func())
	// Begin gets the memory, or why there is none. It must see that done is called, on any goroutine.
	// An error there spoils what is received, and is no root cause on this rank.
	Begin func(memory []byte, failure error, done func(error))

	expected, begun bool
	mark            *coherence.Mark
	err             error
}

// Post submits a message.
func (g *Group) Post(h *access.Handle, m *Message) {
	s, c := Submission{Priority: math.MaxInt64, Label: m.Label}, &call{kind: kind{codelet: sendCodelet}, message: m}
	if m.Receives {
		c.codelet = receiveCodelet
	}
	s.beginOperation(g, c, h, nil)
	s.round.hasMessages.Store(true)
	refusal := s.collect()
	if s.conclude(refusal); refusal != nil {
		m.Begin(nil, refusal.Cause, func(error) {})
	}
}

// carry is execute for a message, which comes here again after each thing that it waits for.
func (e *executor) carry(t *graph.Task) {
	rt, c, b := e.rt, callOf(t), t.Uses[0].Buffer
	m := c.message
	if m.begun {
		e.deliver(t)
		return
	}
	if m.mark = c.veto(t); m.mark == nil {
		if m.Expect != nil && !m.expected && !b.ReadyOnHost(0) {
			m.expected = true
			m.Expect(func() { rt.queueOnHost(t) })
			return
		}
		taken, err := coherence.TakeHost(t.Uses)
		if t.Route != nil && routeOf(t).err != nil {
			err = routeOf(t).err
		}
		if err != nil {
			m.mark = c.fail(t.Label, cpuName, err)
		} else if !taken {
			rt.fetchToHost(t)
			return
		}
	}
	if m.begun = true; !m.Receives {
		e.reportMessage(t)
	}
	done := func(err error) {
		m.err = err
		rt.queueOnHost(t)
	}
	if m.mark != nil {
		m.Begin(nil, m.mark.Cause, done)
	} else {
		memory, _ := b.HostBytes()
		m.Begin(memory, nil, done)
	}
}

func (e *executor) deliver(t *graph.Task) {
	c := callOf(t)
	m := c.message
	if m.mark == nil && m.err != nil {
		m.mark = c.round.newMark(m.err)
	}
	if m.mark == nil {
		c.round.group.book.Copied(m.From, m.To, t.Uses[0].Buffer.Bytes)
	}
	if e.now = clock.Now(); m.Receives {
		e.reportMessage(t)
	}
	e.rt.markOutputs(t, m.mark)
	e.released = e.ledger.finish(t, m.mark, e.now, e.released)
}

// reportMessage reports a send as it begins and a receive as it ends, so that the time between them is the message's.
func (e *executor) reportMessage(t *graph.Task) {
	if e.rt.observer.watching.Load() {
		e.reportEnd(t, callOf(t).message.mark, 0)
	}
}
