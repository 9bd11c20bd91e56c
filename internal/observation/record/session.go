// Package record streams a runtime's events to a file. docs/trace-format.md gives the format.
//
// A goroutine puts an event in its shard's block, under a lock that it seldom shares, and
// formats nothing. The writer takes blocks when they fill, and sweeps up the rest now and then.
// There are only so many blocks: with none free an event is counted and dropped, so that
// a slow disk holds up no task.
package record

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

const (
	// A block holds about 200 kB.
	blockEvents, blockWords = 1024, 8192
	maxBlocks               = 256
	maxShards               = 32
	// sweepGap bounds what a crash loses.
	sweepGap = 100 * time.Millisecond
)

// Session is one recording. After Stop it ignores events.
type Session struct {
	// Lines says that tasks should tell where they were submitted.
	Lines bool

	origin time.Duration
	// serial tells this session's tags from those of other sessions.
	serial uint64
	shards []shard

	full, spare chan *block
	// unswept is signalled when a shard begins a block.
	unswept, stop chan struct{}
	stopped       chan error
	stopping      sync.Once
	err           error

	_               [64]byte
	blocks, dropped atomic.Int64
	lastData        atomic.Uint64
	lanes           lanes
}

type shard struct {
	mu     sync.Mutex
	block  *block
	closed bool
	_      [104]byte
}

type block struct {
	tasks []taskEvent
	// words has each task's predecessors and then its uses.
	words []uint64
	// others are the rarer events, which encoding/json formats.
	others []event
}

func (b *block) isFull() bool {
	return len(b.tasks)+len(b.others) >= blockEvents || len(b.words) >= blockWords*7/8
}

// Settings describe a session.
type Settings struct {
	Path, Run            string
	Workers, Rank, Ranks int
	Lines                bool
	// Failed is told at once if the file cannot be written.
	Failed func(error)
}

var lastSerial atomic.Uint64

// Start creates the file and begins to record.
func Start(settings Settings) (*Session, error) {
	s := &Session{
		Lines: settings.Lines, origin: clock.Now(), serial: lastSerial.Add(1), shards: make([]shard, min(settings.Workers, maxShards)+1),
		full: make(chan *block, maxBlocks), spare: make(chan *block, maxBlocks),
		unswept: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan error, 1),
	}
	s.lanes.init(settings.Workers)
	w, err := newWriter(s, settings)
	if err != nil {
		return nil, err
	}
	go func() { s.stopped <- w.run() }()
	return s, nil
}

// Stop writes what is left and closes the file. It may be called again.
func (s *Session) Stop() (dropped int64, err error) {
	s.stopping.Do(func() {
		close(s.stop)
		s.err = <-s.stopped
	})
	return s.dropped.Load(), s.err
}

// open returns a shard, locked and with room for an event, or nil. worker is the calling worker's index, or -1.
func (s *Session) open(worker int) *shard {
	sh := &s.shards[(worker+1)%len(s.shards)]
	sh.mu.Lock()
	if sh.block != nil && sh.block.isFull() {
		s.full <- sh.block
		sh.block = nil
	}
	if sh.block == nil && !sh.closed {
		sh.block = s.freeBlock()
	}
	if sh.block == nil {
		sh.mu.Unlock()
		return nil
	}
	return sh
}

func (s *Session) freeBlock() (b *block) {
	select {
	case b = <-s.spare:
	default:
		if s.blocks.Load() >= maxBlocks || s.blocks.Add(1) > maxBlocks {
			s.dropped.Add(1)
			return nil
		}
		b = &block{tasks: make([]taskEvent, 0, blockEvents), words: make([]uint64, 0, blockWords)}
	}
	select {
	case s.unswept <- struct{}{}:
	default:
	}
	return b
}

// sweep queues the blocks that are partly filled.
func (s *Session) sweep(last bool) {
	for i := range s.shards {
		sh := &s.shards[i]
		sh.mu.Lock()
		if sh.block != nil {
			s.full <- sh.block
		}
		sh.block, sh.closed = nil, last
		sh.mu.Unlock()
	}
}
