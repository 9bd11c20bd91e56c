package engine

import (
	"bytes"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/memory/loan"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// executors maps goroutine IDs to the *cpuExecutor of every runtime.
var executors sync.Map

// goroutineID returns the start of a stack trace, such as "goroutine 7 ".
func goroutineID() string {
	var head [48]byte
	id, _, _ := bytes.Cut(head[:goruntime.Stack(head[:], false)], []byte("["))
	return string(id)
}

// creatorID returns the goroutineID of the goroutine that started the caller's.
func creatorID() string {
	stack := debug.Stack()
	_, created, _ := bytes.Cut(stack[max(0, bytes.LastIndex(stack, []byte("\ncreated by "))):], []byte(" in "))
	id, _, _ := bytes.Cut(created, []byte("\n"))
	return string(id) + " "
}

func init() { loan.CallerHolds = callerHolds }

// callerHolds reports whether the caller may use some lent memory, because it is a task that has that as an argument,
// or a goroutine that such a task started. What the task has lent on to a nested group is not its to use.
func callerHolds(start, size uintptr, writes bool) bool {
	e := callingExecutor()
	if e == nil {
		creator, _ := executors.Load(creatorID())
		e, _ = creator.(*cpuExecutor)
	}
	if e == nil {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	t := e.holdTask()
	if t == nil {
		return false
	}
	own := slices.ContainsFunc(appendArguments(nil, t), func(a argument) bool { return a.contains(start, size) && (a.writable || !writes) })
	return own && (e.scope == nil || e.scope.table().Allows(start, size, writes))
}

// register lets callingExecutor find e from the calling goroutine, until leave is called.
func (e *cpuExecutor) register() (leave func()) {
	id := goroutineID()
	executors.Store(id, e)
	return func() { executors.Delete(id) }
}

// callingExecutor returns the executor whose task is calling, or nil.
func callingExecutor() *cpuExecutor {
	e, _ := executors.Load(goroutineID())
	caller, _ := e.(*cpuExecutor)
	return caller
}

// lineage returns the executor's task and those that it is nested in. The task must be the caller.
func (e *cpuExecutor) lineage() []*graph.Task {
	if e == nil || e.task == nil {
		return nil
	}
	return append(callOf(e.task).round.group.scope.lineage(), e.task)
}

// within reports whether the calling executor's task, or one around it, is rt's.
func (e *cpuExecutor) within(rt *Runtime) bool {
	for _, t := range e.lineage() {
		if callOf(t).round.group.rt == rt {
			return true
		}
	}
	return false
}

// block gives up the executor's place until unblock. Several goroutines of one task give up only one.
func (e *cpuExecutor) block() {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.blocked.Add(1) > 1:
	case e.pool != nil:
		e.pool.Block()
	default:
		e.rt.workers.Block()
	}
}

func (e *cpuExecutor) unblock() {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.blocked.Add(-1) > 0:
	case e.pool != nil:
		e.pool.Unblock()
	default:
		e.rt.workers.Unblock()
	}
}
