package engine

import (
	"cmp"
	"errors"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/scratch"
)

// deviceExecutor is the engine's side of one device. The device's runner asks it about each job, and tells it what became of each.
type deviceExecutor struct {
	rt     *Runtime
	device *devices.Device

	// These belong to the launcher's goroutine.

	// entered is the round of the last job that the launcher asked about, or nil.
	entered *round
	// launched counts the tasks of that round that have been enqueued since.
	launched int32
	// followers are the successors that the last job released on being enqueued.
	followers []*graph.Task
	// now is when that was.
	now time.Duration
	_   [64]byte

	// These belong to whoever reaps, which is the reaper or an idle launcher.

	released []*graph.Task
	ledger   ledger
	recent   *recentEnds
	// tasks and cacheHits are the rows of counted, which is the last call to have been counted.
	counted          *call
	tasks, cacheHits *tally.Row
}

func newDeviceExecutor(rt *Runtime, d *devices.Device) *deviceExecutor {
	return &deviceExecutor{
		rt: rt, device: d, ledger: ledger{inBatches: true},
		followers: scratch.List[*graph.Task](), released: scratch.List[*graph.Task](),
	}
}

// Wanted enters the job's round, because the launcher may go on to call the task's hook.
func (e *deviceExecutor) Wanted(job *runner.Job) bool {
	c := callOf(job.Task)
	if e.entered != c.round {
		e.Idle()
		e.entered = c.round
		c.round.enter()
	}
	return !c.willSkip(job.Task)
}

func (e *deviceExecutor) Idle() {
	if e.entered != nil {
		e.entered.enqueued.Add(e.launched)
		e.entered.leave()
		e.entered, e.launched = nil, 0
	}
}

func (e *deviceExecutor) Begin(job *runner.Job) bool {
	t := job.Task
	round, r := callOf(t).round, routeOf(t)
	if !round.group.beginChanges(t.Uses) {
		return false
	}
	r.touched = true
	if job.CallsLibrary() { // whose commands may use any memory of the program's
		r.entered = true
		round.enter()
	}
	return true
}

// Refused places the task again. It is tried elsewhere if the fault is the device's and not the task's.
func (e *deviceExecutor) Refused(job *runner.Job, err error) {
	t := job.Task
	r := routeOf(t)
	giveUpPlace(t)
	job.Reset()
	if errors.Is(err, device.ErrOutOfMemory) || errors.Is(err, device.ErrLost) {
		r.Avoid |= 1 << e.device.Index
		r.refusal = err
	} else {
		r.err = err
	}
	r.device = e.device.Name
	moveOn(t, stageChoosing)
	e.rt.dispatch(t)
}

// Enqueued releases the successors that a stream can order behind the task, so that the device need not wait for the host.
func (e *deviceExecutor) Enqueued(job *runner.Job, stream graph.Stream) {
	// The jobs of a capture are enqueued at one moment, and reading the clock would be much of their cost.
	if !job.Joins {
		e.now = clock.Now()
	}
	t := job.Task
	e.now = max(e.now, t.Ready)
	r := routeOf(t)
	if t.PrefetchAfter(callOf(t).signature.Size) {
		r.prefetchAfter(t)
	}
	r.queued, r.enqueued = e.now-t.Ready, true
	e.launched++
	r.useCopies()
	e.followers = t.Enqueue(stream, e.now, e.followers[:0])
	for _, follower := range e.followers {
		if e.rt.advance(follower, holder{launcher: e.device}) {
			e.rt.queueOnHost(follower)
		}
	}
}

// Ending wakes the round's waiters, which spin for a while before they sleep again.
func (e *deviceExecutor) Ending(job *runner.Job) { callOf(job.Task).round.wake() }

func (e *deviceExecutor) HasIdleCores() bool { return e.rt.hasIdleCores() }

// Ended finishes the tasks, and dispatches the successors that had to wait for their results.
func (e *deviceExecutor) Ended(jobs []*runner.Job, lost error) {
	now := clock.Now()
	for i, job := range jobs {
		jobs[min(i+2*graph.Lookahead, len(jobs)-1)].Task.Prefetch()
		if ahead := i + graph.Lookahead; ahead < len(jobs) {
			routeOf(jobs[ahead].Task).prefetch()
		}
		e.finish(job, lost, now)
	}
	for _, t := range e.released {
		e.passOn(t)
	}
	e.released, e.counted = e.released[:0], nil
	e.ledger.settle(false)
}

// passOn dispatches a released task, but runs a Free at once. Rounds often end with a Free, and running it takes far less than waking a goroutine.
func (e *deviceExecutor) passOn(t *graph.Task) {
	if _, frees := callOf(t).kind.(*free); !frees {
		e.rt.dispatch(t)
		return
	}
	if e.rt.advance(t, holder{}) {
		e.rt.runHere(t)
	}
}

func (e *deviceExecutor) finish(job *runner.Job, lost error, now time.Duration) {
	t := job.Task
	c, r := callOf(t), routeOf(t)
	e.ledger.open(c.round)
	if r.enqueued {
		e.ledger.dequeued++
	}
	if c.counted {
		e.count(c, r, job.Run, r.queued)
		if job.Loop != nil {
			for range job.Loop.Extra.Load() {
				e.count(c, r, job.Run, 0)
			}
			c.round.counts.noteRepeats(c, job.Loop.Extra.Load())
		}
	}
	mark := c.inheritedFailure(t) // whatever a task made of spoiled input, that is no new cause
	switch err := cmp.Or(lost, job.Err); {
	case mark != nil:
	case err != nil && !c.hint:
		mark = c.fail(t.Label, e.device.Name, err)
	case job.Timed && r.learns:
		r.Observe(job.Run)
	}
	if e.rt.observer.watching.Load() {
		e.reportEnd(job, mark, now)
	}
	e.rt.markOutputs(t, mark)
	e.released = e.ledger.finish(t, mark, now, e.released)
}

func (e *deviceExecutor) count(c *call, r *route, run, queued time.Duration) {
	if e.counted != c {
		book := &c.round.group.book
		e.counted = c
		e.tasks, e.cacheHits = book.Tasks(c.name, e.device.Name), book.Hits(e.device.Name)
	}
	e.ledger.ran(e.tasks, run, queued)
	if r.Target.TakeCacheHit() {
		e.ledger.ran(e.cacheHits, 0, 0)
	}
}
