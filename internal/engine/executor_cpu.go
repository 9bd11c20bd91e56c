package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/telemetry"
	"github.com/starling-go/starling/internal/scheduling/cores"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/fault"
	"github.com/starling-go/starling/internal/support/ordered"
	"github.com/starling-go/starling/internal/support/scratch"
)

const cpuName = device.CPU

// cpuExecutor is a goroutine that runs tasks on the CPU.
type cpuExecutor struct {
	rt *Runtime
	// An executor takes its tasks from a worker or a blocking pool, or else is a deputy's.
	worker   *cores.Worker
	pool     *cores.BlockingPool
	asDeputy *deputy
	// wakeup brings a task from the pool.
	wakeup chan *graph.Task
	// started counts the tasks that the executor has started.
	started uint64
	// task is the latest to have started. It stays while its nested groups drain.
	task *graph.Task
	// context is that task's. contexts is the block that holds it, for an executor that has no seat.
	context  *taskContext
	contexts *contextHeader
	// now is the end of the last task, which serves as the start of the next, and lastRun how long that ran.
	now, lastRun time.Duration
	// released are the successors that the last task released, and round is its round.
	released []*graph.Task
	round    *round
	ledger   ledger
	span     telemetry.Span // the running task's
	inputs   []inputCopy    // in checking mode
	kernel   gokernel.Task

	// running is the count of started tasks while the latest runs, and otherwise 0.
	//
	// Any goroutine with the task's context may open a nested group. It sets nested
	// and then reads running; the executor clears running and then reads nested. So
	// either the opener finds the task gone, or the executor waits for mu and ends the scope.
	running atomic.Uint64
	nested  atomic.Bool
	mu      sync.Mutex
	scope   *scope
	// blocked counts the goroutines that wait on the running task's behalf. It changes under mu.
	blocked atomic.Int32
	// lending says that one of them has lent the place to a deputy. Between such waits, deputy keeps that until the executor has stopped.
	lending, stopped atomic.Bool
	deputy           atomic.Pointer[deputy]
	_                [64]byte
}

// newWorkers returns a pool whose workers each have an executor.
func (rt *Runtime) newWorkers() *cores.Pool {
	return cores.NewPool(rt.config.Workers, func(w *cores.Worker) {
		e := &cpuExecutor{rt: rt, worker: w, released: scratch.List[*graph.Task]()}
		e.start(nil, nil)
	})
}

// newBlockingPool returns a pool that starts an executor for each of its places.
func (rt *Runtime) newBlockingPool(places int) (pool *cores.BlockingPool) {
	pool = cores.NewBlockingPool(places, func(t *graph.Task) {
		e := &cpuExecutor{rt: rt, pool: pool, wakeup: make(chan *graph.Task, 1), released: scratch.List[*graph.Task]()}
		e.start(t, nil)
	})
	return pool
}

// start serves on a new goroutine, beginning with t if it is not nil. If abort
// is not nil, that is how t ended on the last goroutine.
func (e *cpuExecutor) start(t *graph.Task, abort error) {
	e.rt.goroutines.Go(func() {
		unregister := e.register()
		defer unregister()
		// One deferred call here costs less than one for each task, and catches Goexit too.
		defer func() {
			if e.running.Load() != 0 {
				e.start(e.task, fault.Recovered("it", recover()))
			}
		}()
		if abort != nil {
			e.conclude(t, abort)
			t = e.next()
		} else if e.asDeputy != nil {
			t = <-e.asDeputy.first
		}
		e.serve(t)
		e.stopped.Store(true)
		e.passOnDeputy()
	})
}

// serve runs tasks, beginning with t if it is not nil, until the executor must stop.
func (e *cpuExecutor) serve(t *graph.Task) {
	for {
		e.now = clock.Now()
		for ; t != nil; t = e.next() {
			c := callOf(t)
			e.round = c.round
			e.ledger.open(c.round)
			c.kind.run(e, t)
		}
		t = e.awaitTask()
		if t == nil {
			return
		}
	}
}

// runHere makes the caller the executor of one of the runtime's own tasks, which has reached stageOnHost.
func (rt *Runtime) runHere(t *graph.Task) {
	e, c := &cpuExecutor{rt: rt}, callOf(t)
	e.ledger.open(c.round)
	c.kind.run(e, t)
	rt.dispatchAll(e.released)
	e.ledger.settle(false)
}

// awaitTask is for an executor that has no task at hand. It returns nil if the executor must stop.
func (e *cpuExecutor) awaitTask() *graph.Task {
	if e.worker != nil {
		if t := e.worker.TryNext(e.now); t != nil {
			return t
		}
	}
	e.ledger.settle(e.asDeputy == nil)
	e.round = nil
	switch {
	case e.worker != nil:
		return e.worker.Search(e.lastRun)
	case e.asDeputy != nil:
		return e.asDeputy.rest()
	}
	return e.pool.Rest(e.wakeup)
}

// next hands on the tasks that the last one released, and returns one to run.
func (e *cpuExecutor) next() *graph.Task {
	if len(e.released) == 1 && e.released[0].Plain && e.worker != nil && e.worker.GoesOn(e.now) {
		t := e.released[0]
		e.released = e.released[:0]
		return t
	}
	local := e.released[:0]
	var urgent *graph.Task // the one with the highest priority
	for _, t := range e.released {
		switch {
		case !t.Plain && !e.rt.advance(t, holder{}):
		case e.pool == nil && (t.Plain || t.Priority == 0 && staysLocal(t)):
			local = append(local, t)
		case e.worker == nil || !staysLocal(t):
			e.rt.queueOnHost(t)
		case urgent == nil:
			urgent = t
		case t.Priority > urgent.Priority:
			e.rt.queueOnHost(urgent)
			urgent = t
		default:
			e.rt.queueOnHost(t)
		}
	}
	e.released = e.released[:0]
	if urgent != nil {
		if e.worker.MayKeep(urgent, e.now) {
			e.worker.Queue(local)
			return urgent
		}
		e.rt.queueOnHost(urgent)
	}
	switch {
	case e.worker != nil:
		return e.worker.Next(local, &e.round.feed, e.now)
	case e.asDeputy != nil:
		return e.asDeputy.next(e.round, local)
	}
	e.ledger.settle(false)
	return e.pool.Next()
}

// staysLocal reports whether the worker that released a task that is not Plain may keep it, as far as its priority allows.
func staysLocal(t *graph.Task) bool {
	c := callOf(t)
	return c.queue == forWorkers && (!c.plan.Chooses || routeOf(t).Local)
}

// Each kind builds its run method from the methods below. One that reports false has ended the task, or handed it on.

// admit reports whether a task is to run on this executor.
func (e *cpuExecutor) admit(t *graph.Task) bool {
	if t.Route != nil {
		return e.admitRouted(t)
	}
	if mark := callOf(t).skipReason(t); mark != nil {
		e.skip(t, mark)
		return false
	}
	return true
}

// admitRouted is admit for a task that has a route. A place that was chosen before a device was built for or timed is chosen again.
func (e *cpuExecutor) admitRouted(t *graph.Task) bool {
	c, r := callOf(t), routeOf(t)
	if c.plan.Chooses && (!r.Committed() || r.Provisional) {
		moveOn(t, stageChoosing)
		if !e.rt.advance(t, holder{executor: true}) {
			return false
		}
	}
	e.now = clock.Now()
	mark := c.skipReason(t)
	if mark == nil && r.err == nil {
		r.err, r.device = r.takeHostCopies(t), cpuName
	}
	if mark == nil && r.err != nil && !c.hint {
		mark = c.fail(t.Label, r.device, r.err)
	}
	if mark != nil || r.err != nil {
		e.skip(t, mark)
		return false
	}
	for _, use := range t.Uses {
		use.Ref.View = &use.Buffer.View
	}
	return true
}

// takeData reports whether the host has the task's data, and may change its outputs.
func (e *cpuExecutor) takeData(t *graph.Task) bool {
	author := callOf(t).round.group.author.Load()
	for i := range t.Uses {
		if use := &t.Uses[i]; !use.Buffer.ReadyOnHost(use.Mode) || use.Lacks(author) {
			return e.takeDataSlowly(t)
		}
	}
	return true
}

// takeDataSlowly is takeData for a task that needs memory or copies, or is its group's first to change some shared data.
func (e *cpuExecutor) takeDataSlowly(t *graph.Task) bool {
	c := callOf(t)
	cancelled := false
	taken, err := coherence.TakeHost(t.Uses, func() bool {
		cancelled = !c.round.group.beginChanges(t.Uses)
		return !cancelled
	})
	switch {
	case err != nil:
		e.skip(t, c.fail(t.Label, cpuName, err))
	case cancelled:
		e.skip(t, c.cancel(t.Label))
	case !taken:
		e.rt.fetchToHost(t)
	}
	return taken
}

// begin returns the context for a function of the user's, whose outcome must then go to conclude.
func (e *cpuExecutor) begin(t *graph.Task) context.Context {
	if e.rt.config.Check {
		e.beginCheck(t)
	}
	e.context = e.newContext(callOf(t).round)
	ctx := context.Context(e.context)
	if e.rt.observer.watching.Load() {
		ctx = e.watchStart(ctx, t)
	}
	e.task = t
	e.started++
	ordered.Store(&e.running, e.started)
	return ctx
}

// holdTask returns the running task, or nil. It needs mu, and the task does not end until that is unlocked.
func (e *cpuExecutor) holdTask() *graph.Task {
	e.nested.Store(true)
	if e.running.Load() == 0 {
		return nil
	}
	return e.task
}

// conclude ends a task whose function has returned.
func (e *cpuExecutor) conclude(t *graph.Task, err error) {
	e.running.Store(0)
	if e.nested.Load() {
		err = e.closeScope(err)
	}
	if e.rt.config.Check {
		err = e.endCheck(err)
	}
	c, started := callOf(t), e.now
	e.now = clock.Now()
	e.lastRun = e.now - started
	e.ledger.ran(c.row, e.lastRun, started-t.Ready)
	work := e.kernel.End(e.lastRun)
	if err != nil {
		e.finish(t, c.fail(t.Label, cpuName, err), started)
		return
	}
	if c.plan.Chooses {
		routeOf(t).Observe(work)
	}
	e.finish(t, nil, started)
}

// runOwn runs and ends a task whose work is the runtime's own code, which cannot fail.
func (e *cpuExecutor) runOwn(t *graph.Task, work func(*graph.Task)) {
	started := clock.Now()
	work(t)
	e.now = clock.Now()
	e.finish(t, nil, started)
}

// skip ends a task that has not touched its outputs. mark may be nil.
func (e *cpuExecutor) skip(t *graph.Task, mark *coherence.Mark) { e.finish(t, mark, 0) }

// finish ends a task whose outputs are on the host, or spoiled by mark. started is 0 if it did not run.
func (e *cpuExecutor) finish(t *graph.Task, mark *coherence.Mark, started time.Duration) {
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
