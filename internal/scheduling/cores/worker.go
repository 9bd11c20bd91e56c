package cores

import (
	"math/rand/v2"
	goruntime "runtime"
	"time"

	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/scratch"
)

const (
	// NoSeat is the seat of a spare worker, which stands in for a blocked one. If many are blocked, some spares have no ring either.
	NoSeat = -1
	// searchTime is how long a worker looks for work before it parks.
	searchTime = 40 * time.Microsecond
	// busySearchTime replaces it for a worker that has been running the blocks of parallel loops, and whose last
	// rest was shorter than briefRest. Between two loops the program works alone, and waking takes longer than a block.
	busySearchTime = 250 * time.Microsecond
	briefRest      = time.Millisecond
	// blockTime is the shortest run that counts as such a block. After one, a worker always searches.
	blockTime = 5 * time.Microsecond
	// searchGap spaces a worker's looks, each of which costs a busy worker a cache miss.
	searchGap = time.Microsecond
	// yieldGap spaces a searching worker's offers of the core to other goroutines.
	yieldGap = 10 * time.Microsecond
	// turn is how long a busy worker keeps to its own tasks before it looks at others'.
	turn = 100 * time.Microsecond
)

// Worker is one goroutine's view of the pool.
type Worker struct {
	// Seat is the worker's index in the pool, or NoSeat.
	Seat int

	pool    *Pool
	ring    *ring
	wakeup  chan struct{}
	turnEnd time.Duration
	// lastTail is where the ring ended when the last turn did.
	turns, lastTail uint64
	found           []*graph.Task
	looks           uint
	dismissed       bool
	// restsBriefly says that its last rest was brief.
	restsBriefly bool
	_            [64]byte
}

func newWorker(p *Pool, seat int, own *ring) *Worker {
	return &Worker{Seat: seat, pool: p, ring: own, wakeup: make(chan struct{}, 1), found: scratch.List[*graph.Task]()}
}

// Next takes the Plain tasks that the last one released, and returns the task to
// run now. If there is none at hand it returns nil, and the caller must Search.
// from is the feed that the last task came from.
func (w *Worker) Next(released []*graph.Task, from *Feed, now time.Duration) *graph.Task {
	p := w.pool
	if w.Seat == NoSeat && w.mustPause() {
		w.giveAway(released)
		return nil
	}
	floor := int64(1)
	if now >= w.turnEnd {
		if floor = w.endTurn(from, now); floor <= 0 && p.shared.top.Load() >= floor {
			p.share(released)
			released = nil
		}
	}
	if floor == 1 && len(released) == 0 && w.ring.empty() {
		return nil // a search takes a ranked task without queueing for the lock
	}
	w.found = p.shared.take(w.found[:0], floor, 1)
	switch {
	case len(w.found) > 0:
		w.Queue(released)
		return w.takeFirst(w.found)
	case len(released) > 0:
		return w.takeFirst(released) // its input is still in this core's cache
	default:
		return w.ring.pop()
	}
}

// GoesOn reports whether Next would return a task that was released alone, as each in a chain is. It spares that task the calls.
func (w *Worker) GoesOn(now time.Duration) bool {
	return w.Seat != NoSeat && now < w.turnEnd && w.pool.shared.top.Load() < 1
}

// MayKeep reports whether the worker may go straight on to a task with a priority that it has released. The shared queue
// hands out about one task a microsecond when many workers use it, so it is spared those that none of its own outranks.
func (w *Worker) MayKeep(t *graph.Task, now time.Duration) bool {
	return t.Priority > 0 && now < w.turnEnd && !w.pool.shared.hasAbove(t.Priority) && (w.Seat != NoSeat || !w.mustPause())
}

// mustPause reports whether a spare has to search for its next task, which is when it learns that it must stop.
func (w *Worker) mustPause() bool { return w.ring == nil || w.pool.hasSurplus() }

// giveAway shares some tasks, and all those in the worker's ring.
func (w *Worker) giveAway(tasks []*graph.Task) {
	w.pool.share(tasks)
	for w.ring != nil && !w.ring.empty() {
		w.found = w.ring.steal(w.found[:0], ringSize)
		w.pool.share(w.found)
	}
}

// endTurn moves what has been kept waiting to the shared queue, where groups take
// turns. It returns the least sign of a rank there that the worker's own tasks give way to.
func (w *Worker) endTurn(from *Feed, now time.Duration) (floor int64) {
	w.turnEnd, w.turns = now+turn, w.turns+1
	w.found = graph.LinkBatch(w.pool.feeds.claim(now, from), w.found[:0])
	w.found = graph.LinkBatch(w.pool.claimNested(now, from), w.found)
	for w.ring.head.Load() < w.lastTail {
		w.found = w.ring.steal(w.found, ringSize)
	}
	w.lastTail = w.ring.tail.Load()
	w.pool.share(w.found)
	switch rival, due := w.pool.shared.hasRival(from.Owner), w.turns%graph.FairShare == 0; {
	case rival && due:
		return noRank + 1
	case rival || due:
		return 0
	}
	return 1
}

func (w *Worker) takeFirst(tasks []*graph.Task) *graph.Task {
	w.Queue(tasks[1:])
	return tasks[0]
}

// Queue keeps some ordinary tasks for later, where other workers can take them.
func (w *Worker) Queue(tasks []*graph.Task) {
	added := len(tasks)
	if added == 0 {
		return
	}
	if w.ring != nil {
		tasks = w.ring.push(tasks)
	}
	if len(tasks) > 0 {
		w.pool.shared.push(tasks...)
	}
	w.pool.sleepers.wake(added)
}

// TryNext looks for a task once, which costs less than going idle does.
func (w *Worker) TryNext(now time.Duration) *graph.Task {
	if w.Seat == NoSeat && w.mustPause() || !w.look(now) {
		return nil
	}
	return w.takeFirst(w.found)
}

// Search waits for a task, after one that ran for some time. It returns nil when the worker must stop.
func (w *Worker) Search(lastRun time.Duration) *graph.Task {
	p := w.pool
	// Among tiny tasks, more searchers than this would only get in each other's way. The blocks of a
	// parallel loop are longer, and the next loop needs every worker again before a parked one could wake.
	ranBlock := lastRun >= blockTime
	patient := p.sleepers.startSearch() <= max(1, p.seats/2) || ranBlock
	found := w.search(patient, ranBlock)
	for !found && !w.dismissed && p.sleepers.park(w) {
		p.wakeIfWork(1)
		parked := clock.Now()
		<-w.wakeup
		w.restsBriefly = clock.Now()-parked < briefRest
		found = w.search(true, ranBlock)
	}
	var (
		t      *graph.Task
		queued int
	)
	if found {
		t, queued = w.takeFirst(w.found), len(w.found)-1
	}
	if p.sleepers.stopSearch() {
		p.wakeIfWork(max(1, queued))
	}
	return t
}

func (w *Worker) patience(ranBlock bool) time.Duration {
	if ranBlock && w.restsBriefly {
		return busySearchTime
	}
	return searchTime
}

func (w *Worker) search(patient, ranBlock bool) bool {
	now := clock.Now()
	for end, yieldAt := now+w.patience(ranBlock), now+yieldGap; ; now = clock.Spin(searchGap) {
		if w.Seat == NoSeat && w.pool.dismissSpare(w) {
			w.dismissed = true
			return false
		}
		if w.look(now) {
			return true
		}
		if w.help() {
			patient, end = true, clock.Now()+w.patience(true) // the next loop is likely to follow
		}
		if !patient || now >= end {
			return false
		}
		if now >= yieldAt {
			goruntime.Gosched()
			yieldAt = now + yieldGap
		}
	}
}

// look tries each source of work once, and leaves what it finds in w.found.
func (w *Worker) look(now time.Duration) bool {
	p, limit := w.pool, graph.ChunkSize
	if w.ring == nil {
		limit = 1
	}
	w.found = w.found[:0]
	// Nested groups mostly go first, which keeps few tasks waiting for them. The other logs go before
	// the shared queue every other time, so that no source starves another.
	w.looks++
	nestsFirst, logsFirst := w.looks%graph.FairShare > 1, w.looks%2 == 1
	if p.shared.top.Load() > 0 {
		w.found = p.shared.tryTakeRanked(w.found)
		return len(w.found) > 0
	}
	if nestsFirst {
		w.found = graph.LinkBatch(p.claimNested(now, nil), w.found)
	}
	if len(w.found) == 0 && logsFirst {
		w.found = graph.LinkBatch(p.feeds.claim(now, nil), w.found)
	}
	if len(w.found) == 0 {
		w.found = p.shared.take(w.found, 0, limit)
	}
	if len(w.found) == 0 && !logsFirst {
		w.found = graph.LinkBatch(p.feeds.claim(now, nil), w.found)
	}
	if len(w.found) == 0 && !nestsFirst {
		w.found = graph.LinkBatch(p.claimNested(now, nil), w.found)
	}
	rings := p.ringsInUse()
	for i, first := 0, rand.IntN(len(rings)); i < len(rings) && len(w.found) == 0; i++ {
		w.found = rings[(first+i)%len(rings)].steal(w.found, uint64(limit))
	}
	if len(w.found) == 0 {
		w.found = p.shared.take(w.found, noRank+1, 1)
	}
	return len(w.found) > 0
}
