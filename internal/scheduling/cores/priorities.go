package cores

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// A ready task with a priority waits in the shared queue, which every worker looks at between tasks. If its submitter
// put it there, the queue's cache lines would cross between cores for each task. So one feed at a time may leave a few such tasks in its
// log, and a worker links those before it chooses its next task.
//
// The submitter publishes and then reads unlinked. A worker clears unlinked and then reads the log. So either
// the worker finds the task, or the submitter names its feed again.
type unlinked struct {
	feed atomic.Pointer[Feed]
}

const (
	// tinyTime is the run time under which a task costs less than the trouble of sharing it out.
	tinyTime = time.Microsecond
	// crowdGap is how long a worker with tiny tasks keeps away from the shared queue after meeting another there.
	// One worker empties that queue faster than several do.
	crowdGap = 20 * time.Microsecond
)

// AnnouncePriority is Announce for a new task that has a priority. The end of each chunk links the log, so that no worker has much to link.
func (p *Pool) AnnouncePriority(f *Feed) {
	if f.Nest == nil && f.Len()%graph.ChunkSize != 0 && p.unlinked.name(f) {
		p.Announce(f)
	} else {
		p.shareLog(f)
	}
}

func (p *Pool) shareLog(f *Feed) {
	var storage [graph.ChunkSize]*graph.Task
	p.share(f.LinkAll(storage[:0]))
}

// name reports whether the feed is the one that workers will link.
func (u *unlinked) name(f *Feed) bool {
	named := u.feed.Load()
	return named == f || named == nil && u.feed.CompareAndSwap(nil, f)
}

// Forget lets go of a feed whose tasks have all finished.
func (p *Pool) Forget(f *Feed) {
	if p.unlinked.feed.Load() == f {
		p.unlinked.feed.CompareAndSwap(f, nil)
	}
}

// linkPriorities shares the ready tasks that a submitter has left in its log.
func (p *Pool) linkPriorities() {
	if p.unlinked.feed.Load() == nil {
		return
	}
	if f := p.unlinked.feed.Swap(nil); f != nil {
		p.shareLog(f)
	}
}

// Ended tells the worker that a task has ended after running for some time. It must precede the choice of the next.
func (w *Worker) Ended(run, now time.Duration) {
	w.lastRun = run
	if w.pool.unlinked.feed.Load() != nil {
		w.seePriorities(now)
	}
}

// seePriorities is linkPriorities, except that a worker with tiny tasks lets a batch build up.
func (w *Worker) seePriorities(now time.Duration) {
	if w.lastRun >= tinyTime || now >= w.nextLink {
		w.nextLink = now + pollGap
		w.pool.linkPriorities()
	}
}

// takeRanked looks for the task that has the highest rank, without queueing for the lock.
func (w *Worker) takeRanked(now time.Duration) bool {
	if now < w.nextRanked {
		return false
	}
	var crowded bool
	w.found, crowded = w.pool.shared.tryTakeRanked(w.found[:0])
	if crowded && w.lastRun < tinyTime {
		w.nextRanked = now + crowdGap
	}
	return len(w.found) > 0
}

// claimLogged links a batch from the logs of the groups that are not nested. One that has priorities goes through the shared queue.
func (w *Worker) claimLogged(now time.Duration) {
	p := w.pool
	w.found = graph.LinkBatch(p.feeds.claim(now, nil), w.found)
	if slices.ContainsFunc(w.found, func(t *graph.Task) bool { return t.Priority != 0 }) {
		p.share(w.found)
		w.found = p.shared.take(w.found[:0], 0, 1)
	}
}
