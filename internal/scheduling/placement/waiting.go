package placement

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// waiting holds the ready tasks that cannot be given a place yet. Each leaves through Settings.Resume, and asks again.
//
// A task waits in one of two ways. One that may go to whichever place is free first
// queues for a slot: see waiting_slots.go. One whose place is closed by a build or by trials is parked.
// Whoever ends a build or a trial does so first, and then begins a new epoch and resumes every parked task.
// A task parks only if the epoch is the one from before it looked, so none misses the change.
type waiting struct {
	slots waitQueue

	epoch atomic.Uint64 // changes under mu
	mu    sync.Mutex
	// groups lists every group that has parked tasks, and perhaps some that have none.
	groups []*Waiters
	// timer resumes the parked tasks each time that their wait has doubled, for another place may be better by then.
	timer *time.Timer
	due   time.Duration // 0 if the timer is not set
	// timerCalls counts the calls that the timer has made or will make.
	timerCalls sync.WaitGroup
}

// Waiters is the parked tasks of one group, under waiting.mu. The zero value has none.
type Waiters struct {
	parked    []*graph.Task
	cancelled bool
}

// park keeps a task, unless the epoch has changed or its group is cancelled.
func (w *waiting) park(p *Placement, epoch uint64) Outcome {
	w.mu.Lock()
	defer w.mu.Unlock()
	group := p.Waiters
	if w.epoch.Load() != epoch || group.cancelled {
		return AskAgain
	}
	if len(group.parked) == 0 {
		w.groups = append(w.groups, group)
	}
	group.parked = append(group.parked, p.Task)
	return Kept
}

// resumeParked begins a new epoch and resumes every parked task. Call it after a build or a trial has ended.
func (pl *Placer) resumeParked() {
	w := &pl.waiting
	var tasks []*graph.Task
	w.mu.Lock()
	w.epoch.Add(1)
	for _, group := range w.groups {
		tasks = append(tasks, group.parked...)
		group.parked = nil
	}
	w.groups = nil
	w.mu.Unlock()
	for _, t := range tasks {
		pl.settings.Resume(t)
	}
}

// Cancel resumes the parked tasks of a group that is cancelled, and parks no more of them.
func (pl *Placer) Cancel(group *Waiters) {
	pl.waiting.mu.Lock()
	tasks := group.parked
	group.parked, group.cancelled = nil, true
	pl.waiting.mu.Unlock()
	for _, t := range tasks {
		pl.settings.Resume(t)
	}
}

// shortestTimer is the least delay of the timer, so that a burst of tasks shares one.
const shortestTimer = time.Millisecond

// resumeWithin resumes the parked tasks within twice a delay.
func (pl *Placer) resumeWithin(delay time.Duration) {
	w := &pl.waiting
	now, delay := clock.Now(), max(delay, shortestTimer)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.due != 0 && w.due <= now+2*delay {
		return
	}
	w.unsetTimer()
	w.due = now + delay
	w.timerCalls.Add(1)
	w.timer = time.AfterFunc(delay, func() {
		defer w.timerCalls.Done()
		w.mu.Lock()
		w.due = 0
		w.mu.Unlock()
		pl.resumeParked()
	})
}

func (w *waiting) unsetTimer() {
	if w.timer != nil && w.timer.Stop() {
		w.timerCalls.Done()
	}
}

// stopTimer returns when the timer will call nothing more. Every task must have ended.
func (w *waiting) stopTimer() {
	w.mu.Lock()
	w.unsetTimer()
	w.mu.Unlock()
	w.timerCalls.Wait()
}
