package graph

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe" // arguments are untyped

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/ordered"
)

// burstTime is the time within which a chunk must fill for the next one's
// tasks to share one reading of the clock.
const burstTime = 32 * time.Microsecond

// Log carries tasks from one submitter at a time to any number of claimers.
// The zero value is empty.
type Log struct {
	// Owner is shared by the logs whose tasks take one turn in a Queue. Set it before the first Draft.
	Owner uint64
	_     [56]byte

	// Only the submitter touches these fields.

	// Issuer is the engine's record of how some tasks ended. It may be changed wherever a chunk is full.
	Issuer   any
	tail     *Chunk
	filled   int // the published records in tail
	count    uint64
	openedAt time.Duration
	inBurst  bool
	last     footprint
	first    *Chunk // where the first claim starts
	// spare will follow tail. A log that has filled a chunk takes the next ahead of time, so that its lines can be prefetched.
	spare *Chunk
	_     [64]byte

	// published is the only line that both sides touch.
	published atomic.Uint64
	_         [64]byte

	// The claimers share these fields, under mu.
	mu      sync.Mutex
	head    *Chunk
	claimed uint64
	seen    uint64        // published, as last read
	emptyAt time.Duration // when the log was last known to be empty
}

// Len returns the number of tasks published. Only the submitter may call it.
func (l *Log) Len() uint64 { return l.count }

// Published is Len for any goroutine.
func (l *Log) Published() uint64 { return l.published.Load() }

// Draft returns the next record, with room for arguments. The submitter fills it
// in and publishes it, or clears the arguments and drafts again.
func (l *Log) Draft(signature *spec.Signature) *Task {
	if l.tail == nil || l.filled == ChunkSize {
		l.extend()
	}
	c := l.tail
	t := &c.tasks[l.filled]
	t.generation, t.hasAfter = c.generation, false
	args := c.slabOf(signature)
	if args == nil {
		args = c.addSlab(signature)
	}
	t.Args = unsafe.Add(args, uintptr(l.filled)*signature.Size)
	t.Uses, t.preds = c.uses.open(), c.preds.open()
	if l.filled%draftStride == 0 && l.count > 0 {
		l.prefetchAhead(t, signature)
	}
	t.submitted = l.openedAt
	if !l.inBurst && l.filled > 0 {
		t.submitted = clock.Now()
	}
	return t
}

func (l *Log) extend() {
	c := l.spare
	if c == nil {
		c = idleChunk()
	}
	l.spare = nil
	c.begin(l.Owner, l.Issuer)
	now := clock.Now()
	if l.tail == nil {
		l.first = c
	} else {
		c.uses.reserve(l.tail.uses.needed)
		c.preds.reserve(l.tail.preds.needed)
		l.tail.next = c
		l.inBurst = now-l.openedAt < burstTime
	}
	l.tail = c
	l.filled = 0
	l.openedAt = now
}

// Publish lets the draft be claimed.
func (l *Log) Publish(draft *Task) {
	l.keep(draft)
	l.published.Store(l.count)
}

// PublishUnfenced is Publish for a submitter whose next step is an atomic write. Until that, its loads may overtake the publishing.
func (l *Log) PublishUnfenced(draft *Task) {
	l.keep(draft)
	ordered.Store(&l.published, l.count)
}

func (l *Log) keep(draft *Task) {
	l.tail.uses.keep(draft.Uses)
	l.tail.preds.keep(draft.preds)
	l.filled++
	if l.filled%draftStride == 0 {
		l.last = draft.footprint()
	}
	l.count++
}

// PublishAndLink is for a draft that cannot wait for a CPU worker to come by.
// It links that task and all those before it, and appends the ready ones to ready.
func (l *Log) PublishAndLink(draft *Task, ready []*Task) []*Task {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Publish(draft)
	return l.linkAll(ready)
}

// LinkAll links every published task, and appends the ready ones to ready.
func (l *Log) LinkAll(ready []*Task) []*Task {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.linkAll(ready)
}

func (l *Log) linkAll(ready []*Task) []*Task {
	for l.seen = l.published.Load(); l.claimed < l.seen; {
		ready = LinkBatch(l.claim(ChunkSize), ready)
	}
	return ready
}

// LinkBatch links claimed tasks, and appends the ready ones to ready.
func LinkBatch(batch []Task, ready []*Task) []*Task {
	for i := range batch {
		if t := &batch[i]; t.Link() {
			ready = append(ready, t)
		}
	}
	return ready
}

// Claim returns the next tasks, which the caller must link, and whether more are
// waiting. It returns none if the log is empty, or if the submitter is linking them.
//
// A patient claim keeps out of the chunk that is being filled, where it would take the
// lines that the submitter is about to write, unless an earlier one has passed that over.
func (l *Log) Claim(now time.Duration, patient bool) (batch []Task, more bool) {
	if !l.mu.TryLock() {
		return nil, false
	}
	defer l.mu.Unlock()
	passedOver, chunkEnd := l.claimed < l.seen, l.claimed-l.claimed%ChunkSize+ChunkSize
	if l.seen < chunkEnd {
		l.seen = l.published.Load()
	}
	if l.seen == l.claimed {
		l.emptyAt = now
	} else if !patient || passedOver || l.seen >= chunkEnd {
		batch = l.claim(ChunkSize)
	}
	return batch, l.seen-l.claimed >= ChunkSize || !patient && l.claimed < l.seen
}

// ClaimOne is Claim for the next task alone. It returns nil only if the log is empty.
func (l *Log) ClaimOne() (t *Task, more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen = l.published.Load()
	if l.claimed < l.seen {
		t = &l.claim(1)[0]
	}
	return t, l.claimed < l.seen
}

func (l *Log) claim(most uint64) []Task {
	available := min(l.seen-l.claimed, most)
	at := l.claimed % ChunkSize
	if l.claimed == 0 {
		l.head = l.first
	} else if at == 0 {
		passed := l.head
		l.head = passed.next
		passed.Drop(1)
	}
	batch := l.head.tasks[at:min(at+available, ChunkSize)]
	l.claimed += uint64(len(batch))
	if len(batch) > 1 {
		prefetchBatch(batch)
	}
	// A submitter that paused in a burst left times that are too early.
	for i := 0; i < len(batch) && batch[i].submitted < l.emptyAt; i++ {
		batch[i].submitted = l.emptyAt
	}
	return batch
}

// Resume says that the submitter paused before its latest task, long enough for
// the claimers to stop watching. Only the submitter may call it.
func (l *Log) Resume() {
	if l.inBurst {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.inBurst, l.emptyAt = false, clock.Now()
	}
}

// Empty reports whether every published task has been claimed.
func (l *Log) Empty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.published.Load() == l.claimed
}

// Seal ends a log whose tasks have all finished, and recycles its last chunks.
func (l *Log) Seal() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.head != nil && l.head != l.tail {
		l.head.Drop(1)
	}
	if l.tail != nil {
		if l.filled < ChunkSize {
			draft := &l.tail.tasks[l.filled]
			draft.Args = nil
			draft.Uses = nil
			draft.preds = nil
		}
		l.tail.Drop(ChunkSize - l.filled + 1)
	}
	if l.spare != nil {
		retired.Put(l.spare)
	}
	l.spare = nil
	l.first = nil
	l.head = nil
	l.tail = nil
}
