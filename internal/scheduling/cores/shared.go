package cores

import (
	"math"
	"sync/atomic"

	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/spin"
)

const noRank = math.MinInt64

// sharedQueue holds the ready tasks that are in no worker's ring: those that
// other goroutines released, those with a rank, and overflow.
type sharedQueue struct {
	// top is the sign of the highest rank, or noRank. Workers read it between tasks.
	top atomic.Int64
	// topPriority is the priority in that rank, while top is positive.
	topPriority atomic.Int64
	_           [48]byte
	mu          spin.Mutex
	tasks       graph.Queue[*graph.Task]
}

func (q *sharedQueue) push(tasks ...*graph.Task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range tasks {
		q.tasks.Push(t, t)
	}
	q.publishTop()
}

// take appends the next task to into, if the sign of some rank is at least floor. An ordinary
// task brings others with it, up to limit, to spare the lock.
func (q *sharedQueue) take(into []*graph.Task, floor int64, limit int) []*graph.Task {
	if q.top.Load() < floor {
		return into
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.takeLocked(into, floor, limit)
}

// tryTakeRanked is take for a task with a positive rank, but takes none if that would mean waiting. Such tasks
// go one at a time, so a crowd of idle workers at the lock would keep out whoever has more to add.
func (q *sharedQueue) tryTakeRanked(into []*graph.Task) []*graph.Task {
	if !q.mu.TryLock() {
		return into
	}
	defer q.mu.Unlock()
	return q.takeLocked(into, 1, 1)
}

func (q *sharedQueue) takeLocked(into []*graph.Task, floor int64, limit int) []*graph.Task {
	if q.tasks.Len() == 0 || int64(q.tasks.TopRank().Sign()) < floor {
		return into
	}
	ordinary := q.tasks.TopRank().Ordinary()
	into = append(into, q.tasks.Pop())
	for ordinary && len(into) < limit && q.tasks.Len() > 0 && q.tasks.TopRank().Ordinary() {
		into = append(into, q.tasks.Pop())
	}
	q.publishTop()
	return into
}

func (q *sharedQueue) hasRival(owner uint64) bool {
	if q.top.Load() == noRank {
		return false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tasks.HasRival(owner)
}

// hasAbove reports whether some task has a higher priority than one that is not negative.
func (q *sharedQueue) hasAbove(priority int64) bool {
	return q.top.Load() > 0 && q.topPriority.Load() > priority
}

func (q *sharedQueue) publishTop() {
	top := int64(noRank)
	if q.tasks.Len() > 0 {
		rank := q.tasks.TopRank()
		top = int64(rank.Sign())
		if top > 0 && q.topPriority.Load() != rank.Priority() {
			q.topPriority.Store(rank.Priority())
		}
	}
	if q.top.Load() != top {
		q.top.Store(top)
	}
}
