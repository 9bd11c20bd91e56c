package engine

import (
	"context"
	"time"
	"unsafe"

	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/scheduling/cores"
)

// taskKey finds the innermost task's context in one derived from it.
type taskKey struct{}

// taskContext is what a CPU task gets: its group's context, which also ends when the
// group is shut or waited for, and which leads back to the running task.
//
// A goroutine may keep it after its task has returned, so no two tasks can share one. To spare
// each task an allocation, it is a slot in a contextBlock, and holds only its own index there.
type taskContext uint16

// contextBlock has the contexts for some of a round's tasks on one executor. S is an array of them.
type contextBlock[S any] struct {
	contextHeader
	_ S // the slots, which are reached by their offsets
}

type contextHeader struct {
	round      *round
	executor   *cpuExecutor
	used, size uint16
}

// A round's blocks grow, so that a small round takes little memory and a long one few allocations.
const smallBlock, mediumBlock, largeBlock = 20, 500, 16000

const firstSlot = unsafe.Sizeof(contextHeader{})

// newContextBlock returns the block that follows a full one, which may be nil.
func newContextBlock(r *round, e *cpuExecutor, full *contextHeader) (h *contextHeader) {
	switch {
	case full == nil:
		h = &new(contextBlock[[smallBlock]taskContext]).contextHeader
		h.size = smallBlock
	case full.size == smallBlock:
		h = &new(contextBlock[[mediumBlock]taskContext]).contextHeader
		h.size = mediumBlock
	default:
		h = &new(contextBlock[[largeBlock]taskContext]).contextHeader
		h.size = largeBlock
	}
	h.round, h.executor = r, e
	return h
}

// newContext returns a context that no task has had.
func (e *cpuExecutor) newContext(r *round) *taskContext {
	block := &e.contexts
	if e.worker != nil && e.worker.Seat != cores.NoSeat {
		block = &r.contexts[e.worker.Seat]
	} else if e.contexts != nil && e.contexts.round != r {
		e.contexts = nil
	}
	h := *block
	if h == nil || h.used == h.size {
		h = newContextBlock(r, e, h)
		*block = h
	}
	c := (*taskContext)(unsafe.Add(unsafe.Pointer(h), firstSlot+uintptr(h.used)*unsafe.Sizeof(taskContext(0))))
	*c = taskContext(h.used)
	h.used++
	return c
}

func (c *taskContext) header() *contextHeader {
	return (*contextHeader)(unsafe.Add(unsafe.Pointer(c), -int(firstSlot+uintptr(*c)*unsafe.Sizeof(*c))))
}

func (c *taskContext) Deadline() (time.Time, bool) { return c.header().round.group.ctx.Deadline() }

func (c *taskContext) Done() <-chan struct{} { return c.header().round.context().Done() }

func (c *taskContext) Err() error { return c.header().round.context().Err() }

func (c *taskContext) Value(key any) any {
	if key == (taskKey{}) {
		return c
	}
	if key == (gokernel.TaskKey{}) {
		return c.header().executor.kernelTask()
	}
	return c.header().round.context().Value(key)
}

// scope returns the scope of the context's task, or nil if the task has returned.
func (c *taskContext) scope() *scope { return c.header().executor.openScope(c) }

// context derives the round's context when a task first looks at it. Most never
// do, and deriving one locks a parent that many groups may share.
func (r *round) context() context.Context {
	if ctx := r.derived.Load(); ctx != nil {
		return *ctx
	}
	r.derivedMu.Lock()
	defer r.derivedMu.Unlock()
	if r.derived.Load() == nil {
		ctx, cancel := context.WithCancel(r.ctx)
		r.cancel = cancel
		if r.stopped {
			cancel()
		}
		r.derived.Store(&ctx)
	}
	return *r.derived.Load()
}

// contextEnded reports whether a task may have seen the round's context end.
func (r *round) contextEnded() bool {
	ctx := r.derived.Load()
	return ctx != nil && (*ctx).Err() != nil
}

func (r *round) stopContext() {
	r.derivedMu.Lock()
	defer r.derivedMu.Unlock()
	r.stopped = true
	if r.cancel != nil {
		r.cancel()
	}
}

// listScopes returns those of the round's running tasks.
func (r *round) listScopes() (scopes []*scope) {
	r.derivedMu.Lock()
	defer r.derivedMu.Unlock()
	for s := r.scopes; s != nil; s = s.next {
		scopes = append(scopes, s)
	}
	return scopes
}

// addScope has the round's interruption passed on to a scope, until removeScope.
func (r *round) addScope(s *scope) {
	r.derivedMu.Lock()
	defer r.derivedMu.Unlock()
	if r.stopped {
		s.interrupted.Store(true)
	}
	s.next, r.scopes = r.scopes, s
	if s.next != nil {
		s.next.previous = s
	}
}

func (r *round) removeScope(s *scope) {
	r.derivedMu.Lock()
	defer r.derivedMu.Unlock()
	if s.previous == nil {
		r.scopes = s.next
	} else {
		s.previous.next = s.next
	}
	if s.next != nil {
		s.next.previous = s.previous
	}
	s.previous, s.next = nil, nil
}

// RuntimeOf returns the runtime of the task that a context comes from, or nil. The context may be nil.
func RuntimeOf(ctx context.Context) *Runtime {
	if ctx == nil {
		return nil
	}
	if task, ok := ctx.Value(taskKey{}).(*taskContext); ok {
		return task.header().round.group.rt
	}
	return nil
}
