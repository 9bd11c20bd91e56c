package engine

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// A task that waits for its own nested group lends its place to a helper, which runs that group's tasks. Go
// switches to the helper and back without leaving the core. Running them on the waiter's own goroutine would be
// a little faster, but a task could then end the wrong goroutine with Goexit, or run on a thread that its parent has locked.
//
// Each executor keeps its helper, so a recursion reuses one goroutine for each level. A waiter
// whose group is cancelled abandons the helper, because it has overdue tasks to name. That helper stops after its task.

// helper is an executor that runs one round's tasks at a time.
type helper struct {
	executor cpuExecutor
	// first brings a round's first task, and is closed to stop the helper.
	first chan *graph.Task
	// back gets one token from whoever changes the state from working.
	back  chan struct{}
	state atomic.Int32
}

const (
	helperIdle int32 = iota
	helperWorking
	helperAbandoned
)

// maxKeptDepth bounds the levels of recursion whose helpers are kept.
const maxKeptDepth = 64

// help runs what it can of a nested round's tasks in the enclosing task's place. The round's submitter must have paused.
func (r *round) help() {
	g := r.group
	if g.scope == nil || g.scope.executor.rt != g.rt || !g.scope.executor.beginLending() {
		return
	}
	e := g.scope.executor
	defer e.lending.Store(false)
	t := g.rt.workers.NextOwn(&r.feed, nil, g.scope.began)
	if t == nil {
		return
	}
	h := e.helper.Swap(nil)
	if h == nil {
		h = g.rt.helpers.get(g.rt)
	}
	h.state.Store(helperWorking)
	r.helper.Store(h)
	h.first <- t
	h.await(g)
	r.helper.Store(nil)
	switch {
	case h.state.Load() == helperAbandoned:
	case g.scope.level > maxKeptDepth:
		close(h.first)
	default:
		e.keep(h)
	}
}

// beginLending reports whether the executor has a worker's place, which the caller may then lend.
func (e *cpuExecutor) beginLending() bool {
	return e.pool == nil && e.blocked.Load() == 0 && !e.lending.Swap(true)
}

// await returns when the helper has run out of tasks, or has been abandoned.
func (h *helper) await(g *group) {
	if g.cancelled() { // its interruption may have come too soon to find the helper
		h.abandon()
	}
	if g.done == nil {
		<-h.back
		return
	}
	select {
	case <-h.back:
	case <-g.done:
		h.abandon()
		<-h.back
	}
}

func (h *helper) abandon() {
	if h.state.CompareAndSwap(helperWorking, helperAbandoned) {
		h.back <- struct{}{}
	}
}

// next returns the task to run after one of a round's that has released some others.
func (h *helper) next(r *round, released []*graph.Task) *graph.Task {
	rt := h.executor.rt
	own := released[:0]
	abandoned := h.state.Load() == helperAbandoned
	for _, t := range released {
		if callOf(t).round == r && !abandoned {
			own = append(own, t)
		} else {
			rt.workers.Push(t)
		}
	}
	if abandoned {
		return nil
	}
	return rt.workers.NextOwn(&r.feed, own, h.executor.now)
}

// rest gives the place back, and returns the first task of the next round, or nil if the helper must stop.
func (h *helper) rest() *graph.Task {
	if !h.state.CompareAndSwap(helperWorking, helperIdle) {
		return nil
	}
	h.back <- struct{}{}
	return <-h.first
}

// keep stores an idle helper. The waiter may be a goroutine that has outlived the executor. It stores and
// then reads stopped, and the executor does the reverse, so one of them passes the helper on.
func (e *cpuExecutor) keep(h *helper) {
	e.helper.Store(h)
	if e.stopped.Load() {
		e.passOnHelper()
	}
}

func (e *cpuExecutor) passOnHelper() {
	if h := e.helper.Swap(nil); h != nil {
		e.rt.helpers.put(h, e.rt.config.Workers)
	}
}

// idleHelpers are those whose executors have stopped. Each still has its own.
type idleHelpers struct {
	mu     sync.Mutex
	idle   []*helper
	closed bool
}

func (l *idleHelpers) get(rt *Runtime) *helper {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.idle) - 1; last >= 0 {
		h := l.idle[last]
		l.idle[last], l.idle = nil, l.idle[:last]
		return h
	}
	h := &helper{first: make(chan *graph.Task, 1), back: make(chan struct{}, 1)}
	h.executor.rt, h.executor.helps = rt, h
	h.executor.start(nil, nil)
	return h
}

func (l *idleHelpers) put(h *helper, most int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || len(l.idle) >= most {
		close(h.first)
		return
	}
	l.idle = append(l.idle, h)
}

func (l *idleHelpers) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, h := range l.idle {
		close(h.first)
	}
	l.idle, l.closed = nil, true
}
