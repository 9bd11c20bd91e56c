package engine

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/observation/tally"
)

const registryShards = tally.Stripes

// registry lists the rounds that have not retired, for Close to drain. A round
// enters before it looks at Runtime.closed, and Close sets that before it looks
// here, so a round that takes tasks is always found.
type registry struct {
	shards [registryShards]registryShard
	// sweepAt is the count in one shard that is worth a sweep, if it is above minSweep.
	sweepAt atomic.Int64
}

type registryShard struct {
	mu    sync.Mutex
	first *round
	count int64
	// counted counts the tasks of the rounds that have ended.
	counted counts
	_       [72]byte
}

// add reports whether the rounds have grown enough for a sweep.
func (l *registry) add(r *round) (crowded bool) {
	s := r.group.shard
	s.mu.Lock()
	defer s.mu.Unlock()
	r.next = s.first
	if r.next != nil {
		r.next.previous = r
	}
	s.first = r
	s.count++
	return l.worthASweep(s.count)
}

func (l *registry) worthASweep(inOneShard int64) bool {
	return inOneShard > max(minSweep, l.sweepAt.Load())
}

// crowded reports whether some shard has enough rounds for a sweep.
func (l *registry) crowded() bool {
	for i := range l.shards {
		s := &l.shards[i]
		s.mu.Lock()
		count := s.count
		s.mu.Unlock()
		if l.worthASweep(count) {
			return true
		}
	}
	return false
}

func (l *registry) remove(r *round) {
	s := r.group.shard
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.previous != nil {
		r.previous.next = r.next
	} else {
		s.first = r.next
	}
	if r.next != nil {
		r.next.previous = r.previous
	}
	r.previous, r.next = nil, nil
	s.count--
}

func (l *registry) all() (rounds []*round) {
	for i := range l.shards {
		s := &l.shards[i]
		s.mu.Lock()
		for r := s.first; r != nil; r = r.next {
			rounds = append(rounds, r)
		}
		s.mu.Unlock()
	}
	return rounds
}
