package runtime_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestNestedGroupsDivideTheirTasksData(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 3})
	var divide func(context.Context, step) error
	divide = func(ctx context.Context, s step) error {
		from, to := s.In[0].Handle(), s.InOut[0].Handle()
		g := rt.Group(ctx)
		if to.Len() <= 3 {
			add(g, from, to)
			return g.Wait()
		}
		for i := range 2 {
			halves := step{In: []data.In[int]{from.Blocks(2).At(i).In()}, InOut: []data.InOut[int]{to.Blocks(2).At(i).InOut()}, Do: divide}
			runtime.Submit(g, stepper, halves)
		}
		return g.Wait()
	}
	want := make([]int, 37)
	for i := range want {
		want[i] = i
	}
	for name, kind := range map[string]func([]int, ...data.Option) data.Handle[int]{"lent": data.Wrap[int], "owned": data.Clone[int]} {
		g, from, to, got := rt.Group(t.Context()), kind(want), kind(make([]int, len(want))), make([]int, len(want))
		runtime.Submit(g, stepper, step{In: []data.In[int]{from.In()}, InOut: []data.InOut[int]{to.InOut()}, Do: divide})
		succeed(t, errors.Join(runtime.Read(g, to, got), g.Wait()))
		equal(t, "whether "+name+" data is right", slices.Equal(got, want), true)
	}
}

// addInside submits a task whose nested group adds from, which is no argument of the task, to its data.
func addInside(rt *runtime.Runtime, g *runtime.Group, from, to data.Handle[int], before func(context.Context) error) {
	update(g, to, func(ctx context.Context, _ []int) error {
		_ = before(ctx) // it only waits
		inner := rt.Group(ctx)
		add(inner, from, to)
		return inner.Wait()
	})
}

func TestNestedGroupsReadResidentDataAtOnce(t *testing.T) {
	rt, resident, sums := start(t, runtime.Config{Workers: 4}), data.Clone([]int{5}), make([]int, 100)
	g := rt.Group(t.Context())
	for i := range sums {
		addInside(rt, g, resident, data.Wrap(sums[i:i+1]), nothing)
	}
	succeed(t, g.Wait())
	equal(t, "the least sum", slices.Min(sums), 5)

	// The nested group follows an earlier writer that its task does not.
	long := newGate()
	update(g, resident, func(ctx context.Context, s []int) error { s[0] = 100; return long.pass(ctx) })
	addInside(rt, g, resident, data.Wrap(sums[:1]), func(context.Context) error { long.open(); return nil })
	succeed(t, g.Wait())
	equal(t, "the sum", sums[0], 105)
}

func TestANestedReadThatIsOutOfOrderIsAnError(t *testing.T) {
	rt, resident, x := start(t, runtime.Config{Workers: 2}), data.Clone([]int{5}), data.Clone([]int{0})
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	const cure = "argument of that task"

	held := newGate()
	addInside(rt, g, resident, data.Wrap([]int{0}), held.pass)
	increment(g, resident)
	held.open()
	failWith(t, g.Wait(), nil, "by a later one", cure)

	held = newGate()
	addInside(rt, g, resident, x, held.pass)
	add(other, x, resident)
	held.open()
	err := g.Wait()
	failWith(t, err, nil, "would never end", cure)
	equal(t, "whether that passes for a cancellation", errors.Is(err, context.Canceled), false)
	failWith(t, other.Wait(), runtime.ErrSpoiled)
}

func TestResidentDataIsReplacedUnderRequests(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 4})
	var (
		current  atomic.Pointer[data.Handle[int]]
		requests sync.WaitGroup
	)
	current.Store(new(data.Clone([]int{1})))
	for range 4 {
		requests.Go(func() {
			for range 200 {
				g, index := rt.Group(t.Context()), *current.Load()
				sum := make([]int, index.Len())
				to := data.Wrap(sum)
				addInside(rt, g, index, to, nothing)
				add(g, index, to)
				if err := g.Wait(); err != nil || sum[0] != 2*len(sum) {
					t.Errorf("a request got %v and %v", sum, err)
				}
				current.Store(new(data.Clone(slices.Repeat([]int{len(sum)%5 + 1}, len(sum)%5+1))))
			}
		})
	}
	requests.Wait()
}

func TestDisjointStridedSlicesAreLentAtOnce(t *testing.T) {
	const rows, columns = 5, 2000
	rt, matrix := start(t, runtime.Config{}), make([]int, rows*columns)
	part := func(from, width int) data.Handle[int] {
		return data.Wrap(matrix[from:], data.Shape(rows, width), data.Strides(columns))
	}
	left, right := rt.Group(t.Context()), rt.Group(t.Context())
	runtime.Fill(left, part(0, columns/2), 1)
	for column := columns / 2; column < columns; column++ {
		runtime.Fill(right, part(column, 1), 2)
	}
	third := rt.Group(t.Context())
	runtime.Fill(third, part(columns/2-1, 2), 3)
	failWith(t, third.Wait(), runtime.ErrOverlap)
	succeed(t, errors.Join(left.Wait(), right.Wait()))
	for i, v := range matrix {
		equal(t, "an element", v, 1+i%columns/(columns/2))
	}
}

// awaitShutdown returns once the runtime refuses new groups.
func awaitShutdown(t *testing.T, rt *runtime.Runtime) {
	for !errors.Is(rt.Group(t.Context()).Err(), runtime.ErrClosed) {
		continue
	}
}

func TestShutdownLetsOpenGroupsFinish(t *testing.T) {
	rt, long, values := start(t, runtime.Config{Workers: 2}), newGate(), []int{0, 0}
	g, unwaited, x := rt.Group(t.Context()), rt.Group(t.Context()), data.Wrap(values[:1])
	update(g, x, func(ctx context.Context, _ []int) error {
		_ = long.pass(ctx) // it only waits
		inner := rt.Group(ctx)
		increment(inner, x)
		return inner.Wait()
	})
	increment(unwaited, data.Wrap(values[1:]))
	closed := make(chan error)
	go func() { closed <- rt.Shutdown(t.Context()) }()
	awaitShutdown(t, rt)
	increment(g, x)
	long.open()
	succeed(t, <-closed)
	equal(t, "the values", [2]int(values), [2]int{2, 1})
	succeed(t, g.Wait())

	increment(g, x)
	failWith(t, g.Wait(), runtime.ErrClosed)
	failWith(t, unwaited.Err(), runtime.ErrClosed)
	failWith(t, unwaited.Wait(), runtime.ErrClosed) // for its producer may have stopped at Err
}

func TestShutdownCancelsWhatOutlastsItsContext(t *testing.T) {
	rt, running := start(t, runtime.Config{}), make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	g := rt.Group(t.Context())
	do(g, func(ctx context.Context) error {
		failWith(t, rt.Shutdown(ctx), nil, "its own runtime")
		close(running)
		<-ctx.Done()
		return nil
	})
	<-running
	cancel()
	failWith(t, rt.Shutdown(ctx), context.Canceled)
	failWith(t, g.Wait(), runtime.ErrClosed)
}

func TestACancelledNestedReaderDoesNotWaitForOtherGroups(t *testing.T) {
	rt, long, x := start(t, runtime.Config{MaxBlocking: 1}), newGate(), data.Clone([]int{1})
	ctx, cancel := context.WithCancel(t.Context())
	g, other := rt.Group(ctx), rt.Group(t.Context())
	runtime.Submit(other, waiter, step{Do: func(ctx context.Context, _ step) error { return long.pass(ctx) }})
	<-long.reached
	read(g, x, func(ctx context.Context, _ []int) error {
		inner := runtime.Nested(ctx)
		runtime.Submit(inner, waiter, step{In: []data.In[int]{x.In()}, Do: noStep})
		cancel()
		return inner.Wait()
	})
	failWith(t, g.Wait(), context.Canceled)
	long.open()
	succeed(t, other.Wait())
}

func TestShutdownWaitsForAGroupsFirstTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, closed := start(t, runtime.Config{}), make(chan error, 1)
		g := rt.Group(t.Context())
		go func() { closed <- rt.Shutdown(t.Context()) }()
		for range 2 { // and for the first after a Wait
			time.Sleep(50 * time.Millisecond)
			do(g, nothing)
			succeed(t, g.Wait())
		}
		succeed(t, <-closed)
	})
}

func TestAGroupThatMissedShutdownIsToldSo(t *testing.T) {
	rt := start(t, runtime.Config{})
	g := rt.Group(t.Context())
	succeed(t, rt.Shutdown(t.Context()))
	do(g, func(context.Context) error { return nil })
	failWith(t, g.Wait(), runtime.ErrClosed, "it has been shut down", "let such callers finish")
}
