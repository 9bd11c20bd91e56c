package transport

import (
	goruntime "runtime"
	"time"
)

// MPI has no way to wait for a message or a command, so the thread polls. A look costs a worker that shares its
// core some tens of microseconds, so it pauses for longer while nothing happens, and stops between flows.
const (
	shortestPause = 20 * time.Microsecond
	// longestPause is for a rank that waits for another. One that only compares digests pauses for up to digestDelay.
	longestPause = time.Millisecond
	// movingPause is for a large transfer, of which MPI may move only a few fragments between two looks.
	movingPause = 50 * time.Microsecond
)

// serve is the MPI thread's loop. It returns when the rank has left the job.
func (t *Transport) serve() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for pause := shortestPause; !t.left || t.comm.Pending() > 0; {
		if t.step() {
			pause = shortestPause
			continue
		}
		if t.transfers.moving() {
			goruntime.Gosched() // Go is slow to take its processor from a thread that sleeps, and there may be no other
			shortSleep(movingPause)
			continue
		}
		var due <-chan time.Time
		if limit, polls := t.pauseLimit(); polls {
			timer.Reset(pause)
			due = timer.C
			pause = min(pause+pause/4, limit)
		}
		select {
		case <-t.wake:
		case <-due:
		}
	}
}

// pauseLimit returns the longest that the MPI thread may pause. polls is false if only a command can give it work.
func (t *Transport) pauseLimit() (limit time.Duration, polls bool) {
	if t.comm.Pending() > 0 || len(t.transfers.receivers) > 0 || t.reportExchange.outcome != nil || t.leaving {
		return longestPause, true
	}
	return digestDelay, t.inFlow()
}
