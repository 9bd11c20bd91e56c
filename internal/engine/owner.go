package engine

import (
	"cmp"
	"errors"
	"time"

	"github.com/starling-go/starling/internal/clock"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/fleet"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/tally"
)

// owner follows the tasks on one device.
type owner struct {
	rt     *Runtime
	device *fleet.Device

	// The launcher's.
	entered   *round // that of the last job that it asked about
	launched  int32  // its tasks that have been enqueued since it was entered
	followers []*graph.Task
	now       time.Duration
	stretch   uint64
	_         [64]byte

	// The reaper's.
	released []*graph.Task
	ledger   ledger
	recent   *recentEnds
	// tasks and hits are the rows of the last call to be counted.
	counted     *call
	tasks, hits *tally.Row
}

func newOwner(rt *Runtime, d *fleet.Device) *owner {
	return &owner{rt: rt, device: d, ledger: ledger{limit: pipeline.MaxStretch}}
}

func (o *owner) Wanted(job *pipeline.Job) bool {
	c := callOf(job.Task)
	if o.entered != c.round {
		o.Idle()
		o.entered = c.round
		c.round.enter()
	}
	return !c.doomed(job.Task)
}

func (o *owner) Idle() {
	if o.entered != nil {
		o.entered.enqueued.Add(o.launched)
		o.entered.leave()
		o.entered, o.launched = nil, 0
	}
}

func (o *owner) Begin(job *pipeline.Job) bool {
	t := job.Task
	round, r := callOf(t).round, routeOf(t)
	if !round.group.beginChanges(t.Uses) {
		return false
	}
	r.begun = true
	if job.CallsLibrary() { // whose commands may use any memory of the program's
		r.entered = true
		round.enter()
	}
	return true
}

// Refused tries the task elsewhere if the fault is the device's and not the task's.
func (o *owner) Refused(job *pipeline.Job, err error) {
	t := job.Task
	r := routeOf(t)
	o.rt.withdraw(t)
	job.Reset()
	if errors.Is(err, device.ErrOutOfMemory) || errors.Is(err, device.ErrLost) {
		r.Avoid |= 1 << o.device.Index
		r.refusal = err
	} else {
		r.err = err
	}
	r.device = o.device.Name
	o.rt.dispatch(t)
}

func (o *owner) Enqueued(job *pipeline.Job, lane graph.Lane) {
	// The jobs of a tape are enqueued at one moment, and reading the clock would be much of their cost.
	if stretch := job.Replay.Stretch; !job.Taped || stretch != o.stretch {
		o.now, o.stretch = clock.Now(), stretch
	}
	t, now := job.Task, o.now
	r := routeOf(t)
	if t.PrefetchAfter(callOf(t).codelet.Signature.Size) {
		r.prefetchAfter(t)
	}
	r.queued, r.enqueued = now-t.Ready, true
	o.launched++
	r.useCopies()
	o.followers = t.Enqueue(lane, now, o.followers[:0])
	for _, follower := range o.followers {
		if o.rt.forHost(follower, o.device) {
			o.rt.queueOnHost(follower)
		}
	}
}

func (o *owner) Ended(jobs []*pipeline.Job, lost error) {
	now := clock.Now()
	for i, job := range jobs {
		jobs[min(i+2*graph.Lookahead, len(jobs)-1)].Task.Prefetch()
		if ahead := i + graph.Lookahead; ahead < len(jobs) {
			routeOf(jobs[ahead].Task).prefetch()
		}
		o.end(job, lost, now)
	}
	o.rt.dispatchAll(o.released)
	o.released, o.counted = o.released[:0], nil
	o.ledger.settle(false)
}

func (o *owner) count(c *call, r *route, run time.Duration) {
	if o.counted != c {
		book := &c.round.group.book
		o.counted, o.tasks, o.hits = c, book.Tasks(c.codelet.Name, o.device.Name), book.Hits(o.device.Name)
	}
	if o.ledger.ran(o.tasks, run, r.queued); r.Target.Hit() {
		o.ledger.ran(o.hits, 0, 0)
	}
}

func (o *owner) end(job *pipeline.Job, lost error, now time.Duration) {
	t := job.Task
	c, r := callOf(t), routeOf(t)
	o.ledger.open(c.round)
	if r.enqueued {
		o.ledger.dequeued++
	}
	if c.chore == nil {
		o.count(c, r, job.Run)
	}
	mark := c.legacy(t) // whatever a task made of spoiled input, that is no new cause
	switch err := cmp.Or(lost, job.Err); {
	case mark != nil:
	case err != nil && !c.hints():
		mark = c.fail(t.Label, o.device.Name, err)
	case job.Timed && r.learns:
		r.Observe(job.Run)
	}
	if o.rt.observer.watching.Load() {
		o.reportEnd(job, mark, now)
	}
	o.rt.markOutputs(t, mark)
	o.released = o.ledger.finish(t, mark, now, o.released)
}
