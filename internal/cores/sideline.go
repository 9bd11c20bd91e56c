package cores

import (
	"sync"

	"github.com/starling-go/starling/internal/graph"
)

// Sideline runs tasks that mostly wait, each on a goroutine that is no worker.
// It limits their number, because each may hold a thread in a system call.
type Sideline struct {
	start func(*graph.Task)

	mu      sync.Mutex
	free    int // places; negative while unblocked tasks finish beside their stand-ins
	waiting graph.Queue[*graph.Task]
}

// NewSideline returns a sideline with limit places. start must start a goroutine
// that runs the task it is given, and then those that Next returns.
func NewSideline(limit int, start func(*graph.Task)) *Sideline {
	return &Sideline{start: start, free: limit}
}

// Push starts a ready task, or queues it until there is a place.
func (s *Sideline) Push(t *graph.Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting.Push(t, t)
	s.fill()
}

func (s *Sideline) fill() {
	if s.free > 0 && s.waiting.Len() > 0 {
		s.free--
		s.start(s.waiting.Pop())
	}
}

// Next returns another task for a goroutine that has finished one, or nil if it must stop.
func (s *Sideline) Next() *graph.Task {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free >= 0 && s.waiting.Len() > 0 {
		return s.waiting.Pop()
	}
	s.free++
	return nil
}

// Inspect calls look with the tasks that wait for a place. None of them can start meanwhile.
func (s *Sideline) Inspect(look func(waiting []*graph.Task)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	look(s.waiting.Items())
}

// Block gives up the place of a task that waits for other tasks, until Unblock.
func (s *Sideline) Block() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free++
	s.fill()
}

// Unblock undoes Block.
func (s *Sideline) Unblock() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free--
}
