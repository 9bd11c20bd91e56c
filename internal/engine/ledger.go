package engine

import (
	goruntime "runtime"
	"time"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// ledger holds back what one goroutine owes the shared counters, because an
// atomic addition for each task would cost more than a small task does.
//
// Its owner must settle it before going idle, and open does so before a task of
// another round. So a round's credit is held back only behind one of its own
// tasks, which it has to wait for anyway.
type ledger struct {
	// inBatches says that the owner settles after each batch of tasks, so that no limit is needed.
	inBatches bool
	// due is when the next task to finish must be paid for, so that the statistics keep up with long tasks.
	due time.Duration

	round    *round
	finished uint64
	// succeeded counts those of the finished tasks that the statistics count so.
	succeeded int64
	// dequeued counts the finished tasks that had been on a device's stream.
	dequeued int32
	chunk    *graph.Chunk
	inChunk  int
	entries  [6]entry
}

// maxDelay is how long a ledger may go without paying, while tasks end.
const maxDelay = time.Millisecond

type entry struct {
	row        *tally.Row
	count      int
	run, queue time.Duration
}

// open makes r the round that the ledger counts for, having settled with any other.
func (l *ledger) open(r *round) {
	if l.round != r {
		l.turnTo(r)
	}
}

// turnTo is apart from open so that the compiler inlines that.
func (l *ledger) turnTo(r *round) {
	l.settle(false)
	l.round = r
	r.enter()
}

// ran adds a task's times to a row of the statistics, which may be nil.
func (l *ledger) ran(row *tally.Row, run, queue time.Duration) {
	if row == nil {
		return
	}
	at := 0
	for at < len(l.entries) && l.entries[at].row != row && l.entries[at].row != nil {
		at++
	}
	if at == len(l.entries) {
		l.settleRows()
		at = 0
	}
	e := &l.entries[at]
	e.row = row
	e.count++
	e.run += run
	e.queue += max(0, queue)
}

// finish ends a task of the open round, and appends those it releases to ready.
func (l *ledger) finish(t *graph.Task, mark *coherence.Mark, now time.Duration, ready []*graph.Task) []*graph.Task {
	c := callOf(t)
	if mark != nil {
		issuerOf(t.Name()).record(t.ID, outcome{call: c, label: t.Label, mark: mark})
		c.round.counts.noteFailure(c, mark)
	} else if c.submitted {
		l.succeeded++
	}
	if t.Route != nil {
		dropRoute(t)
	}
	if t.Label != "" {
		t.Label = ""
	}
	if c.has(access.Private) {
		for _, use := range t.Uses {
			if use.Mode == access.Private {
				use.Buffer.Release()
			}
		}
	}
	if c.round.dropsData.Load() {
		clear(t.Uses)
	}
	c.kind.finish(mark)
	c.signature.Clear(t.Args)
	ready = t.Finish(now, ready)
	if chunk := t.Chunk(); chunk != l.chunk {
		l.settleChunk()
		l.chunk = chunk
	}
	l.inChunk++
	l.finished++
	if (l.finished > c.round.creditLimit || now >= l.due) && !l.inBatches {
		l.due = now + maxDelay
		if l.settleCredit() && len(ready) == 0 {
			goruntime.Gosched()
		}
	}
	return ready
}

// settle pays all that is owed. With yield, it lets a waiter that it wakes have the core.
func (l *ledger) settle(yield bool) {
	if l.round == nil {
		return
	}
	woke := l.settleCredit()
	if l.dequeued > 0 {
		l.round.enqueued.Add(-l.dequeued)
		l.dequeued = 0
	}
	l.round.leave()
	l.round = nil
	if woke && yield {
		goruntime.Gosched()
	}
}

// settleCredit reports whether it woke a waiter.
func (l *ledger) settleCredit() bool {
	if l.finished == 0 {
		return false
	}
	// Statistics go first, so that they are exact when Wait returns.
	l.settleRows()
	l.settleChunk()
	l.round.counts.succeeded.Add(l.succeeded)
	l.succeeded = 0
	n := l.finished
	l.finished = 0
	return l.round.credit(n)
}

func (l *ledger) settleRows() {
	for i := 0; i < len(l.entries) && l.entries[i].row != nil; i++ {
		e := &l.entries[i]
		e.row.Ran(e.count, e.run, e.queue)
		*e = entry{}
	}
}

func (l *ledger) settleChunk() {
	if l.inChunk > 0 {
		l.chunk.Drop(l.inChunk)
	}
	l.chunk, l.inChunk = nil, 0
}
