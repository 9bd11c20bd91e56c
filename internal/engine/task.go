package engine

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Task names a submitted task. It takes four machine words. Go would copy a larger struct through
// memory and not in registers, and an empty task would cost a tenth more.
type Task struct {
	issuer *Issuer
	// ref is zero for a task that never entered the graph.
	ref graph.Ref
	id  uint64
}

func (t Task) refused() bool { return t.ref == graph.Ref{} }

// tasksPerIssuer is a multiple of graph.ChunkSize.
const tasksPerIssuer = 128 * graph.ChunkSize

// Issuer gives out the names of tasks, and remembers which of those failed. Only the names and the unfinished
// tasks point to it, and a round takes a new one every tasksPerIssuer tasks. So an error lasts as long as
// the program can ask for it, and a stream of failures takes no more memory as it goes on.
//
// A refused task has an issuer to itself. So has a delegate, for the steps that it passes to no round.
type Issuer struct {
	// round is nil for a delegate's issuer, which has a refusal if the delegate takes no tasks at all.
	round   *round
	refusal error
	// followed stands for a refused task in the order. They are its explicit predecessors, without which it would break a chain.
	followed []graph.Ref

	mu     sync.Mutex
	failed map[uint64]outcome
}

// outcome is how a task failed. For one that its round has left behind, only err is set.
type outcome struct {
	call  *call
	label string
	mark  *coherence.Mark
	err   error
}

// Name returns a name that holds a number.
func (i *Issuer) Name(number int) Task { return Task{issuer: i, id: uint64(number)} }

// Number undoes Name, and reports whether the name is this issuer's.
func (i *Issuer) Number(t Task) (number int, own bool) { return int(t.id), t.issuer == i }

// record keeps a task's outcome, unless it has one.
func (i *Issuer) record(id uint64, o outcome) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.failed == nil {
		i.failed = map[uint64]outcome{}
	}
	if _, known := i.failed[id]; !known {
		i.failed[id] = o
	}
}

func (i *Issuer) outcomeOf(id uint64) outcome {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.failed[id]
}

func issuerOf(name graph.Name) *Issuer { return name.Issuer.(*Issuer) }

// renewIssuer has the tasks from now on named by another issuer.
func (r *round) renewIssuer(i *Issuer) {
	i.round = r
	r.issuer, r.feed.Issuer = i, i
	r.renewAt = r.feed.Len() + tasksPerIssuer
}

var errNotRunHere = errors.New("starling: the task was only recorded, or runs on another rank: Wait reports its failure")

// Err returns why the task failed. It is nil for one that has succeeded or not ended.
func (t Task) Err() error {
	switch {
	case t.issuer == nil:
		return nil
	case t.issuer.round == nil:
		return cmp.Or(t.issuer.refusal, errNotRunHere)
	case t.refused() || t.ref.Finished():
	case t.issuer.round.watchers.leftBehind.Load():
		t.issuer.record(t.id, outcome{err: fmt.Errorf("starling: %w", t.issuer.round.group.cancellation())})
	default:
		return nil
	}
	o := t.issuer.outcomeOf(t.id)
	if o.mark == nil {
		return o.err
	}
	return o.call.deliver(o.label, o.mark)
}

// alreadyDone is closed.
var alreadyDone = func() chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}()

// Done returns a channel that is closed when the task has ended.
func (t Task) Done() <-chan struct{} {
	if t.refused() || t.ref.Finished() {
		return alreadyDone
	}
	r := t.issuer.round
	done, first := r.watch(t.id)
	if first {
		t.ref.WhenFinished(func() { r.signal(t.id) })
	}
	return done
}

// watchers are the channels of a round's unfinished tasks that the program has asked for.
//
// Whoever asks on a nested group acts for the enclosing task, and may be about to wait. So that task gives up its place while there is a channel.
type watchers struct {
	mu       sync.Mutex
	channels map[uint64]chan struct{}
	// since is when the first of those channels was made, for a trace.
	since time.Duration
	// leftBehind says that the round has ended early. To the program, all its tasks have then ended. It changes under mu.
	leftBehind atomic.Bool
}

// watch returns a task's channel, and whether that is new.
func (r *round) watch(id uint64) (done chan struct{}, first bool) {
	w := &r.watchers
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.leftBehind.Load() {
		return alreadyDone, false
	}
	if known := w.channels[id]; known != nil {
		return known, false
	}
	if w.channels == nil {
		w.channels = map[uint64]chan struct{}{}
	}
	if s := r.group.scope; s != nil {
		s.executor.block()
	}
	if len(w.channels) == 0 {
		w.since = r.group.waitBegins()
	}
	done = make(chan struct{})
	w.channels[id] = done
	return done, true
}

func (r *round) signal(id uint64) {
	r.watchers.mu.Lock()
	defer r.watchers.mu.Unlock()
	r.closeChannel(id)
}

// signalLeftBehind closes the channels of a round that has ended early.
func (r *round) signalLeftBehind() {
	w := &r.watchers
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leftBehind.Store(true)
	for id := range w.channels {
		r.closeChannel(id)
	}
}

// closeChannel needs watchers.mu.
func (r *round) closeChannel(id uint64) {
	done := r.watchers.channels[id]
	if done == nil {
		return
	}
	delete(r.watchers.channels, id)
	if len(r.watchers.channels) == 0 {
		r.group.traceWait(r.watchers.since)
	}
	if s := r.group.scope; s != nil {
		s.executor.unblock()
	}
	close(done)
}
