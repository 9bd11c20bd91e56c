package cuda

import (
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// sideQueues is how many queues a capture's branches share when they are launched one by one.
// The host cannot keep more busy with brief kernels, and each costs three calls for every capture.
const sideQueues = 16

// runBranches launches the held commands one by one. Branch 0 goes on the stream's own queue. The
// others go on side queues, which start where the stream is now, and which it then waits for.
func (s *stream) runBranches(order device.Branching) {
	var used [sideQueues]*driver.Stream
	start := s.mark(s.queue)
	queueOf := func(command int) *driver.Stream {
		branch := int(order.Branches[command])
		if branch == 0 {
			return s.queue
		}
		side := (branch - 1) % sideQueues
		if used[side] == nil {
			used[side] = s.sideQueue(side)
			follow(used[side], s.queue, start)
		}
		return used[side]
	}
	ends := make([]*event, len(order.Branches))
	awaited := make([]bool, len(order.Branches))
	for _, edge := range order.Edges {
		awaited[edge.From] = true
	}
	edges := order.Edges
	for i := range s.held.commands {
		queue := queueOf(i)
		for ; len(edges) > 0 && edges[0].To == i; edges = edges[1:] {
			follow(queue, queueOf(edges[0].From), ends[edges[0].From])
		}
		s.held.run(i, queue)
		if awaited[i] {
			ends[i] = s.mark(queue)
		}
	}
	for _, queue := range used {
		if queue != nil {
			end := s.mark(queue)
			follow(s.queue, queue, end)
			ends = append(ends, end)
		}
	}
	for _, e := range append(ends, start) {
		if e != nil {
			e.Release()
		}
	}
}

// sideQueue returns the stream's own queue if the driver has no more to give.
func (s *stream) sideQueue(index int) *driver.Stream {
	if s.sides[index] == nil {
		queue, err := driver.NewStream()
		if err != nil {
			return s.queue
		}
		s.sides[index] = queue
	}
	return s.sides[index]
}

// mark returns an event for the end of a queue's commands so far, or nil if the driver refuses.
func (s *stream) mark(queue *driver.Stream) *event {
	e, err := s.context.polledEvents.get()
	if err != nil {
		return nil
	}
	if queue.Record(e.Event) != nil {
		e.Release()
		return nil
	}
	return e
}

// follow puts a queue's later commands behind a mark on another. If the device cannot wait for that, the host does.
func follow(then, first *driver.Stream, mark *event) {
	if then != first && (mark == nil || then.Await(mark.Event) != nil) {
		_ = first.Finish() // fails only on a lost device, which runs nothing more
	}
}
