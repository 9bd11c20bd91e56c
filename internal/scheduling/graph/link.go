package graph

import (
	"iter"
	goruntime "runtime"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/support/ordered"
)

// The linking protocol.
//
// Task.state packs three things, so that one load tells a linker all it needs:
//
//	generation  the latest use of the record that has finished
//	stream        where the unfinished use has been enqueued, or 0
//	locked      someone is changing Task.successors
//
// A Ref is finished when its generation is not above the state's. Generations only
// grow, so a Ref to a reused record reads as finished, and the submitter has nothing
// to reset. It follows that tasks can be linked in any order and in parallel: an
// edge may hang on a predecessor that is not itself linked, or even published, yet.
//
// A linker adds an edge under the lock. Enqueue and Finish change the state only
// while holding the lock or seeing it free, so an edge is either added before the
// change, and released by it, or the linker sees the change and adds none.
//
// Task.pending rests at zero. Predecessors subtract one each, perhaps first; the
// linker adds the number of edges when it has made them all. Only the last of these
// steps can bring it back to zero, and whoever takes that step holds the ready task.
// A predecessor that finds 1 there knows that it is the last, and that nobody else will write it.
const (
	locked          = 1
	streamShift     = 1
	generationShift = 16
	streamMask      = 1<<generationShift - 1 - locked
)

// MaxStreams is the most streams that a device may have.
const MaxStreams = 32

// Stream names one stream of one device. No device has index 0, so the zero Stream is none.
type Stream uint16

// NewStream returns a stream of the device with a memory node.
func NewStream(device, stream int) Stream { return Stream(device*MaxStreams + stream) }

// Device returns the device's memory node.
func (s Stream) Device() int { return int(s / MaxStreams) }

// Index returns the stream's index on its device.
func (s Stream) Index() int { return int(s % MaxStreams) }

func streamIn(state uint64) Stream { return Stream(state & streamMask >> streamShift) }

func (r Ref) finishedIn(state uint64) bool { return state>>generationShift >= r.generation }

// Finished reports whether the task has.
func (r Ref) Finished() bool {
	if r.isJoin() {
		r.join().endedGate() // which cannot finish until it is linked
	}
	return r.finishedIn(r.task.state.Load())
}

// Link adds the task's edges, and reports whether it is ready. If it is not,
// the caller must leave it alone: a predecessor will hand it on.
func (t *Task) Link() bool {
	t.Ready = t.submitted
	return t.link(0)
}

// Relink makes a ready task wait for those predecessors that are only enqueued,
// unless it is on the given device, where the stream will order them. Device 0
// waits for them all. It reports what Link does.
func (t *Task) Relink(device int) bool {
	t.Eager = false
	return t.link(device)
}

// FollowLate gives a ready task more predecessors, and reports what Link does.
func (t *Task) FollowLate(preds []Ref) bool {
	t.preds = slices.Clip(t.preds) // the next task's come after them
	for _, pred := range preds {
		t.Follow(pred)
	}
	return t.link(0)
}

func (t *Task) link(device int) bool {
	var edges int32
	for _, pred := range t.preds {
		if t.addEdge(pred, device) {
			edges++
		} else {
			t.Ready = max(t.Ready, time.Duration(pred.task.finishedAt.Load()))
		}
	}
	return edges == 0 || t.pending.Add(edges) == 0
}

// addEdge adds an edge from pred, unless t need not wait for it.
func (t *Task) addEdge(pred Ref, device int) bool {
	if pred.isJoin() {
		gate, needed := pred.join().gateFor(t, device)
		if !needed {
			return false
		}
		pred = gate
	}
	for p, tries := pred.task, 0; ; tries++ {
		state := p.state.Load()
		if stream := streamIn(state); pred.finishedIn(state) || stream != 0 && (t.Eager || stream.Device() == device) {
			return false
		}
		if p.swapUnlocked(state, state|locked, tries) {
			p.successors = append(p.successors, t)
			ordered.Store(&p.state, state)
			return true
		}
	}
}

func (t *Task) swapUnlocked(from, to uint64, tries int) bool {
	if from&locked == 0 && t.state.CompareAndSwap(from, to) {
		return true
	}
	if tries > 64 { // the holder has been descheduled
		goruntime.Gosched()
	}
	return false
}

func (t *Task) setState(to uint64) {
	for tries := 0; !t.swapUnlocked(t.state.Load(), to, tries); {
		tries++
	}
}

// Enqueue records that the task is on its way through a stream, and appends to
// ready the Eager successors that this releases.
func (t *Task) Enqueue(stream Stream, now time.Duration, ready []*Task) []*Task {
	state := (t.generation-1)<<generationShift | uint64(stream)<<streamShift
	t.setState(state | locked)
	kept := t.successors[:0]
	for _, s := range t.successors {
		if s.Eager {
			ready = s.release(now, ready)
		} else {
			kept = append(kept, s)
		}
	}
	clear(t.successors[len(kept):])
	t.successors = kept
	t.state.Store(state)
	return ready
}

// Finish ends the task, and appends to ready the successors that this releases.
// A task may finish only after all its predecessors have.
func (t *Task) Finish(now time.Duration, ready []*Task) []*Task {
	t.Stage = 0
	ordered.Store(&t.finishedAt, uint64(now))
	t.setState(t.generation << generationShift)
	for _, s := range t.successors {
		ready = s.release(now, ready)
	}
	t.firstSuccessors = [len(t.firstSuccessors)]*Task{}
	if cap(t.successors) > maxKeptSuccessors {
		t.successors = t.firstSuccessors[:0]
	}
	clear(t.successors)
	t.successors = t.successors[:0]
	return ready
}

// maxKeptSuccessors bounds the list that a record keeps for its next use.
const maxKeptSuccessors = 256

func (t *Task) release(now time.Duration, ready []*Task) []*Task {
	if t.pending.Load() == 1 {
		ordered.Clear(&t.pending)
	} else if t.pending.Add(-1) != 0 {
		return ready
	}
	if t.isGate {
		return t.finishGate(now, ready)
	}
	t.Ready = now
	return append(ready, t)
}

// Streams appends the stream of each predecessor that is enqueued and unfinished.
func (t *Task) Streams(streams []Stream) []Stream {
	for _, pred := range t.preds {
		switch state := pred.task.state.Load(); {
		case pred.finishedIn(state):
		case pred.isJoin():
			streams = pred.join().appendStreams(streams)
		case streamIn(state) != 0:
			streams = append(streams, streamIn(state))
		}
	}
	return streams
}

// Downstream yields some tasks, and then the linked ones that wait for them, nearest first.
// The caller must keep the former from finishing, which keeps them all in place.
func Downstream(tasks []*Task) iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		seen := map[*Task]bool{}
		for queue := slices.Clip(tasks); len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if seen[next] {
				continue
			}
			seen[next] = true
			if !next.isGate && !yield(next) {
				return
			}
			state := next.state.Load()
			for tries := 0; !next.swapUnlocked(state, state|locked, tries); tries++ {
				state = next.state.Load()
			}
			if !next.isGate || !next.Ref().finishedIn(state) { // a task that is enqueued may release a gate
				queue = append(queue, next.successors...)
			}
			next.state.Store(state)
		}
	}
}
