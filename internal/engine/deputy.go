package engine

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/scratch"
)

// A task that waits for its own nested group lends its place to a deputy, which runs that group's tasks. Go
// switches to the deputy and back without leaving the core. Running them on the waiter's own goroutine would be
// a little faster, but a task could then end the wrong goroutine with Goexit, or run on a thread that its parent has locked.
//
// Each executor keeps its deputy, so a recursion reuses one goroutine for each level. A waiter
// whose group is cancelled abandons the deputy, because it has overdue tasks to name. So does one whose deputy's task
// waits long for another group. That deputy stops after its task.

// deputy is an executor that runs one round's tasks at a time.
type deputy struct {
	executor cpuExecutor
	// first brings a round's first task, and is closed to stop the deputy.
	first chan *graph.Task
	// back gets one token from whoever changes the state from working.
	back  chan struct{}
	state atomic.Int32
}

const (
	deputyIdle int32 = iota
	deputyWorking
	deputyAbandoned
)

// maxKeptDepth bounds the levels of recursion whose deputies are kept.
const maxKeptDepth = 64

// lendPlace has a deputy run what it can of a nested round's tasks in the enclosing task's place. The round's submitter must have paused.
func (r *round) lendPlace() {
	g := r.group
	if g.scope == nil || g.scope.executor.rt != g.rt || g.cancelled() || !g.scope.executor.beginLending() {
		return
	}
	e := g.scope.executor
	defer e.lending.Store(false)
	t := g.rt.workers.NextOwn(&r.feed, nil, g.scope.began)
	if t == nil {
		return
	}
	d := e.deputy.Swap(nil)
	if d == nil {
		d = g.rt.deputies.get(g.rt)
	}
	d.state.Store(deputyWorking)
	r.deputy.Store(d)
	d.first <- t
	d.await(g)
	r.deputy.Store(nil)
	switch {
	case d.state.Load() == deputyAbandoned:
	case g.scope.level > maxKeptDepth:
		close(d.first)
	default:
		e.keep(d)
	}
}

// beginLending reports whether the executor has a worker's place, which the caller may then lend.
func (e *cpuExecutor) beginLending() bool {
	return e.pool == nil && e.blocked.Load() == 0 && !e.lending.Swap(true)
}

// await returns when the deputy has run out of tasks, or has been abandoned.
func (d *deputy) await(g *group) {
	if g.cancelled() { // its interruption may have come too soon to find the deputy
		d.abandon()
	}
	if g.done == nil {
		<-d.back
		return
	}
	select {
	case <-d.back:
	case <-g.done:
		d.abandon()
		<-d.back
	}
}

func (d *deputy) abandon() {
	if d.state.CompareAndSwap(deputyWorking, deputyAbandoned) {
		d.back <- struct{}{}
	}
}

// abandonDeputies sends whoever has lent a place to some tasks' rounds on to an ordinary wait, which the search for a cycle can see.
func abandonDeputies(tasks []*graph.Task) {
	for _, t := range tasks {
		if d := callOf(t).round.deputy.Load(); d != nil {
			d.abandon()
		}
	}
}

// next returns the task to run after one of a round's that has released some others.
func (d *deputy) next(r *round, released []*graph.Task) *graph.Task {
	rt := d.executor.rt
	own := released[:0]
	abandoned := d.state.Load() == deputyAbandoned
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
	return rt.workers.NextOwn(&r.feed, own, d.executor.now)
}

// rest gives the place back, and returns the first task of the next round, or nil if the deputy must stop.
func (d *deputy) rest() *graph.Task {
	if !d.state.CompareAndSwap(deputyWorking, deputyIdle) {
		return nil
	}
	d.back <- struct{}{}
	return <-d.first
}

// keep stores an idle deputy. The waiter may be a goroutine that has outlived the executor. It stores and
// then reads stopped, and the executor does the reverse, so one of them passes the deputy on.
func (e *cpuExecutor) keep(d *deputy) {
	e.deputy.Store(d)
	if e.stopped.Load() {
		e.passOnDeputy()
	}
}

func (e *cpuExecutor) passOnDeputy() {
	if d := e.deputy.Swap(nil); d != nil {
		e.rt.deputies.put(d, e.rt.config.Workers)
	}
}

// idleDeputies are those whose executors have stopped. Each still has its own.
type idleDeputies struct {
	mu     sync.Mutex
	idle   []*deputy
	closed bool
}

func (l *idleDeputies) get(rt *Runtime) *deputy {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.idle) - 1; last >= 0 {
		d := l.idle[last]
		l.idle[last], l.idle = nil, l.idle[:last]
		return d
	}
	d := &deputy{first: make(chan *graph.Task, 1), back: make(chan struct{}, 1)}
	d.executor.rt, d.executor.asDeputy = rt, d
	d.executor.released = scratch.List[*graph.Task]()
	d.executor.start(nil, nil)
	return d
}

func (l *idleDeputies) put(d *deputy, most int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || len(l.idle) >= most {
		close(d.first)
		return
	}
	l.idle = append(l.idle, d)
}

func (l *idleDeputies) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, d := range l.idle {
		close(d.first)
	}
	l.idle, l.closed = nil, true
}
