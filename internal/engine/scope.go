package engine

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/loan"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// scope is a running task that has opened groups. They end when it does, and
// share no data with anything outside it, so they can never wait for it.
type scope struct {
	executor *cpuExecutor
	parent   *scope
	level    uint16
	// owner is the outermost round's ID. Nested groups share that round's slot in the fair queue.
	owner uint64
	// spans are the task's own slices, which it lends on through loans.
	spans []span
	loans *loan.Table
	// ended says that the task has returned, and drained that its groups have finished too.
	ended, drained atomic.Bool

	mu     sync.Mutex
	rounds []*round
	// closing refuses new rounds while the last ones drain.
	closing bool
}

type span struct {
	start, end uintptr
	writable   bool
}

func newScope(e *cpuExecutor, t *graph.Task) *scope {
	r := callOf(t).round
	s := &scope{executor: e, parent: r.group.scope, level: t.Depth, owner: r.feed.Owner, loans: loan.NewTable(1)}
	if s.level < math.MaxUint16 {
		s.level++
	}
	s.spans = spansOf(t)
	return s
}

// spansOf returns the memory of a task that is running on the CPU.
func spansOf(t *graph.Task) (spans []span) {
	for _, use := range t.Uses {
		if start := uintptr(use.Ref.View.Base); use.Mode != 0 {
			spans = append(spans, span{start, start + uintptr(use.Ref.View.Span)*use.Buffer.Elem.Size(), use.Mode != access.Read})
		}
	}
	return spans
}

func (s span) contains(start, size uintptr) bool { return s.start <= start && start+size <= s.end }

func (s *scope) depth() uint16 {
	if s == nil {
		return 0
	}
	return s.level
}

// lender returns the table in which a stretch of memory is lent, and whether it may be written.
func (s *scope) lender(start, size uintptr) (table *loan.Table, writable bool) {
	for ; s != nil; s = s.parent {
		for _, own := range s.spans {
			if own.contains(start, size) {
				return s.loans, own.writable
			}
		}
	}
	return loan.Process, true
}

// add enters a round, unless the task has returned.
func (s *scope) add(r *round) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		s.ended.Store(true)
		return false
	}
	s.rounds = append(s.rounds, r)
	return true
}

func (s *scope) remove(r *round) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.Index(s.rounds, r); at >= 0 {
		s.rounds = slices.Delete(s.rounds, at, at+1)
	}
}

// end finishes the rounds that the task left unwaited, and returns its error
// with theirs. If the task failed, they are cancelled.
func (s *scope) end(err error) error {
	s.mu.Lock()
	s.closing = true
	left := slices.Clone(s.rounds)
	s.mu.Unlock()
	failed := err != nil
	for _, r := range left {
		if failed {
			r.group.cancel()
		}
	}
	for _, r := range left {
		if r.group.awaitEnd(r) {
			if failed {
				r.group.keepUnreported(r)
			} else if !r.reported {
				err = join(err, r.report)
				r.reported = true
			}
			r.group.mu.Unlock()
		}
	}
	s.ended.Store(true)
	s.drained.Store(true)
	return err
}

// openScope returns the scope of the running task, nil unless c is that task's context.
func (e *cpuExecutor) openScope(c *taskContext) *scope {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.nested.Store(true)
	t := e.running.Load()
	if t == nil || e.context != c {
		return nil
	}
	if e.scope == nil {
		e.scope = newScope(e, t)
	}
	return e.scope
}

// closeScope ends the scope of a task that has returned err, if it has one, and returns the task's error.
func (e *cpuExecutor) closeScope(err error) error {
	e.mu.Lock()
	s := e.scope
	e.scope = nil
	e.nested.Store(false)
	e.mu.Unlock()
	if s == nil {
		return err
	}
	return s.end(err)
}
