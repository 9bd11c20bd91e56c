package cores

import (
	"sync/atomic"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

const ringSize = 256

// ring is one worker's ready tasks, oldest first. Only the owner pushes, and
// anyone takes. A taker reads slots and then claims them by moving head; the
// owner cannot have reused them unless head moved first, which fails the claim.
type ring struct {
	head, tail atomic.Uint64
	slots      [ringSize]atomic.Pointer[graph.Task]
}

func (r *ring) empty() bool { return r.head.Load() >= r.tail.Load() }

// push returns the tasks that did not fit.
func (r *ring) push(tasks []*graph.Task) []*graph.Task {
	tail := r.tail.Load()
	n := min(uint64(len(tasks)), ringSize-(tail-r.head.Load()))
	for i, t := range tasks[:n] {
		r.slots[(tail+uint64(i))%ringSize].Store(t)
	}
	r.tail.Store(tail + n)
	return tasks[n:]
}

func (r *ring) pop() *graph.Task {
	for {
		head := r.head.Load()
		if head >= r.tail.Load() {
			return nil
		}
		if t := r.slots[head%ringSize].Load(); r.head.CompareAndSwap(head, head+1) {
			return t
		}
	}
}

// steal appends half of the tasks, rounded up and at most limit, to stolen.
func (r *ring) steal(stolen []*graph.Task, limit uint64) []*graph.Task {
	for {
		head, tail := r.head.Load(), r.tail.Load()
		if head >= tail {
			return stolen
		}
		n, grown := min((tail-head+1)/2, limit), stolen
		for i := range n {
			grown = append(grown, r.slots[(head+i)%ringSize].Load())
		}
		if r.head.CompareAndSwap(head, head+n) {
			return grown
		}
	}
}
