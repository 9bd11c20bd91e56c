package engine

import (
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/trace"
)

// counts are the statistics' totals of calls of codelets.
type counts struct{ submitted, succeeded, failed, skipped int64 }

func (c *counts) add(more counts) {
	c.submitted += more.submitted
	c.succeeded += more.succeeded
	c.failed += more.failed
	c.skipped += more.skipped
}

func (c counts) into(stats trace.Stats) trace.Stats {
	stats.Submitted, stats.Succeeded = c.submitted, c.succeeded
	stats.Failed, stats.Skipped = c.failed, c.skipped
	return stats
}

// roundCounts are what a round's counts are worked out from. The submitter counts
// only what is unusual, and the length of the log gives the rest.
type roundCounts struct {
	// others counts the tasks in the log that are no calls of codelets, and unlogged the calls that are not in it.
	others, unlogged           atomic.Int64
	succeeded, failed, skipped atomic.Int64
	// closed says that the group and the registry have taken the counts over. The group's shard guards it.
	closed bool
}

// noteFailure counts a task that has ended with a mark.
func (c *roundCounts) noteFailure(of *call, mark *coherence.Mark) {
	inherited := mark.Blamed.Swap(true)
	switch {
	case !of.submitted:
	case inherited:
		c.skipped.Add(1)
	default:
		c.failed.Add(1)
	}
}

// noteRepeats counts the turns of a loop for which a device has run a task again.
func (c *roundCounts) noteRepeats(of *call, turns int64) {
	if of.submitted {
		c.unlogged.Add(turns)
		c.succeeded.Add(turns)
	}
}

func (r *round) countRefusal(of *call, mark *coherence.Mark) {
	if of.submitted {
		r.counts.unlogged.Add(1)
	}
	r.counts.noteFailure(of, mark)
	if r.ended { // it serves for this task alone
		r.closeCounts()
	}
}

// currentCounts needs the lock of the group's shard.
func (r *round) currentCounts() (c counts) {
	if r.counts.closed {
		return c
	}
	c.succeeded = r.counts.succeeded.Load()
	c.failed = r.counts.failed.Load()
	c.skipped = r.counts.skipped.Load()
	logged := int64(r.feed.Published()) - r.counts.others.Load() // too low while another task is being submitted
	c.submitted = max(logged+r.counts.unlogged.Load(), c.succeeded+c.failed+c.skipped)
	return c
}

// closeCounts follows a round's end. The tasks that it leaves behind count as skipped.
func (r *round) closeCounts() {
	g := r.group
	g.shard.mu.Lock()
	defer g.shard.mu.Unlock()
	c := r.currentCounts()
	c.skipped = c.submitted - c.succeeded - c.failed
	r.counts.closed = true
	g.counted.add(c)
	g.shard.counted.add(c)
}

func (g *group) currentCounts() counts {
	g.shard.mu.Lock()
	defer g.shard.mu.Unlock()
	c := g.counted
	if r := g.round.Load(); r != nil {
		c.add(r.currentCounts())
	}
	return c
}

func (l *registry) currentCounts() (c counts) {
	for i := range l.shards {
		s := &l.shards[i]
		s.mu.Lock()
		c.add(s.counted)
		for r := s.first; r != nil; r = r.next {
			c.add(r.currentCounts())
		}
		s.mu.Unlock()
	}
	return c
}
