package runner

import (
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// activity lists the jobs that a device is at work on. A job leaves the list before it ends, so
// whoever holds mu may look at their tasks, and at those that wait for them.
type activity struct {
	mu sync.Mutex
	// batches have been handed to the reaper, unless the launcher is watching the only one. since is when the wait for the first began.
	batches []*batch
	since   time.Duration
	// called is the job whose launch hook or library function is running.
	called   *Job
	calledAt time.Duration
}

func (h *activity) add(b *batch) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.batches = append(h.batches, b)
	if len(h.batches) == 1 {
		h.since = clock.Now()
	}
}

func (h *activity) removeFirst() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.batches, h.since = slices.Delete(h.batches, 0, 1), clock.Now()
}

// age returns how long the first batch has been waited for, or 0 if there is none.
func (h *activity) age() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.batches) == 0 {
		return 0
	}
	return clock.Now() - h.since
}

// call records the job whose hook or function is about to run, or nil when that has returned.
func (h *activity) call(job *Job) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.called = job
	if job != nil {
		h.calledAt = clock.Now()
	}
}

// Work is tasks of which one has been running since some time, and those that are enqueued behind them.
type Work struct {
	Tasks, Behind []*graph.Task
	Since         time.Duration
	// EndsLong says that the last of Tasks was not expected to be brief, as the others were.
	EndsLong bool
}

// Inspect calls look with what the device is at work on. None of it can end meanwhile.
func (d *Device) Inspect(look func(Work)) {
	h := &d.activity
	h.mu.Lock()
	defer h.mu.Unlock()
	work := Work{Since: h.since}
	for _, b := range h.batches {
		list := &work.Behind
		if len(work.Tasks) == 0 && len(b.jobs) > 0 {
			list = &work.Tasks
			work.EndsLong = !b.jobs[len(b.jobs)-1].Brief
		}
		for _, job := range b.jobs {
			*list = append(*list, job.Task)
		}
	}
	if len(work.Tasks) > 0 {
		look(work)
	}
	if h.called != nil {
		look(Work{Tasks: []*graph.Task{h.called.Task}, Since: h.calledAt})
	}
}
