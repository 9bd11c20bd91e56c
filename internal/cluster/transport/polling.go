package transport

import (
	goruntime "runtime"
	"time"
)

// MPI has no way to wait for a message or a command, so the thread polls. A look costs a worker that shares its
// core some tens of microseconds, so it pauses for longer while nothing happens, and stops between flows.
const (
	shortestPause = 20 * time.Microsecond
	// longestPause is for a rank that waits for another. One that only keeps its ledger pauses for up to digestDelay.
	longestPause = time.Millisecond
	// movingPause is for a large transfer, of which MPI may move only a few fragments between two looks.
	movingPause = 50 * time.Microsecond
)

func (c *Courier) serve() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for pause := shortestPause; !c.left || c.comm.Pending() > 0; {
		if c.step() {
			pause = shortestPause
			continue
		}
		if c.transfers.moving() {
			goruntime.Gosched() // Go is slow to take its processor from a thread that naps, and there may be no other
			nap(movingPause)
			continue
		}
		var due <-chan time.Time
		if limit, polls := c.patience(); polls {
			timer.Reset(pause)
			due, pause = timer.C, min(pause+pause/4, limit)
		}
		select {
		case <-c.wake:
		case <-due:
		}
	}
}

// patience returns the longest that the thread may pause, unless only a command can give it work.
func (c *Courier) patience() (limit time.Duration, polls bool) {
	if c.comm.Pending() > 0 || len(c.transfers.receivers) > 0 || c.meeting.outcome != nil || c.leaving {
		return longestPause, true
	}
	return digestDelay, c.inFlow()
}
