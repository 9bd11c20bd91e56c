package cores

import (
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// BlockingPool runs tasks that mostly wait, each on a goroutine that is no worker.
// It limits their number, because each may hold a thread in a system call.
type BlockingPool struct {
	start func(*graph.Task)

	mu      sync.Mutex
	free    int // how many more tasks may start; negative while unblocked tasks finish beside their stand-ins
	waiting graph.Queue[*graph.Task]
	// resting are goroutines that wait for another task, because a new one costs more than a short task does.
	resting []chan *graph.Task
}

// NewBlockingPool returns a pool with limit places. start must start a goroutine
// that runs the task it is given, and then those that Next and Rest return.
func NewBlockingPool(limit int, start func(*graph.Task)) *BlockingPool {
	return &BlockingPool{start: start, free: limit}
}

// Push starts a ready task, or queues it until there is a place.
func (p *BlockingPool) Push(t *graph.Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting.Push(t, t)
	p.fill()
}

func (p *BlockingPool) fill() {
	if p.free <= 0 || p.waiting.Len() == 0 {
		return
	}
	p.free--
	last := len(p.resting) - 1
	if last < 0 {
		p.start(p.waiting.Pop())
		return
	}
	p.resting[last] <- p.waiting.Pop()
	p.resting = p.resting[:last]
}

// restTime is how long a goroutine waits for another task.
const restTime = 500 * time.Microsecond

// Rest waits briefly for a task on a channel that has room for one, after Next has returned none. It returns nil if the goroutine must stop.
func (p *BlockingPool) Rest(next chan *graph.Task) *graph.Task {
	p.mu.Lock()
	p.resting = append(p.resting, next)
	p.mu.Unlock()
	select {
	case t := <-next:
		return t
	case <-time.After(restTime):
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.Index(p.resting, next)
	if at < 0 { // fill has just chosen it
		return <-next
	}
	p.resting = slices.Delete(p.resting, at, at+1)
	return nil
}

// Next returns another task for a goroutine that has finished one, or nil if that has given up its place.
func (p *BlockingPool) Next() *graph.Task {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free >= 0 && p.waiting.Len() > 0 {
		return p.waiting.Pop()
	}
	p.free++
	return nil
}

// Inspect calls look with the tasks that wait for a place. None of them can start meanwhile.
func (p *BlockingPool) Inspect(look func(waiting []*graph.Task)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	look(p.waiting.Items())
}

// Block gives up the place of a task that waits for other tasks, until Unblock.
func (p *BlockingPool) Block() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free++
	p.fill()
}

// Unblock undoes Block.
func (p *BlockingPool) Unblock() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free--
}
