package cores

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// pollGap is how long a log is left alone after a claim that emptied it. Each
// look takes cache lines from the submitter, and a pause lets a batch build up.
const pollGap = 6 * time.Microsecond

// Feed is a group's log as the workers see it. The zero value is empty.
//
// A feed with unclaimed tasks is always listed, or about to be. The submitter
// publishes and then reads listed; a worker that drops a feed clears listed and
// then looks at the log again. At least one of them sees the other's write, and
// a swap of listed decides which of them puts the feed back.
type Feed struct {
	graph.Log
	// Nest is where the feed of a nested group is listed, and nil for any other. Set it before the first Draft.
	Nest   *Nest
	_      [64]byte
	listed atomic.Bool
	// paused says that no more tasks are expected soon.
	paused atomic.Bool
	_      [64]byte

	// Guarded by feeds.mu.
	queued         bool
	previous, next *Feed
	nextPoll       time.Duration
	wasEmpty       bool
}

// Pause lets the workers stop watching the log as soon as it is empty. Its submitter calls it before waiting.
func (f *Feed) Pause() { f.paused.Store(true) }

// feeds is a queue of listed feeds. Workers take turns among them, so that a
// small group is not stuck behind a large one.
type feeds struct {
	count       atomic.Int32
	_           [60]byte
	mu          sync.Mutex
	first, last *Feed
	_           [40]byte
}

// list adds a feed to the queue, and reports whether it was not listed already.
func (l *feeds) list(f *Feed) bool {
	if f.listed.Swap(true) {
		return false
	}
	f.Resume()
	f.paused.Store(false)
	l.mu.Lock()
	defer l.mu.Unlock()
	f.nextPoll, f.wasEmpty = 0, false
	l.append(f)
	l.count.Add(1)
	return true
}

func (l *feeds) append(f *Feed) {
	if l.first == nil {
		l.first = f
	} else {
		l.last.next = f
	}
	f.previous, l.last = l.last, f
	f.queued = true
}

func (l *feeds) remove(f *Feed) {
	if f.previous == nil {
		l.first = f.next
	} else {
		f.previous.next = f.next
	}
	if f.next == nil {
		l.last = f.previous
	} else {
		f.next.previous = f.previous
	}
	f.previous, f.next = nil, nil
	f.queued = false
}

// withdraw drops a feed if it is empty.
func (l *feeds) withdraw(f *Feed) {
	if !f.listed.Load() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if f.queued && f.unlist() {
		l.remove(f)
		l.count.Add(-1)
	}
}

// claim returns a batch from the next feed that has one. It passes over skip, which may be nil, and the feed of the outermost
// group around that. One worker at a time looks; the others have no need to wait for it.
func (l *feeds) claim(now time.Duration, skip *Feed) []graph.Task {
	if l.count.Load() == 0 || !l.mu.TryLock() {
		return nil
	}
	defer l.mu.Unlock()
	for range l.count.Load() {
		f := l.first
		l.remove(f)
		if f == skip || skip != nil && f.Nest == nil && f.Owner == skip.Owner || now < f.nextPoll && !f.paused.Load() {
			l.append(f)
			continue
		}
		batch, more := f.Claim(now, f.nextPoll != 0 && !f.paused.Load())
		if (len(batch) == 0 && f.wasEmpty || !more && f.paused.Load()) && f.unlist() {
			l.count.Add(-1)
		} else {
			l.append(f)
			f.wasEmpty = len(batch) == 0
			if !more {
				f.nextPoll = now + pollGap
			}
		}
		if len(batch) > 0 {
			return batch
		}
	}
	return nil
}

// unlist reports whether the caller may drop the feed from the list.
func (f *Feed) unlist() bool {
	f.listed.Store(false)
	return f.Empty() || f.listed.Swap(true)
}

// feedShards holds all the listed feeds. It has a queue for every few workers, so that many small groups do not meet at one lock.
type feedShards []feeds

func newFeedShards(workers int) feedShards { return make(feedShards, min((workers+3)/4, 16)) }

func (b feedShards) list(f *Feed) bool {
	return b[f.Owner*0x9e3779b97f4a7c15>>32%uint64(len(b))].list(f)
}

// claim returns a batch from any feed. It begins with another queue each time, so that none starves.
func (b feedShards) claim(now time.Duration, skip *Feed) []graph.Task {
	for i, first := 0, rand.IntN(len(b)); i < len(b); i++ {
		if batch := b[(first+i)%len(b)].claim(now, skip); len(batch) > 0 {
			return batch
		}
	}
	return nil
}

func (b feedShards) empty() bool {
	for i := range b {
		if b[i].count.Load() > 0 {
			return false
		}
	}
	return true
}
