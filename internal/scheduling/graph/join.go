package graph

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A join stands for several tasks, so that n tasks can follow m with n+m edges. To follow it is exactly
// to follow its members. It is in no log, runs nothing, and only this package can tell its Ref from a task's.
//
// It has two gates. Each is a record that follows the members, and that whoever releases it finishes on the spot.
// The ended gate is released when the members have all finished. The enqueued gate is Eager, so a member also
// releases it by being enqueued, and it then notes the members' streams. An Eager task follows that gate, and
// a device can order the task behind those streams with no wait for the host.
//
// A gate is linked by the first task to need it, and the others wait for that. So a gate
// that is ready when it is linked has no successor to hand on.
type join struct {
	// ended is the record that the join's Ref names. Its preds are the members.
	ended                   Task
	linkEnded, linkEnqueued sync.Once
	enqueued                *Task
	// streams is nil until the enqueued gate is released.
	streams atomic.Pointer[[]Stream]
	// weight is about how many tasks it stands for.
	weight int
}

// joinGeneration is that of every gate. No chunk reaches it.
const joinGeneration = 1 << 47

func (r Ref) isJoin() bool { return r.generation == joinGeneration }

func (r Ref) join() *join { return r.task.Call.(*join) }

func (r Ref) weight() int {
	if r.isJoin() {
		return r.join().weight
	}
	return 1
}

// joinOf returns one use that stands for several, and is as late as the latest.
func joinOf(uses []use) use {
	j, members := new(join), make([]Ref, len(uses))
	var at uint64
	for i, u := range uses {
		members[i] = u.Ref
		at = max(at, u.at)
		j.weight += u.weight()
	}
	j.initGate(&j.ended, members)
	return use{j.ended.Ref(), at}
}

func (j *join) initGate(gate *Task, members []Ref) {
	gate.Call, gate.preds = j, members
	gate.generation, gate.isGate = joinGeneration, true
	gate.successors = gate.firstSuccessors[:0]
}

func (j *join) endedGate() Ref {
	j.linkEnded.Do(j.ended.linkGate)
	return j.ended.Ref()
}

func (j *join) enqueuedGate() Ref {
	j.linkEnqueued.Do(func() {
		j.enqueued = &Task{Eager: true}
		j.initGate(j.enqueued, j.ended.preds)
		j.enqueued.linkGate()
	})
	return j.enqueued.Ref()
}

func (t *Task) linkGate() {
	if t.link(0) {
		t.finishGate(t.Ready, nil)
	}
}

// WhenFinished has then called by whoever finishes the task, or calls it now. It must not block. It hangs
// a gate on the task like any successor, so a task that nobody watches pays nothing.
func (r Ref) WhenFinished(then func()) {
	gate := &Task{Call: then, preds: []Ref{r}, generation: joinGeneration, isGate: true}
	gate.linkGate()
}

// Condense returns a few Refs that stand for the unfinished tasks among some. It reuses their storage.
func Condense(refs []Ref) []Ref {
	refs = slices.DeleteFunc(refs, Ref.Finished)
	if len(refs) <= maxFan {
		return refs
	}
	uses := make([]use, len(refs))
	for i, r := range refs {
		uses[i].Ref = r
	}
	return []Ref{joinOf(uses).Ref}
}

// finishGate appends to ready the successors that this releases.
func (t *Task) finishGate(now time.Duration, ready []*Task) []*Task {
	if then, watched := t.Call.(func()); watched {
		then()
	}
	if t.Eager {
		streams := t.Streams(nil)
		slices.Sort(streams)
		t.Call.(*join).streams.Store(new(slices.Compact(streams)))
	}
	return t.Finish(now, ready)
}

// gateFor returns the gate that a task must follow, and whether there is one. device is as for Relink.
func (j *join) gateFor(t *Task, device int) (gate Ref, needed bool) {
	gate = j.endedGate()
	if t.Eager && !gate.Finished() {
		return j.enqueuedGate(), true
	}
	streams := j.streams.Load()
	return gate, device == 0 || streams == nil || slices.ContainsFunc(*streams, func(s Stream) bool { return s.Device() != device })
}

// appendStreams is Streams for a join that has not ended. Some of the members on those streams may have finished.
func (j *join) appendStreams(streams []Stream) []Stream {
	if own := j.streams.Load(); own != nil {
		return append(streams, *own...)
	}
	return streams
}

// withoutJoins returns the tasks that some Refs stand for. It may leave out the tasks and joins for which skips, unless it is nil, reports true.
func withoutJoins(refs []Ref, skips func(Ref) bool) []Ref {
	if !slices.ContainsFunc(refs, Ref.isJoin) {
		return refs
	}
	var tasks []Ref
	seen := map[Ref]bool{}
	for queue := slices.Clone(refs); len(queue) > 0; queue = queue[1:] {
		switch r := queue[0]; {
		case skips != nil && skips(r):
		case r.isJoin():
			queue = append(queue, r.task.preds...)
		case !seen[r]:
			seen[r] = true
			tasks = append(tasks, r)
		}
	}
	return tasks
}
