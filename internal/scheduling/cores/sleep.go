package cores

import (
	"sync"
	"sync/atomic"
)

// sleepers parks idle workers, and wakes one when work might otherwise sit unseen.
//
// A worker is running, searching or parked. The rule is that while there is work
// to find and a worker is parked, some worker is searching.
//
//   - Whoever adds work does so first, and then calls wake, which starts a search
//     only if there is none.
//   - A worker that stops searching, to run or to park, says so first, and then
//     looks for work once more and calls wake if it sees any.
//
// Each side writes and then reads what the other writes, so one of them notices:
// either the adder sees no searcher, or the last searcher sees the work. Waking one
// worker for each task would need no such argument, and would cost the submitter a
// system call per task.
type sleepers struct {
	// state is the number searching times searcher, plus the number parked. The
	// latter changes only under mu.
	state atomic.Uint64
	_     [56]byte

	mu     sync.Mutex
	parked []*Worker // the warmest last
	closed bool
}

const searcher = 1 << 32

func needsWaking(state uint64) bool { return 0 < state && state < searcher }

// idle returns how many workers are searching or parked.
func (s *sleepers) idle() int {
	state := s.state.Load()
	return int(state/searcher + state%searcher)
}

// maxWoken bounds the workers that are woken at once. One by one, each waking the next, 16 take 2 ms.
const maxWoken = 8

// wake makes a parked worker search for each of some new tasks, unless one is searching already.
func (s *sleepers) wake(tasks int) {
	if !needsWaking(s.state.Load()) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if needsWaking(s.state.Load()) {
		for range min(tasks, maxWoken, len(s.parked)) {
			s.wakeLast()
		}
	}
}

func (s *sleepers) wakeLast() {
	last := len(s.parked) - 1
	s.state.Add(searcher - 1)
	s.parked[last].wakeup <- struct{}{}
	s.parked[last] = nil
	s.parked = s.parked[:last]
}

// startSearch returns the number of workers now searching.
func (s *sleepers) startSearch() int { return int(s.state.Add(searcher) / searcher) }

// stopSearch reports whether the caller must look for work once more.
func (s *sleepers) stopSearch() bool { return needsWaking(s.state.Add(^uint64(searcher - 1))) }

// park ends w's search. It must then look for work once more and wait for its
// wakeup channel, by which time it is searching again. After close, park returns false.
func (s *sleepers) park(w *Worker) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.parked = append(s.parked, w)
		s.state.Add(^uint64(searcher - 2))
	}
	return !s.closed
}

func (s *sleepers) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.closed = true; len(s.parked) > 0; {
		s.wakeLast()
	}
}
