package runtime_test

import (
	"context"
	goruntime "runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type fibArgs struct {
	N    int
	Leaf func()
	Out  data.Out[int]
}

var fib = codelet.New("fib", cpu.Recursive(func(ctx context.Context, self *codelet.Codelet[fibArgs], a fibArgs) error {
	if a.N < 2 {
		a.Leaf()
		*a.Out.Value() = a.N
		return nil
	}
	var x, y int
	g := runtime.Nested(ctx)
	runtime.Submit(g, self, fibArgs{a.N - 1, a.Leaf, data.WrapValue(&x).Out()})
	runtime.Submit(g, self, fibArgs{a.N - 2, a.Leaf, data.WrapValue(&y).Out()})
	err := g.Wait()
	*a.Out.Value() = x + y
	return err
}))

func TestRecursionHoldsAPathAndNotALevel(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		rt, result := start(t, runtime.Config{Workers: workers}), 0
		var most atomic.Int64
		g := rt.Group(t.Context())
		runtime.Submit(g, fib, fibArgs{18, func() { most.Store(max(most.Load(), int64(goruntime.NumGoroutine()))) }, data.WrapValue(&result).Out()})
		succeed(t, g.Wait())
		equal(t, "fib(18)", result, 2584)
		equalTotals(t, rt.Stats(), [4]int64{8361, 8361, 0, 0})
		succeed(t, rt.Close())
		if most.Load() > 1000 {
			t.Errorf("%d workers had %d goroutines", workers, most.Load())
		}
	}
}

func TestADeepRecursionIsCancelledFromTheTop(t *testing.T) {
	g, bottom, depth := open(t, runtime.Config{Workers: 1}), make(chan struct{}), 0
	var descend func(context.Context) error
	descend = func(ctx context.Context) error {
		depth++
		inner := runtime.Nested(ctx)
		if depth < 1000 {
			do(inner, descend)
			return inner.Wait()
		}
		spared := runtime.Nested(context.WithoutCancel(ctx))
		close(bottom)
		for inner.Err() == nil {
			goruntime.Gosched()
		}
		do(spared, nothing)
		succeed(t, spared.Wait())
		do(inner, func(context.Context) error { t.Error("a cancelled task ran"); return nil })
		return inner.Wait()
	}
	do(g, descend)
	<-bottom
	g.Close()
	failWith(t, g.Wait(), context.Canceled)
}

// The recursion would take years, so starvation is a hang.
func TestARecursionStarvesNoOtherGroup(t *testing.T) {
	rt, begun := start(t, runtime.Config{Workers: 1}), make(chan struct{})
	endless, small := rt.Group(t.Context()), rt.Group(t.Context())
	runtime.Submit(endless, fib, fibArgs{90, sync.OnceFunc(func() { close(begun) }), data.Temp[int](1).Out()})
	<-begun
	for priority := -1; priority <= 1; priority++ {
		runtime.Submit(small, fib, fibArgs{5, func() {}, data.Temp[int](1).Out()}, runtime.Priority(priority))
		succeed(t, small.Wait())
	}
	endless.Close()
	failWith(t, endless.Wait(), context.Canceled)
}

func TestANestedTaskCannotEndTheTaskThatWaitsForIt(t *testing.T) {
	g := open(t, runtime.Config{Workers: 1})
	do(g, func(ctx context.Context) error {
		goruntime.LockOSThread()
		defer goruntime.UnlockOSThread()
		inner := runtime.Nested(ctx)
		exited := do(inner, func(context.Context) error { goruntime.Goexit(); return nil })
		panicked := do(inner, func(context.Context) error { panic(errBroken) })
		last := do(inner, nothing)
		failWith(t, inner.Wait(), errBroken)
		failWith(t, exited.Err(), nil, "Goexit")
		failWith(t, panicked.Err(), errBroken)
		return last.Err()
	})
	succeed(t, g.Wait())
}

func TestManyGoroutinesOfOneTaskWaitForNestedGroups(t *testing.T) {
	g, values := open(t, runtime.Config{Workers: 1}), make([]int, 50)
	do(g, func(ctx context.Context) error {
		var all sync.WaitGroup
		for i := range values {
			all.Go(func() {
				inner := runtime.Nested(ctx)
				runtime.Submit(inner, fib, fibArgs{6, func() {}, data.WrapValue(&values[i]).Out()})
				if err := inner.Wait(); err != nil || values[i] != 8 {
					t.Errorf("got %d and %v", values[i], err)
				}
			})
		}
		all.Wait()
		return nil
	})
	succeed(t, g.Wait())
}

func TestAnOverdueNestedTaskIsNamed(t *testing.T) {
	for _, byContext := range []bool{false, true} {
		stuck := newGate()
		release := sync.OnceFunc(stuck.open)
		rt := start(t, runtime.Config{Workers: 1, Overdue: func(task runtime.RunningTask) {
			if task.Label == "stuck" {
				release()
			}
		}})
		ctx, cancel := context.WithCancel(t.Context())
		g := rt.Group(ctx)
		do(g, func(ctx context.Context) error {
			inner := runtime.Nested(ctx)
			do(inner, stuck.pass, runtime.Label("stuck"))
			return inner.Wait()
		})
		<-stuck.reached
		if !byContext {
			g.Close()
		}
		cancel()
		failWith(t, g.Wait(), context.Canceled, "stuck")
	}
}

func TestNestedNeedsATasksContext(t *testing.T) {
	g := runtime.Nested(t.Context())
	failWith(t, do(g, nothing).Err(), nil, "context of a CPU task")
	failWith(t, g.Wait(), nil, "context of a CPU task")
}

func TestALoopOfNestedGroupsStarvesNoOtherGroup(t *testing.T) {
	rt, begun := start(t, runtime.Config{Workers: 1}), make(chan struct{})
	endless, small := rt.Group(t.Context()), rt.Group(t.Context())
	do(endless, func(ctx context.Context) (err error) {
		close(begun)
		for inner := runtime.Nested(ctx); err == nil; err = inner.Wait() {
			do(inner, nothing)
		}
		return err
	})
	<-begun
	do(small, nothing)
	succeed(t, small.Wait())
	endless.Close()
	failWith(t, endless.Wait(), context.Canceled)
}

func TestARecursionStarvesNoTaskThatItsWorkerHadTaken(t *testing.T) {
	rt, x, held := start(t, runtime.Config{Workers: 1}), data.Clone([]int{0}), newGate()
	endless, small := rt.Group(t.Context()), rt.Group(t.Context())
	update(endless, x, held.passWith)
	<-held.reached
	read(endless, x, func(ctx context.Context, _ []int) (err error) {
		for inner := runtime.Nested(ctx); err == nil; err = inner.Wait() {
			do(inner, nothing)
		}
		return err
	})
	read(small, x, ignore)
	for _, g := range []*runtime.Group{endless, small} { // a blocking task links those before it, so the writer releases both readers
		runtime.Submit(g, waiter, step{Do: noStep})
	}
	held.open()
	succeed(t, small.Wait())
	endless.Close()
	failWith(t, endless.Wait(), context.Canceled)
}

// A task that stops submitting when its context ends must not pass for one that has succeeded.
func TestANestedGroupIsCancelledNoLaterThanItsContext(t *testing.T) {
	g, begun := open(t, runtime.Config{Workers: 1}), make(chan struct{})
	task := do(g, func(ctx context.Context) error {
		inner := runtime.Nested(ctx)
		cancels := make([]context.CancelFunc, 50_000)
		for i := range cancels { // the cancellation is still busy with these when the task wakes
			_, cancels[i] = context.WithCancel(ctx)
		}
		close(begun)
		<-ctx.Done()
		return inner.Wait()
	})
	<-begun
	g.Close()
	failWith(t, task.Err(), context.Canceled)
}

func TestACycleThroughAnotherTasksNestedGroupIsAnError(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 2})
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	do(g, func(ctx context.Context) error {
		nested, outcome := rt.Group(ctx), make(chan error)
		do(other, func(context.Context) error {
			do(nested, func(context.Context) error { return other.Wait() })
			outcome <- nested.Wait()
			return nil
		})
		return <-outcome
	})
	failWith(t, g.Wait(), nil, "would never return")
	_ = other.Wait() // which may report it too
}
