// Package graph records tasks, infers their predecessors, and releases each task
// when they allow it.
//
// The submitter is the serial bottleneck, and each cache line that it shares with
// a worker costs it 100 ns or more. So it only names a task's predecessors, from
// histories that no worker touches, and appends the task to a Log. Workers claim
// tasks from the log in batches and link them. Locking each predecessor in the
// submitter instead is five to ten times slower on 16 cores.
package graph

import (
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/starling-go/starling/internal/memory/coherence"
)

// Task is a record in a chunk of a log. It is reused for another task once its
// whole chunk has retired, so only a Ref may outlive the task.
type Task struct {
	// Two cache lines that the submitter writes before publishing the task.

	// Call is the engine's description of what to run.
	Call any
	// Args points into a slab of the codelet's argument type.
	Args       unsafe.Pointer
	Uses       []coherence.Use
	preds      []Ref
	generation uint64
	ID         uint64
	submitted  time.Duration
	Priority   int64
	Depth      uint16 // how deeply its group is nested
	// Eager says that the task may go to a device, so that a predecessor releases
	// it on being enqueued there. Relink clears it.
	Eager bool
	// Plain says that any CPU worker may run the task, at any time.
	Plain bool
	// hasAfter says that the chunk lists explicit predecessors for the task.
	hasAfter bool
	_        [16]byte

	// Two cache lines that the submitter leaves alone, but for a label.

	state      atomic.Uint64 // see link.go
	finishedAt atomic.Uint64
	pending    atomic.Int32
	// Stage is the engine's record of how far the task has come. It is 0 until the task is ready.
	Stage uint8
	// isGate says that the record is no task, but part of a join.
	isGate bool
	// Ready is when the task became free to run.
	Ready      time.Duration
	successors []*Task
	chunk      *Chunk

	firstSuccessors [4]*Task
	// Route is the engine's state for a task that is not Plain, or has met a device.
	Route any
	Label string
}

// Rank orders ready tasks: by priority, then deepest first, so that recursion
// holds a path of blocked parents and not a whole level. An ordinary task has the zero Rank.
type Rank struct {
	priority int64
	depth    uint16
}

// Compare returns 1 if r goes first, -1 if other does, and otherwise 0.
func (r Rank) Compare(other Rank) int {
	switch {
	case r == other:
		return 0
	case r.priority > other.priority || r.priority == other.priority && r.depth > other.depth:
		return 1
	}
	return -1
}

// Priority returns the priority in r.
func (r Rank) Priority() int64 { return r.priority }

// Sign compares r with the rank of an ordinary task.
func (r Rank) Sign() int { return r.Compare(Rank{}) }

// Ordinary reports whether r is the rank of a task with no priority, in a group that is not nested.
func (r Rank) Ordinary() bool { return r == Rank{} }

// Rank returns the task's rank.
func (t *Task) Rank() Rank { return Rank{t.Priority, t.Depth} }

// Name finds out how a task ended, even after its record has been reused.
type Name struct {
	// Issuer is what the task's log had when the task was drafted.
	Issuer any
	ID     uint64
}

// Name returns the task's name.
func (t *Task) Name() Name { return Name{t.chunk.issuer, t.ID} }

// After returns the explicit predecessors.
func (t *Task) After() []Name {
	if !t.hasAfter {
		return nil
	}
	return t.chunk.after[t.Index()]
}

// FollowExplicitly makes t, the log's draft, follow the task with a name, which After then lists.
func (t *Task) FollowExplicitly(pred Ref, name Name) {
	list := &t.chunk.after[t.Index()]
	if !t.hasAfter {
		t.hasAfter, t.chunk.hasAfter = true, true
		*list = (*list)[:0]
	}
	*list = append(*list, name)
	t.Follow(pred)
}

// Owner returns the Owner of the task's log, which names its turn in a Queue.
func (t *Task) Owner() uint64 { return t.chunk.owner }

// Chunk returns the chunk that must be told when the task is no longer needed.
func (t *Task) Chunk() *Chunk { return t.chunk }

// Ref names one use of a record. It stays meaningful after the record has been
// reused. The zero Ref names no task.
type Ref struct {
	task       *Task
	generation uint64
}

// Serial returns a number that no other task in the process has.
func (r Ref) Serial() uint64 { return r.generation*ChunkSize + uint64(r.task.Index()) }

// UnusedSerial returns a serial for a task that has no record.
func UnusedSerial() uint64 { return generations.Add(1) * ChunkSize }

// Preds returns the task's predecessors. It lists each member of a join, so it costs more than following them does.
func (t *Task) Preds() []Ref { return withoutJoins(t.preds, nil) }

// LivePreds is Preds for a task that has been linked, except that it may leave out those that have finished. A join can stand for thousands of those.
func (t *Task) LivePreds() []Ref { return withoutJoins(t.preds, Ref.Finished) }

// CopyPreds returns the task's predecessors as it follows them, with any joins.
func (t *Task) CopyPreds() []Ref { return slices.Clone(t.preds) }

// CountPreds returns the length of a draft's list of predecessors.
func (t *Task) CountPreds() int { return len(t.preds) }

// WaitsForAnyFrom reports whether a draft has an unfinished predecessor from some place in that list on.
func (t *Task) WaitsForAnyFrom(first int) bool {
	return slices.ContainsFunc(t.preds[first:], func(pred Ref) bool { return !pred.Finished() })
}

// Submitted returns when the task was drafted, which in a burst is when its chunk was begun.
func (t *Task) Submitted() time.Duration { return t.submitted }

// SetSubmitted gives a draft its own time.
func (t *Task) SetSubmitted(now time.Duration) { t.submitted = now }

// DetachedTasks returns records in no log, numbered by their IDs, for working out predecessors ahead of time.
func DetachedTasks(n int) []Task {
	tasks := make([]Task, n)
	for i := range tasks {
		tasks[i].ID, tasks[i].generation = uint64(i), 1
	}
	return tasks
}

// PredIDs returns the IDs of the predecessors of one of some DetachedTasks.
func (t *Task) PredIDs() (ids []int) {
	for _, pred := range t.Preds() {
		ids = append(ids, int(pred.task.ID))
	}
	return ids
}

// Ref returns a name for the task.
func (t *Task) Ref() Ref { return Ref{t, t.generation} }
