package loan

import (
	"sync/atomic"

	"github.com/starling-go/starling/internal/support/spin"
)

// level enters each loan in the shard of every granule that it touches, so two that overlap always meet in some shard.
type level struct {
	shards []shard
	shift  uint
}

type shard struct {
	mu spin.Mutex
	// loans counts the loans that are in this shard, or are being tried.
	loans            atomic.Int64
	readers, writers *node
	_                [32]byte // a cache line each
}

func (s *shard) tree(writable bool) **node {
	if writable {
		return &s.writers
	}
	return &s.readers
}

func (s *shard) conflicts(stretch *node, writable bool) bool {
	return s.writers.overlaps(stretch) || writable && s.readers.overlaps(stretch)
}

// shardRange is the shards of one level that a stretch touches. It may wrap around.
type shardRange struct {
	shards       []shard
	first, count int
}

func (l *level) covering(stretch *node) shardRange {
	first, n := stretch.start>>l.shift, uintptr(len(l.shards))
	return shardRange{l.shards, int(first % n), int(min((stretch.end-1)>>l.shift-first+1, n))}
}

func (r shardRange) at(i int) *shard {
	i += r.first
	if i >= len(r.shards) {
		i -= len(r.shards)
	}
	return &r.shards[i]
}

func (r shardRange) addLoans(loans int64) {
	for i := range r.count {
		r.at(i).loans.Add(loans)
	}
}

func (r shardRange) inUse() bool {
	for i := range r.count {
		if r.at(i).loans.Load() != 0 {
			return true
		}
	}
	return false
}

// lock holds all the shards at once, so that of two conflicting loans one wins. It takes them in ascending order.
func (r shardRange) lock() {
	wrap := min(r.count, len(r.shards)-r.first)
	for i := wrap; i < r.count; i++ {
		r.at(i).mu.Lock()
	}
	for i := range wrap {
		r.at(i).mu.Lock()
	}
}

func (r shardRange) unlock() {
	for i := range r.count {
		r.at(i).mu.Unlock()
	}
}

// conflicts reports whether any shard has a loan that conflicts with a stretch. The caller holds the locks.
func (r shardRange) conflicts(stretch *node, writable bool) bool {
	for i := range r.count {
		if r.at(i).conflicts(stretch, writable) {
			return true
		}
	}
	return false
}

// conflictsOneByOne is conflicts for a caller that holds none of the locks. It locks the shards that are in use, each in turn.
func (r shardRange) conflictsOneByOne(stretch *node, writable bool) (found bool) {
	for i := 0; i < r.count && !found; i++ {
		if s := r.at(i); s.loans.Load() != 0 {
			s.mu.Lock()
			found = s.conflicts(stretch, writable)
			s.mu.Unlock()
		}
	}
	return found
}
