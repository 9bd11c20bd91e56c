package engine

import (
	"math"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// Message is a task that lends some whole data's memory on the host to a transfer between ranks. It holds no
// goroutine meanwhile. It begins even if it has failed, because the other rank is waiting to hear.
type Message struct {
	onHost
	// Receives says that the task writes the data.
	Receives bool
	// From and To name the ranks in the statistics.
	From, To, Label string
	// Expect, if not nil, is called first if the data has no memory yet. The data gets some only once sent has been called.
	Expect func(sent func())
	// Begin gets the memory, or why there is none. It must see that done is called, on any goroutine.
	// An error there spoils what is received, and is no root cause on this rank.
	Begin func(memory []byte, failure error, done func(error))

	// mark is why the task failed before Begin, and err is what done was given.
	mark *coherence.Mark
	err  error
}

// Post submits a message.
func (g *Group) Post(h *access.Handle, m *Message) {
	s := Submission{Options: Options{Priority: math.MaxInt64, Label: m.Label}}
	beginOperation(&s, g, m, h)
	s.round.hasMessages.Store(true)
	refusal := s.collect()
	s.conclude(refusal)
	if refusal != nil {
		m.Begin(nil, refusal.Cause, func(error) {})
	}
}

func (m *Message) describe() traits {
	if m.Receives {
		return traits{name: "cluster.Receive", signature: writesOne, queue: forOperations}
	}
	return traits{name: "cluster.Send", signature: readsOne, queue: forOperations}
}

// run is called again after each thing that the message waits for.
func (m *Message) run(e *cpuExecutor, t *graph.Task) {
	if stageOf(t) == stageInTransit {
		m.deliver(e, t)
		return
	}
	m.mark = callOf(t).skipReason(t)
	if m.mark == nil && !m.takeMemory(e.rt, t) {
		return
	}
	if !m.Receives {
		m.report(e, t)
	}
	moveOn(t, stageInTransit)
	done := func(err error) {
		m.err = err
		e.rt.queueOnHost(t)
	}
	if m.mark != nil {
		m.Begin(nil, m.mark.Cause, done)
		return
	}
	memory, _ := t.Uses[0].Buffer.HostBytes()
	m.Begin(memory, nil, done)
}

// takeMemory reports false if the task must wait first. If there can be no memory, it sets the mark.
func (m *Message) takeMemory(rt *Runtime, t *graph.Task) bool {
	if expect := m.Expect; expect != nil && !t.Uses[0].Buffer.ReadyOnHost(0) {
		m.Expect = nil
		expect(func() { rt.queueOnHost(t) })
		return false
	}
	taken, err := coherence.TakeHost(t.Uses, coherence.Always)
	if t.Route != nil && routeOf(t).err != nil {
		err = routeOf(t).err
	}
	if err != nil {
		m.mark = callOf(t).fail(t.Label, cpuName, err)
		return true
	}
	if !taken {
		rt.fetchToHost(t)
	}
	return taken
}

func (m *Message) deliver(e *cpuExecutor, t *graph.Task) {
	r := callOf(t).round
	if m.mark == nil && m.err != nil {
		m.mark = r.newMark(m.err)
	}
	if m.mark == nil {
		r.group.book.Copied(m.From, m.To, t.Uses[0].Buffer.Bytes)
	}
	e.now = clock.Now()
	if m.Receives {
		m.report(e, t)
	}
	e.rt.markOutputs(t, m.mark)
	e.released = e.ledger.finish(t, m.mark, e.now, e.released)
}

// report traces a send as it begins and a receive as it ends, so that the time between them is the message's.
func (m *Message) report(e *cpuExecutor, t *graph.Task) {
	if e.rt.observer.watching.Load() {
		e.reportEnd(t, m.mark, 0)
	}
}
