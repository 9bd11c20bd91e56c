package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/fault"
)

// grace is how long a cancelled group's tasks may take to end before the running tasks that hold them up are named.
const grace = 100 * time.Millisecond

// nameOverdue reports the running tasks of a cancelled round. Its error names no task of another group.
func (r *round) nameOverdue() {
	rt := r.group.rt
	if r.isMidRecursion() {
		return
	}
	blockers := rt.findRunning(runningFilter{only: r})
	if len(blockers) > 0 && !r.overdue.Swap(true) {
		for _, s := range blockers {
			err := fmt.Errorf("%w, and the task was still running after %v; %s",
				r.group.cancellation(), s.For.Round(time.Millisecond), Followers(s.own.count, s.own.names))
			r.addCause(nil, rt.describe(s.Codelet, s.Label, s.Device, err))
		}
	}
	rt.tellOverdue(blockers, &r.group.book)
}

// isMidRecursion reports whether the round is nested, and its running tasks only wait for cancelled rounds of their own. Those name what holds
// them up. A search of all running tasks at every level would make a deep recursion take quadratic time to cancel.
func (r *round) isMidRecursion() bool {
	if r.group.scope == nil || r.enqueued.Load() > 0 {
		return false
	}
	var waiting int32
	for _, s := range r.listScopes() {
		if s.executor.blocked.Load() > 0 && slices.ContainsFunc(s.openRounds(), func(inner *round) bool { return inner.group.cancelled() }) {
			waiting++
		}
	}
	return waiting >= r.entered.Load()
}

func (rt *Runtime) tellOverdue(blockers []runningTask, book *tally.Book) {
	if rt.config.Overdue == nil {
		return
	}
	for _, running := range withStacks(blockers) {
		if abort := fault.Contain("Config.Overdue", func() { rt.config.Overdue(running) }); abort != nil {
			book.Warn(abort.Error())
		}
	}
}

// leftBehind is the rounds that have ended early, and still have tasks.
type leftBehind struct {
	unfinished sync.WaitGroup

	mu sync.Mutex
	// since has the time at which each round ended.
	since map[*round]time.Time
	// emptied is nil unless a goroutine is watching them, which stops when it is closed.
	emptied chan struct{}
}

// leaveBehind adds a round. One goroutine watches them all, so a storm of timeouts costs one look at the graph.
func (rt *Runtime) leaveBehind(r *round) {
	l := &rt.leftBehind
	l.unfinished.Add(1)
	if rt.config.Overdue == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.emptied == nil {
		emptied := make(chan struct{})
		l.since, l.emptied = map[*round]time.Time{}, emptied
		rt.goroutines.Go(func() { rt.watchLeftBehind(emptied) })
	}
	l.since[r] = time.Now()
}

func (l *leftBehind) remove(r *round) {
	defer l.unfinished.Done()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.since, r)
	if len(l.since) == 0 && l.emptied != nil {
		close(l.emptied)
		l.emptied = nil
	}
}

// late returns the rounds that are past their grace.
func (l *leftBehind) late() map[*round]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	late := map[*round]bool{}
	for r, since := range l.since {
		if time.Since(since) >= grace {
			late[r] = true
		}
	}
	return late
}

func (rt *Runtime) watchLeftBehind(emptied <-chan struct{}) {
	patience := grace
	for {
		select {
		case <-emptied:
			return
		case <-time.After(patience):
		}
		blockers := rt.blockers(rt.leftBehind.late())
		rt.tellOverdue(blockers, &rt.book)
		if len(blockers) > 0 {
			patience *= 2
		} else {
			patience = grace
		}
	}
}

// blockers returns the running tasks that keep some rounds from retiring. Even a cancelled task needs a place, to end it.
func (rt *Runtime) blockers(late map[*round]bool) []runningTask {
	if len(late) == 0 {
		return nil
	}
	var awaited, onWorkers, inBlockingPool []runningTask
	for _, s := range rt.findRunning(runningFilter{late: late}) {
		switch {
		case s.holdsUp:
			awaited = append(awaited, s)
		case s.takesPlace && s.executor.pool == nil:
			onWorkers = append(onWorkers, s)
		case s.takesPlace && s.executor.pool == rt.blocking:
			inBlockingPool = append(inBlockingPool, s)
		}
	}
	switch {
	case len(awaited) > 0:
		return awaited
	case rt.waitForBlockingPool(late):
		return inBlockingPool
	case len(onWorkers) >= rt.config.Workers:
		return onWorkers
	}
	return nil
}

// waitForBlockingPool reports whether one of some rounds cannot retire before a task gets a place there.
func (rt *Runtime) waitForBlockingPool(rounds map[*round]bool) (waits bool) {
	rt.blocking.Inspect(func(waiting []*graph.Task) {
		for t := range graph.Downstream(waiting) {
			waits = waits || rounds[callOf(t).round]
		}
	})
	return waits
}
