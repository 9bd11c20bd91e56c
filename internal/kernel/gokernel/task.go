package gokernel

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"
	"time"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/support/clock"
)

// A loop that is too brief to gain from other cores runs at once, with no look at the clock. Its count and its cost may show that.
// If not, it is spread and timed, and its BriefRuns remember a run that proves brief. Later runs that look like that one are taken
// to be brief too. That may be wrong, since a turn's time can depend on the data. So a task that takes long makes its loops forget.

const (
	// briefTime is the work below which waking other cores gains nothing. briefOperations cannot take much longer.
	briefTime       = 50 * time.Microsecond
	briefOperations = 1 << 15
	// misjudged is how many times briefTime a loop must seem to have taken, for it to forget that it is brief.
	misjudged = 4
)

// TaskKey finds the *Task in the context of a CPU task.
type TaskKey struct{}

// Task is what a kernel needs of the executor that runs it. The zero value runs each loop on the caller's goroutine.
type Task struct {
	// Check asks for a second run, in reverse.
	Check bool
	// Spread is cores.Pool's. It is nil if there is only one worker.
	Spread func(count int, body func(from, to int, shared bool)) (work time.Duration)

	backwards bool
	// mirror and args are those of the kernel that is running.
	mirror *Mirror
	args   unsafe.Pointer
	// assumed are the entries of BriefRuns that it has relied on.
	assumed []*atomic.Uint64
	// Its other loops have lasted for spreadTime, in which all the cores together did spreadWork.
	spreadTime, spreadWork time.Duration
}

// BriefRuns is a set of the looks of a loop's runs that have proved brief. It may lose some. The zero value is empty.
type BriefRuns struct{ buckets [16][4]atomic.Uint64 }

// Run is the kernel's CPU implementation.
func (k *Kernel) Run(ctx context.Context, args unsafe.Pointer) error {
	t := ctx.Value(TaskKey{}).(*Task)
	if t.Check {
		return k.runChecked(t, args)
	}
	return k.runForwards(t, args)
}

func (k *Kernel) runForwards(t *Task, args unsafe.Pointer) error {
	t.mirror, t.args = k.Mirror, args
	err := k.CPU(t, args)
	t.args = nil
	return err
}

// RunsAtOnce reports whether a loop is to run in one stretch. If not, it must go to RunLoop. cost is generated.Loop's. t may be nil.
func (t *Task) RunsAtOnce(brief *BriefRuns, cost, count int) bool {
	switch {
	case t == nil || count == 1:
		return true
	case t.Spread == nil:
		return !t.backwards
	case 0 < cost && max(cost, count) <= briefOperations && cost*count <= briefOperations:
		return true
	}
	entry := brief.find(t.looks(cost, count))
	if entry != nil {
		t.assumed = append(t.assumed, entry)
	}
	return entry != nil
}

// RunLoop calls body for stretches that cover count turns.
func (t *Task) RunLoop(brief *BriefRuns, cost, count int, body func(from, to int, shared bool)) {
	if t.backwards {
		for to := count; to > 0; to-- {
			body(to-1, to, false)
		}
		return
	}
	started := clock.Now()
	work := t.Spread(count, body)
	t.spreadTime += clock.Now() - started
	t.spreadWork += work
	if work < briefTime {
		brief.add(t.looks(cost, count))
	}
}

// End follows each of the executor's tasks, which took some time. It returns how long the task would
// have taken with no help. That is what the cost models need, since help cannot be counted on.
func (t *Task) End(took time.Duration) time.Duration {
	if len(t.assumed) == 0 && t.spreadTime == 0 {
		return took
	}
	return t.review(took)
}

func (t *Task) review(took time.Duration) (work time.Duration) {
	alone := took - t.spreadTime
	if alone > misjudged*briefTime*time.Duration(len(t.assumed)) {
		for _, entry := range t.assumed {
			entry.Store(0)
		}
	}
	work = max(took, alone+t.spreadWork)
	t.assumed = t.assumed[:0]
	t.spreadTime, t.spreadWork = 0, 0
	return work
}

// looks returns a number, never 0, that is equal for runs of a loop which should take about as long as each other.
func (t *Task) looks(cost, count int) uint64 {
	sum := uint64(bits.Len(uint(count)))
	if cost == 0 {
		sum = t.mirror.addMagnitudes(sum, t.args)
	}
	const odd = 0x9e3779b97f4a7c15
	return sum*odd | 1
}

func (b *BriefRuns) bucket(looks uint64) *[4]atomic.Uint64 { return &b.buckets[looks>>60] }

func (b *BriefRuns) find(looks uint64) *atomic.Uint64 {
	bucket := b.bucket(looks)
	for i := range bucket {
		if bucket[i].Load() == looks {
			return &bucket[i]
		}
	}
	return nil
}

func (b *BriefRuns) add(looks uint64) {
	if b.find(looks) != nil {
		return
	}
	bucket := b.bucket(looks)
	for i := range bucket {
		if bucket[i].CompareAndSwap(0, looks) {
			return
		}
	}
	bucket[rand.IntN(len(bucket))].Store(looks)
}
