package runner

import (
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/coherence"
)

const (
	// MaxLooped is the run time below which a job counts as brief in a loop, where it spares a visit to the host at every turn.
	MaxLooped = 2 * time.Millisecond
	// turnCost is about what a device takes to decide on another turn.
	turnCost = 4 * time.Microsecond
	// loopPatience replaces patience for a turn, whose jobs are known to be on their way.
	loopPatience = 50 * time.Microsecond
)

// Loop is shared by the jobs of one turn of a loop, which a device may run again and again.
//
// That is right if the turn's commands are all that the next turn would need. So one capture must have all of the turn's jobs
// and no others, and each must work on its data where that lives on the device. A copy of a view might be current in this
// turn, and need gathering in the next. Failing any of that, the jobs run once, like any others.
type Loop struct {
	// Stop is the data whose first word ends the loop when it is not zero. Most bounds the turns.
	Stop *coherence.Buffer
	Most int
	// Jobs is the number of the turn's tasks. It is 0 until they have all been submitted.
	Jobs atomic.Int64
	// Extra is how many more turns than one the device ran. It is set before any of the jobs ends.
	Extra atomic.Int64
}

// turn is what a capture knows about its loop.
type turn struct {
	// loop is nil if the capture has none.
	loop *Loop
	// stop is the block of the loop's Stop, once a job has written that.
	stop device.Mem
	// prepares says that some job has commands besides its own, or works on a copy of a view.
	prepares bool
	run      time.Duration
}

func (t *turn) add(job *Job) {
	t.prepares = t.prepares || !job.selfContained || job.claim.OwnClears() > 0 || !job.claim.AtHome()
	t.run += job.Run
	for i, use := range job.Task.Uses {
		if use.Buffer == t.loop.Stop && use.Mode.Writes() {
			t.stop, _ = job.claim.Block(i) // it is not a view, so it has no offset
		}
	}
}

func (t *turn) whole(jobs int) bool { return jobs > 0 && int64(jobs) == t.loop.Jobs.Load() }

// repeat starts the held commands as a loop, or returns nil. The device gets only the turns that
// fit in maxLead, because it can be neither cancelled nor overtaken meanwhile.
func (t *turn) repeat(stream device.Capturer, order device.Branching, jobs []*Job, halt device.Mem) device.Turns {
	if t.loop == nil || !t.whole(len(jobs)) || t.prepares || t.stop == 0 {
		return nil
	}
	most := min(t.loop.Most, int(maxLead/(t.run+turnCost)))
	if most < 2 {
		return nil
	}
	return stream.Repeat(order, device.Condition{Stop: t.stop, Halt: halt}, most)
}

// finishLoop records how often a batch's capture ran, if that was a loop.
func (b *batch) finishLoop() {
	if b.turns != nil {
		b.captured[0].Loop.Extra.Store(int64(b.turns.Collect() - 1))
		b.turns = nil
	}
}
