package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/clock"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/cores"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/fault"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/telemetry"
)

const cpuName = device.CPU

// executor is a goroutine that runs tasks on the CPU.
type executor struct {
	rt *Runtime
	// worker is nil on the sideline.
	worker *cores.Worker
	// sideline is the one that it serves, if it is no worker.
	sideline *cores.Sideline
	// task is the latest to have started. It stays while its nested groups drain.
	task *graph.Task
	// context is that task's. contexts is the block that it is in, for an executor with no seat.
	context  *taskContext
	contexts *contextHeader
	// now is the end of the last task, which serves as the start of the next.
	now      time.Duration
	released []*graph.Task
	feed     *cores.Feed // the last task's
	ledger   ledger
	span     telemetry.Span // the running task's
	inputs   []inputCopy    // in checking mode

	// Any goroutine with the task's context may open a nested group. It sets nested
	// and then reads running; the executor clears running and then reads nested. So
	// either the opener finds the task gone, or the executor waits for mu and ends the scope.
	running atomic.Pointer[graph.Task]
	nested  atomic.Bool
	mu      sync.Mutex
	scope   *scope
	// blocked counts the goroutines that wait on the running task's behalf. Guarded by mu.
	blocked int
	_       [64]byte
}

func newExecutor(rt *Runtime, w *cores.Worker) *executor {
	// Together the workers hold back at most a quarter of a window.
	return &executor{rt: rt, worker: w, ledger: ledger{limit: uint64(rt.config.Window / (4 * rt.config.Workers))}}
}

// newSideline returns one whose tasks each get an executor.
func (rt *Runtime) newSideline(places int) (s *cores.Sideline) {
	s = cores.NewSideline(places, func(t *graph.Task) {
		e := newExecutor(rt, nil)
		e.sideline = s
		e.start(t, nil)
	})
	return s
}

// start serves on a new goroutine, beginning with t if it is not nil. If abort
// is not nil, that is how t ended on the last goroutine.
func (e *executor) start(t *graph.Task, abort error) {
	e.rt.goroutines.Go(func() {
		defer e.enrol()()
		// One deferred call here costs less than one for each task, and catches Goexit too.
		defer func() {
			if t := e.running.Load(); t != nil {
				e.start(t, fault.Recovered("it", recover()))
			}
		}()
		if abort != nil {
			e.conclude(t, abort)
			t = e.next()
		}
		e.serve(t)
	})
}

func (e *executor) serve(t *graph.Task) {
	for {
		for e.now = clock.Now(); t != nil; t = e.next() {
			e.execute(t)
		}
		if e.worker != nil {
			if t = e.worker.Glance(e.now); t != nil {
				continue
			}
		}
		if e.ledger.settle(true); e.worker == nil {
			return
		}
		if t = e.worker.Search(); t == nil {
			return
		}
	}
}

// next hands on the tasks that the last one released, and returns one to run.
func (e *executor) next() *graph.Task {
	plain := e.released[:0]
	for _, t := range e.released {
		switch {
		case !t.Plain && !e.rt.forHost(t, nil):
		case e.worker != nil && (t.Plain || staysLocal(t)):
			plain = append(plain, t)
		default:
			e.rt.queueOnHost(t)
		}
	}
	e.released = e.released[:0]
	if e.worker == nil {
		e.ledger.settle(false)
		return e.sideline.Next()
	}
	return e.worker.Next(plain, e.feed, e.now)
}

func (e *executor) execute(t *graph.Task) {
	c := callOf(t)
	e.feed = &c.round.feed
	e.ledger.open(c.round)
	if c.message != nil {
		e.carry(t)
		return
	}
	if t.Route != nil && !e.keep(t) {
		return
	}
	if mark := c.veto(t); mark != nil {
		e.finish(t, mark)
		return
	}
	if c.frees {
		t.Uses[0].Buffer.Release()
		e.finish(t, nil)
		return
	}
	if c.salvage != nil {
		e.finish(t, c.salvage.run(c, t))
		return
	}
	if c.visit != nil && !c.visit.begin() {
		e.finish(t, c.abandoned())
		return
	}
	if !c.round.group.beginChanges(t.Uses) {
		e.finish(t, c.cancel(t.Label))
		return
	}
	for _, use := range t.Uses {
		if !use.Buffer.ReadyOnHost(use.Mode) && !c.hints() {
			if !e.takeHost(t) {
				return
			}
			break
		}
	}
	if c.chore != nil {
		started := clock.Now()
		c.chore.onHost(t)
		e.now = clock.Now()
		e.finishRun(t, nil, started)
		return
	}
	if e.rt.config.Check {
		e.beginCheck(t)
	}
	e.context = e.newContext(c.round)
	ctx := context.Context(e.context)
	if e.rt.observer.watching.Load() {
		ctx = e.watchStart(ctx, t)
	}
	e.task = t
	e.running.Store(t)
	switch {
	case c.folds != nil:
		e.conclude(t, c.folds.onHost(ctx, t))
	case c.plan.Chooses:
		e.conclude(t, routeOf(t).Target.Func.Run(ctx, t.Args))
	default:
		e.conclude(t, c.codelet.Funcs[0].Run(ctx, t.Args))
	}
}

// takeHost reports whether the task can run now. If not, it has failed, or comes back when its data is ready.
func (e *executor) takeHost(t *graph.Task) bool {
	taken, err := coherence.TakeHost(t.Uses)
	if err != nil {
		e.finish(t, callOf(t).fail(t.Label, cpuName, err))
	} else if !taken {
		e.rt.fetchToHost(t)
	}
	return taken
}

// conclude ends a task that has run.
func (e *executor) conclude(t *graph.Task, err error) {
	e.running.Store(nil)
	if e.nested.Load() {
		err = e.closeScope(err)
	}
	if e.rt.config.Check {
		err = e.endCheck(err)
	}
	c, started := callOf(t), e.now
	e.now = clock.Now()
	e.ledger.ran(c.row, e.now-started, started-t.Ready)
	if err != nil {
		e.finishRun(t, c.fail(t.Label, cpuName, err), started)
		return
	}
	if c.plan.Chooses {
		routeOf(t).Observe(e.now - started)
	}
	e.finishRun(t, nil, started)
}

// finish ends a task that has not run.
func (e *executor) finish(t *graph.Task, mark *coherence.Mark) { e.finishRun(t, mark, 0) }

// finishRun ends a task whose outputs are on the host, or spoiled by mark.
func (e *executor) finishRun(t *graph.Task, mark *coherence.Mark, started time.Duration) {
	if e.rt.observer.watching.Load() {
		e.reportEnd(t, mark, started)
	}
	if mark != nil && started == 0 {
		markSkipped(t, mark)
	} else {
		e.rt.markOutputs(t, mark)
	}
	e.released = e.ledger.finish(t, mark, e.now, e.released)
}

// openScope returns the scope of the running task, nil unless c is that task's context.
func (e *executor) openScope(c *taskContext) *scope {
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

func (e *executor) closeScope(err error) error {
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
