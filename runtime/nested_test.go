package runtime_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestNestedGroupsFinishOnOneWorkerWithAFullWindow(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 1, Window: 1})
	var count func(context.Context, []int) error
	count = func(ctx context.Context, s []int) error {
		if len(s) == 1 {
			s[0]++
			return nil
		}
		g := rt.Group(ctx)
		update(g, data.Wrap(s[:len(s)/2]), count)
		update(g, data.Wrap(s[len(s)/2:]), count)
		return g.Wait()
	}
	g, values := rt.Group(t.Context()), make([]int, 200)
	x := data.Wrap(values)
	for range 3 {
		update(g, x, count)
	}
	succeed(t, g.Wait())
	for _, v := range values {
		equal(t, "an element", v, 3)
	}
}

func TestBlockingTasksMayNest(t *testing.T) {
	rt, depth := start(t, runtime.Config{Workers: 1, MaxBlocking: 1}), 0
	var descend func(context.Context, step) error
	descend = func(ctx context.Context, _ step) error {
		g := rt.Group(ctx)
		if depth++; depth < 20 {
			runtime.Submit(g, waiter, step{Do: descend})
		}
		return g.Wait()
	}
	succeed(t, descend(t.Context(), step{}))
	equal(t, "the depth", depth, 20)
}

func TestATaskEndsOnlyWithItsNestedGroups(t *testing.T) {
	rt, values := start(t, runtime.Config{Workers: 1}), []int{0}
	g, x := rt.Group(t.Context()), data.Wrap(values)
	var escaped *runtime.Group
	update(g, x, func(ctx context.Context, s []int) error {
		escaped = rt.Group(ctx)
		inner := data.Wrap(s)
		for range 100 {
			increment(escaped, inner)
		}
		return nil
	})
	add(g, x, x)
	do(g, func(ctx context.Context) error {
		do(rt.Group(ctx), func(context.Context) error { return errBroken })
		return nil
	})
	failWith(t, g.Wait(), errBroken)
	equal(t, "the value", values[0], 200)

	increment(escaped, x)
	failWith(t, escaped.Wait(), runtime.ErrClosed, "has returned")
}

func TestANestedGroupWritesOnlyItsTasksData(t *testing.T) {
	rt := start(t, runtime.Config{})
	g, values, owned := rt.Group(t.Context()), []int{0}, data.Clone([]int{0})
	lent := data.Wrap(values)
	nest := func(body func(*runtime.Group, []int)) func(context.Context, []int) error {
		return func(ctx context.Context, s []int) error {
			inner := rt.Group(ctx)
			body(inner, s)
			return inner.Wait()
		}
	}
	increment(g, owned)
	update(g, lent, nest(func(inner *runtime.Group, _ []int) { increment(inner, owned) }))
	failWith(t, g.Wait(), nil, "was not made in the task")

	read(g, owned, nest(func(inner *runtime.Group, _ []int) { increment(inner, owned) }))
	failWith(t, g.Wait(), nil, "has it as In")

	update(g, owned, nest(func(inner *runtime.Group, _ []int) { runtime.Free(inner, owned) }))
	failWith(t, g.Wait(), nil, "the enclosing task's")

	read(g, lent, nest(func(inner *runtime.Group, s []int) { increment(inner, data.Wrap(s)) }))
	failWith(t, g.Wait(), nil, "has it as In")

	increment(g, lent)
	update(g, data.Wrap([]int{0}), nest(func(inner *runtime.Group, _ []int) { increment(inner, lent) }))
	failWith(t, g.Wait(), runtime.ErrOverlap)
	equal(t, "the value", values[0], 1)
}

func TestCancellationReachesNestedGroups(t *testing.T) {
	rt, reached := start(t, runtime.Config{Workers: 1}), make(chan struct{})
	g := rt.Group(t.Context())
	do(g, func(ctx context.Context) error {
		inner := rt.Group(ctx)
		do(inner, func(ctx context.Context) error { close(reached); <-ctx.Done(); return ctx.Err() })
		return inner.Wait()
	})
	<-reached
	g.Close()
	failWith(t, g.Wait(), context.Canceled)
}

func TestATaskMayWaitForAnUnrelatedGroup(t *testing.T) {
	rt, values := start(t, runtime.Config{Workers: 1}), []int{0}
	g := rt.Group(t.Context())
	do(g, func(context.Context) error {
		other := rt.Group(t.Context())
		increment(other, data.Wrap(values))
		return other.Wait()
	})
	succeed(t, g.Wait())
	equal(t, "the value", values[0], 1)
}

func TestATaskMaySubmitToItsOwnFullGroup(t *testing.T) {
	g, values := open(t, runtime.Config{Workers: 1, Window: 1}), []int{0}
	x := data.Wrap(values)
	update(g, x, func(context.Context, []int) error {
		for range 20 {
			increment(g, x)
		}
		return nil
	})
	succeed(t, g.Wait())
	equal(t, "the value", values[0], 20)
}

func TestAWaitThatCouldNeverEndIsAnError(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 2})
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	const never = "would never return"

	do(g, func(context.Context) error { return g.Wait() })
	failWith(t, g.Wait(), nil, never)

	x := data.Clone([]int{0})
	update(g, x, func(context.Context, []int) error { return runtime.Read(other, x, []int{0}) })
	failWith(t, g.Wait(), nil, never)
	_ = other.Wait()

	do(g, func(ctx context.Context) error {
		inner := rt.Group(ctx)
		do(inner, func(context.Context) error { return g.Wait() })
		return inner.Wait()
	})
	failWith(t, g.Wait(), nil, never)

	do(g, func(ctx context.Context) error {
		inner := rt.Group(ctx)
		do(inner, func(context.Context) error { return inner.Wait() })
		return inner.Wait()
	})
	failWith(t, g.Wait(), nil, never)

	var started, returned sync.WaitGroup
	started.Add(2)
	returned.Add(2)
	var errs [2]error
	for i, pair := range [][2]*runtime.Group{{g, other}, {other, g}} {
		do(pair[0], func(context.Context) error {
			defer returned.Done()
			started.Done()
			started.Wait()
			errs[i] = pair[1].Wait()
			return nil
		})
	}
	returned.Wait()
	failWith(t, errors.Join(errs[:]...), nil, never)

	do(g, func(context.Context) error { return rt.Close() })
	failWith(t, g.Wait(), nil, "cannot close its own runtime")
}
