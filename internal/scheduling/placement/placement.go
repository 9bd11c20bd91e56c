package placement

import (
	"math/rand/v2"
	"time"

	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

const (
	// Timing a kernel costs the host 2 µs, and keeps the device idle for about 5. So of those under briefRun only
	// one in briefGap is timed, and of the others under longRun one in shortGap.
	briefRun, longRun  = 100 * time.Microsecond, 500 * time.Microsecond
	briefGap, shortGap = 256, 4
)

// Placement is the placer's state for one task. It goes through Plan.Choose, Commit, Observe and Release, in that order.
type Placement struct {
	Task *graph.Task
	// Book counts the builds that the task causes.
	Book *tally.Book
	// Flops is the task's hint, or 0. Priority is what it was submitted with, which the policy may replace in the Task.
	Flops    int64
	Priority int64
	// Avoid has a bit, by memory node, for each device that has turned the task down.
	Avoid uint64
	// Waiters is where the task is parked, if it has to be.
	Waiters *Waiters
	// Explains asks for the Explanation.
	Explains bool
	why      string

	// Choice is the outcome of Choose.
	Choice
	// Local is the policy's Decision.Local. Provisional says that the CPU won while a device had no estimate.
	Local, Provisional bool

	chosenEarly, committed bool
	// hasSlot says that the task holds a slot of the waitQueue. slot is the place that the slot belongs to.
	hasSlot bool
	slot    int
}

// Reset readies a released placement for another task.
func (p *Placement) Reset() { *p = Placement{} }

// Choice is one target, and what a task should expect there.
type Choice struct {
	// Target is nil if none is chosen.
	Target *Target
	// Run is the expected run time.
	Run time.Duration

	work
	// plan is nil if the task had no other choice.
	plan   *Plan
	copies copyTimes
	// delay is how long the target has been unavailable, because of its build or its trials.
	delay time.Duration
	// known says that Run comes from the target's own runs, and measured that some of those had this size.
	// trial and retrial say that the task would be one there.
	known, trial, retrial, measured bool
}

// booked returns the time that the task adds to its place's load.
func (c *Choice) booked() int64 {
	if c.Target.Device == nil {
		return int64(c.Run)
	}
	return int64(c.Run + c.copies.expected + cost.Launch)
}

// ChosenEarly reports whether ChooseEarly has made a choice that has not been tried yet.
func (p *Placement) ChosenEarly() bool { return p.chosenEarly }

// Committed reports whether the task is booked on its target.
func (p *Placement) Committed() bool { return p.committed }

// Commit books the task on its target, until Release.
func (p *Placement) Commit() {
	p.chosenEarly, p.committed = false, true
	if p.trial || p.retrial {
		p.Target.beginTrial()
	}
	if l := p.Target.load; l != nil {
		l.begun.add(p.booked())
	}
}

// Timed reports whether a device should time the task.
func (p *Placement) Timed() bool {
	gap := p.gap()
	return gap == 1 || rand.N(gap) == 0
}

// gap returns how many such tasks a device runs for each one that it times.
func (c *Choice) gap() int {
	switch {
	case c.Brief():
		return briefGap
	case c.KnownUnder(longRun):
		return shortGap
	}
	return 1
}

// Brief reports whether the task is known to be too short for an event of its own.
func (c *Choice) Brief() bool { return c.KnownUnder(briefRun) }

// KnownUnder reports whether the task is known to take less than some time.
func (c *Choice) KnownUnder(limit time.Duration) bool {
	return c.Run < limit && c.measured && !c.retrial
}

// Release undoes Commit, and gives up any slot.
func (pl *Placer) Release(p *Placement) {
	pl.unbook(p)
	pl.releaseSlot(p)
}

// unbook undoes Commit, if the task is committed.
func (pl *Placer) unbook(p *Placement) {
	if !p.committed {
		return
	}
	p.committed = false
	if l := p.Target.load; l != nil {
		l.ended.add(p.booked())
	}
	if p.trial || p.retrial {
		p.Target.trials.Add(-1)
		pl.resumeParked()
	}
}
