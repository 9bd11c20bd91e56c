package cores

import (
	"fmt"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/spin"
)

// A running task may spread a loop over the workers that have nothing else to do.
//
// Its own goroutine offers the loop, and then claims stretches of turns in order until none is left. A worker that
// finds no task joins in and does the same, but leaves between two stretches if tasks appear. So the loop
// ends even if nobody helps, and its task waits only for stretches that are running.
//
// To the sleepers' protocol an offer is work like any other. Whoever claims the last turn
// withdraws it, so that workers can park while the last stretches run.

const (
	// stretchTime is how long a stretch should take: long beside a claim, and short beside a loop that is worth spreading.
	stretchTime = 50 * time.Microsecond
	// stretchGrowth bounds how much longer a stretch is than the last, whose turns may have been unusually quick.
	stretchGrowth = 4
	// maxStretch keeps the stretches of turns that do nothing from overflowing.
	maxStretch = 1 << 40
	// stretchCost is about what claiming and timing a stretch takes.
	stretchCost = 50 * time.Nanosecond
	// A stretch has at most one part in stretchesEach of a worker's share of what is left, so that all end together.
	stretchesEach = 4
	// It may stop shrinking at shortStretch, or claims would crowd each other, once it is one part in shortStretches of a worker's whole share.
	shortStretch   = 4 * time.Microsecond
	shortStretches = 16
	// manyTurns is a worker's share of a loop that is little delayed by one more turn.
	manyTurns = 32
)

// Body runs some turns of a loop. shared says that other goroutines may be running others.
type Body = func(from, to int, shared bool)

// loop is turns that are on offer.
type loop struct {
	pool *Pool
	body Body
	end  int
	_    [64]byte
	next atomic.Int64
	// turns is the pace of the loop's own goroutine, at which a helper starts.
	turns atomic.Int64
	_     [48]byte

	// work sums the time of the stretches. active counts the same workers as helpers, for a goroutine that spins.
	work    atomic.Int64
	helpers sync.WaitGroup
	active  atomic.Int32

	// panicked is what the first stretch to panic, which began at panickedFrom, panicked with.
	mu           sync.Mutex
	panicked     any
	panickedFrom int
}

// offers are the loops that have turns left to claim.
type offers struct {
	count atomic.Int32
	_     [60]byte
	mu    sync.Mutex
	loops []*loop
}

// Spread runs count turns, with the help of any idle workers, and returns how long they took all
// together. If some panic, it panics with the first of them in order, once no other is running.
func (p *Pool) Spread(count int, body Body) (work time.Duration) {
	pace := newPace(1)
	from := 0
	for from < count && p.expectsNoHelp(count-from) { // turns that run alone need no atomic operations
		turns := min(pace.turns, count-from)
		body(from, from+turns, false)
		pace.ran(turns)
		from += turns
	}
	if from == count {
		return pace.work
	}
	l := &loop{pool: p, body: body, end: count}
	l.next.Store(int64(from))
	l.turns.Store(int64(pace.turns))
	p.offers.add(l)
	p.sleepers.wake(count - from - 1)
	pace.restart()
	for l.runStretch(&pace) {
		l.turns.Store(int64(pace.turns))
	}
	p.offers.withdraw(l) // so that nobody joins from now on
	spin.Until(stretchTime, func() bool { return l.active.Load() == 0 })
	l.helpers.Wait()
	if l.panicked != nil {
		panic(l.panicked)
	}
	return pace.work + time.Duration(l.work.Load())
}

// expectsNoHelp reports whether every worker is busy, and will be for longer than it takes to look again.
func (p *Pool) expectsNoHelp(turns int) bool {
	return p.sleepers.state.Load() == 0 && (turns >= manyTurns*p.seats || p.hasQueuedTasks())
}

func (p *Pool) hasQueuedTasks() bool {
	return p.shared.top.Load() != noRank || !p.nestsAreEmpty() || slices.ContainsFunc(p.ringsInUse(), func(r *ring) bool { return !r.empty() })
}

func (o *offers) add(l *loop) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.loops = append(o.loops, l)
	o.count.Add(1)
}

func (o *offers) withdraw(l *loop) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if at := slices.Index(o.loops, l); at >= 0 {
		o.loops = slices.Delete(o.loops, at, at+1)
		o.count.Add(-1)
	}
}

func (o *offers) empty() bool { return o.count.Load() == 0 }

// join returns the loop that has the fewest helpers, which it adds the caller to, or nil.
func (o *offers) join() *loop {
	if o.empty() {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.loops) == 0 {
		return nil
	}
	l := slices.MinFunc(o.loops, func(a, b *loop) int { return int(a.active.Load() - b.active.Load()) })
	l.helpers.Add(1)
	l.active.Add(1)
	return l
}

// help makes a searching worker run turns of a loop, if one is on offer. It is searching again when that returns.
func (w *Worker) help() (helped bool) {
	p := w.pool
	l := p.offers.join()
	if l == nil {
		return false
	}
	if p.sleepers.stopSearch() {
		p.wakeIfWork(maxWoken)
	}
	isWanted := func() bool { return !p.feeds.empty() || p.hasQueuedTasks() || w.Seat == NoSeat && p.hasSurplus() }
	pace := newPace(int(l.turns.Load()))
	for l.runStretch(&pace) {
		if pace.work >= stretchTime && isWanted() {
			break
		}
	}
	p.sleepers.startSearch()
	l.work.Add(int64(pace.work))
	l.active.Add(-1)
	l.helpers.Done()
	return true
}

// runStretch reports false if there was none to claim.
func (l *loop) runStretch(pace *pace) bool {
	from, to := l.claim(pace)
	if from == to {
		return false
	}
	l.run(from, to)
	pace.ran(to - from)
	return true
}

func (l *loop) claim(pace *pace) (from, to int) {
	workers := l.pool.seats
	least := max(1, min(pace.short, l.end/(shortStretches*workers)))
	for {
		from = int(l.next.Load())
		if from == l.end {
			return from, from
		}
		to = from + min(pace.turns, l.end-from, max(least, (l.end-from)/(stretchesEach*workers)))
		if !l.next.CompareAndSwap(int64(from), int64(to)) {
			continue
		}
		if to == l.end {
			l.pool.offers.withdraw(l)
		}
		return from, to
	}
}

// run drops the unclaimed turns after a panic. They are all later ones, and the earlier ones are already running.
func (l *loop) run(from, to int) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		if err, unforeseen := value.(goruntime.Error); unforeseen {
			value = fmt.Errorf("%w\n%s", err, debug.Stack())
		}
		l.next.Store(int64(l.end))
		l.pool.offers.withdraw(l)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.panicked == nil || from < l.panickedFrom {
			l.panicked, l.panickedFrom = value, from
		}
	}()
	l.body(from, to, true)
}

// pace is how many turns one goroutine takes at a time, and how long its stretches have taken.
type pace struct {
	// short is how many turns should take shortStretch, or 0 if that is not known.
	turns, short int
	since, work  time.Duration
}

func newPace(turns int) pace { return pace{turns: turns, since: clock.Now()} }

// restart leaves the time since the last stretch out of the work.
func (p *pace) restart() { p.since = clock.Now() }

func (p *pace) ran(turns int) {
	now := clock.Now()
	took := max(1, now-p.since-stretchCost)
	p.since = now
	p.work += took
	each := float64(took) / float64(turns)
	p.turns = max(1, int(min(stretchGrowth*float64(turns), float64(stretchTime)/each, maxStretch)))
	p.short = int(min(float64(shortStretch)/each, maxStretch))
}
