package engine

import (
	"math"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/graph"
)

// A task that waits for other tasks must give up its place, or they may never run.
//
// Whoever waits on a nested group acts for the enclosing task, so that place is
// given up at once. But a task can also wait on any other group, and nothing in the
// call says that it is a task. Only the goroutine's ID tells, which is slow to get,
// so it is asked after a wait has lasted a while. Such a wait can close a cycle,
// so these waits are listed, and the one that finds itself in a cycle fails.
const (
	firstLook = 10 * time.Millisecond
	// nextLook repeats the search for a cycle, which a later submission may close.
	nextLook = 50 * time.Millisecond
)

var (
	stallsMu sync.Mutex
	stalls   = map[*stall]bool{}
)

// stall is one goroutine's wait for some of a round's tasks.
type stall struct {
	// woken and timer outlast the wait, so that a full window allocates nothing.
	woken chan struct{}
	timer *time.Timer

	round *round
	// only, if not nil, is the one call that is waited for.
	only  *call
	slept bool
	done  <-chan struct{}
	// overdue rings once a cancelled group has had patience to end, which then doubles.
	overdue  <-chan time.Time
	patience time.Duration
	// enclosing and caller have given up their places.
	enclosing, caller *executor
	// tasks cannot finish until the wait does.
	tasks []*graph.Task
}

func newStall(r *round, only *call) *stall {
	s, reused := r.group.rt.spareStalls.Get().(*stall)
	if !reused {
		s = &stall{woken: make(chan struct{}, 1), timer: time.NewTimer(math.MaxInt64)}
	}
	s.round, s.only = r, only
	return s
}

// needs reports whether the wait lasts until t has finished.
func (s *stall) needs(t *graph.Task) bool {
	return callOf(t) == s.only || s.only == nil && callOf(t).round == s.round
}

// sleep returns when woken is ready or something else has changed, or false if the wait can never end.
func (s *stall) sleep(woken <-chan struct{}) bool {
	g := s.round.group
	if !s.slept {
		s.slept, s.done = true, g.done
		s.timer.Reset(firstLook)
		if g.scope != nil {
			s.enclosing = g.scope.executor
			s.enclosing.block()
		}
	}
	if s.overdue == nil && g.cancelled() {
		s.patience = max(grace, 2*s.patience)
		s.overdue = time.After(s.patience)
	}
	var poll <-chan time.Time
	if s.round.leaving.Load() && s.round.enqueued.Load() > 0 { // nothing tells when a device turns to another group's kernel
		poll = time.After(devicePatience)
	}
	select {
	case <-woken:
	case <-poll:
		s.round.impatient.Store(true)
	case <-s.overdue:
		s.overdue = nil
		s.round.nameOverdue()
	case <-s.done:
		s.done = nil
		s.round.unpark()
	case <-s.timer.C:
		return s.look()
	}
	return true
}

func (s *stall) look() bool {
	if s.caller == nil {
		caller := callingExecutor()
		if caller == nil || caller == s.enclosing {
			return true
		}
		s.caller, s.tasks = caller, caller.lineage()
		caller.block()
	}
	s.timer.Reset(nextLook)
	s.round.group.rt.linkAll()
	stallsMu.Lock()
	defer stallsMu.Unlock()
	if stalls[s] = true; s.waitsFor(s, map[*stall]bool{}) {
		delete(stalls, s) // so that no other wait in the cycle fails too
		return false
	}
	return true
}

// linkAll makes every edge visible.
func (rt *Runtime) linkAll() {
	for _, r := range rt.rounds.all() {
		rt.dispatchAll(r.feed.LinkAll(nil))
	}
}

func (s *stall) waitsFor(goal *stall, seen map[*stall]bool) bool {
	seen[s] = true
	for other := range stalls {
		if (other == goal || !seen[other]) && s.heldUpBy(other) && (other == goal || other.waitsFor(goal, seen)) {
			return true
		}
	}
	return false
}

func (s *stall) heldUpBy(other *stall) bool {
	for t := range graph.Downstream(other.tasks) {
		if s.needs(t) {
			return true
		}
	}
	return false
}

func (s *stall) end() {
	s.timer.Stop()
	if s.enclosing != nil {
		s.enclosing.unblock()
	}
	if s.caller != nil {
		stallsMu.Lock()
		delete(stalls, s)
		stallsMu.Unlock()
		s.caller.unblock()
	}
	rt := s.round.group.rt
	*s = stall{woken: s.woken, timer: s.timer}
	rt.spareStalls.Put(s)
}
