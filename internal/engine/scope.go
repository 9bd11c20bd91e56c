package engine

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/memory/loan"
	"github.com/starling-go/starling/internal/scheduling/cores"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// scope is a running task that has opened groups. They end when it does. scope_data.go says which data they may use.
type scope struct {
	executor *cpuExecutor
	parent   *scope
	// task may be used only while one of the scope's rounds is open. round and taskID name it, as serial does in a trace, and began is when it started.
	task   *graph.Task
	round  *round
	taskID uint64
	serial uint64
	began  time.Duration
	level  uint16
	// nest is where the workers find the groups' tasks.
	nest *cores.Nest
	// arguments are the task's own data, whose memory it lends on through loans. That table is made when it is first needed.
	arguments []argument
	loans     atomic.Pointer[loan.Table]
	// interrupted says that the task's group has been shut, ended that the task has returned, and drained that its groups have finished too.
	interrupted, ended, drained atomic.Bool
	// previous and next link the scope into its round's list.
	previous, next *scope

	mu     sync.Mutex
	rounds []*round
	// closing refuses new rounds while the last ones drain.
	closing bool
	// firstRound spares most scopes the allocation of their list.
	firstRound [1]*round
}

// argument is some data of a task that is running on the CPU.
type argument struct {
	// handle is nil for scratch and for a reduction's copy, which are the task's alone.
	handle     *access.Handle
	buffer     *coherence.Buffer
	view       access.View
	start, end uintptr
	writable   bool
}

func newScope(e *cpuExecutor, t *graph.Task) *scope {
	r := callOf(t).round
	s := &scope{executor: e, parent: r.group.scope, task: t, round: r, taskID: t.ID, serial: t.Ref().Serial(), began: e.now, level: t.Depth}
	switch {
	case e.worker != nil:
		s.nest = e.worker.Nest()
	case e.asDeputy != nil:
		s.nest = r.feed.Nest
	default:
		s.nest = e.rt.workers.AnyNest()
	}
	s.rounds = s.firstRound[:0]
	if s.level < math.MaxUint16 {
		s.level++
	}
	s.arguments = appendArguments(make([]argument, 0, len(t.Uses)), t)
	r.addScope(s)
	return s
}

// nestIn returns the nest for a group of some runtime, which need not be the task's.
func (s *scope) nestIn(rt *Runtime) *cores.Nest {
	if rt == s.executor.rt {
		return s.nest
	}
	return rt.workers.AnyNest()
}

// interrupt cancels the groups that inherit their cancellation.
func (s *scope) interrupt() {
	s.interrupted.Store(true)
	for _, r := range s.openRounds() {
		if r.group.inherits {
			r.interrupt()
		}
	}
}

func (s *scope) openRounds() []*round {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rounds)
}

func (s *scope) table() *loan.Table {
	if s.loans.Load() == nil {
		s.loans.CompareAndSwap(nil, loan.NewTable(1))
	}
	return s.loans.Load()
}

func appendArguments(arguments []argument, t *graph.Task) []argument {
	for _, use := range t.Uses {
		if use.Mode == 0 {
			continue
		}
		a := argument{buffer: use.Buffer, view: *use.Ref.View, start: uintptr(use.Ref.View.Base), writable: use.Mode != access.Read}
		a.end = a.start + uintptr(a.view.Span)*use.Buffer.Elem.Size()
		if use.Mode&(access.Private|access.Reduces) == 0 {
			a.handle = use.Ref.Handle
		}
		arguments = append(arguments, a)
	}
	return arguments
}

// contains reports whether a stretch of memory begins in one of the argument's rows, and ends no later than the last.
func (a *argument) contains(start, size uintptr) bool {
	if start < a.start || a.end < start+size {
		return false
	}
	at := int(start - a.start)
	return !a.view.Gaps || a.view.InBytes(int(a.buffer.Elem.Size())).Touches(at, at+1)
}

func (s *scope) depth() uint16 {
	if s == nil {
		return 0
	}
	return s.level
}

// isWithin reports whether s, which may be nil, is another scope or is nested in that.
func (s *scope) isWithin(other *scope) bool {
	for s != nil && s != other {
		s = s.parent
	}
	return s != nil
}

// lineage returns the scope's task and those that it is nested in. s may be nil.
func (s *scope) lineage() (tasks []*graph.Task) {
	for ; s != nil; s = s.parent {
		tasks = append(tasks, s.task)
	}
	return tasks
}

// lender returns the table in which a stretch of memory is lent, and whether it may be written.
func (s *scope) lender(start, size uintptr) (table *loan.Table, writable bool) {
	for ; s != nil; s = s.parent {
		for i := range s.arguments {
			if a := &s.arguments[i]; a.contains(start, size) {
				return s.table(), a.writable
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
	s.round.removeScope(s)
	s.ended.Store(true)
	s.drained.Store(true)
	return err
}

// openScope returns the scope of the running task, nil unless c is that task's context.
func (e *cpuExecutor) openScope(c *taskContext) *scope {
	e.mu.Lock()
	defer e.mu.Unlock()
	t := e.holdTask()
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
