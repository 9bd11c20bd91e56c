package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

func nothing(context.Context) error { return nil }

func breaks(context.Context) error { return errBroken }

func ended(task runtime.Task) bool {
	select {
	case <-task.Done():
		return true
	default:
		return false
	}
}

func TestATaskTellsOfItsOwnEnd(t *testing.T) {
	g, long := open(t, runtime.Config{Workers: 2}), newGate()
	slow := do(g, long.pass)
	failed := do(g, breaks, runtime.Label("second"))
	skipped := do(g, nothing, runtime.After(failed))
	refused := do(g, nothing, runtime.On("cuda"))
	<-skipped.Done()
	failWith(t, failed.Err(), errBroken, "second")
	failWith(t, skipped.Err(), errBroken, "second")
	failWith(t, refused.Err(), runtime.ErrNoDevice)
	equal(t, "whether the slow task has ended", ended(slow), false)
	equal(t, "whether it gives one channel", slow.Done(), slow.Done())
	succeed(t, slow.Err())
	long.open()
	<-slow.Done()
	succeed(t, slow.Err())
	failWith(t, g.Wait(), errBroken)

	equal(t, "whether the zero task has ended", ended(runtime.Task{}), true)
	record(t, func(g *runtime.Group) { failWith(t, do(g, nothing).Err(), nil, "only recorded") })
}

func TestEveryTaskKeepsItsErrorPastWait(t *testing.T) {
	g := open(t, runtime.Config{})
	var tasks []runtime.Task
	for i := range 10_000 {
		tasks = append(tasks, do(g, func(context.Context) error {
			if i%7 != 0 {
				return nil
			}
			return fmt.Errorf("item %d is bad", i)
		}))
	}
	failWith(t, g.Wait(), nil, "more failures")
	for i, task := range tasks {
		if i%7 != 0 {
			succeed(t, task.Err())
		} else {
			failWith(t, task.Err(), nil, fmt.Sprintf("item %d is bad", i))
		}
	}
}

func TestATaskThatIsLeftBehindEndsWithItsGroup(t *testing.T) {
	rt, long, x := start(t, runtime.Config{Workers: 2}), newGate(), data.Clone([]int{0})
	other, g := rt.Group(t.Context()), rt.Group(t.Context())
	update(other, x, long.passWith)
	queued := runtime.Submit(g, incrementer, incrementArgs{x.InOut()})
	done := queued.Done()
	g.Close()
	<-done
	failWith(t, queued.Err(), context.Canceled)
	equalTotals(t, g.Stats(), [4]int64{1, 0, 0, 1})
	long.open()
	succeed(t, other.Wait())
	equalTotals(t, rt.Stats(), [4]int64{2, 1, 0, 1})
}

func TestATaskMayWaitForOneNestedTaskOnOneWorker(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 1})
	g := rt.Group(t.Context())
	do(g, func(ctx context.Context) error {
		<-do(rt.Group(ctx), nothing).Done()
		return nil
	})
	succeed(t, g.Wait())
}

func TestOrderedWritesGoOnPastBadItems(t *testing.T) {
	g := open(t, runtime.Config{Workers: 4})
	var (
		last      runtime.Task
		got, want []int
	)
	for i := range 5000 {
		item := data.Temp[int](1)
		switch i % 100 {
		case 7:
			runtime.Submit(g, stepper, step{Out: []data.Out[int]{item.Out()}, Do: func(context.Context, step) error { return errBroken }})
		case 50: // Submit refuses it, and then its write
			runtime.Submit(g, setter, setArgs{i, item.Out()}, runtime.On("cuda"))
		default:
			set(g, item, i)
			want = append(want, i)
		}
		last = runtime.Submit(g, waiter, step{In: []data.In[int]{item.In()}, Do: func(_ context.Context, s step) error {
			got = append(got, *s.In[0].Value())
			return nil
		}}, runtime.Behind(last))
	}
	failWith(t, g.Wait(), nil)
	equal(t, "whether the good items were written in order", slices.Equal(got, want), true)
	equalTotals(t, g.Stats(), [4]int64{10_000, 9800, 100, 100})
}

func equalTotals(t *testing.T, s trace.Stats, want [4]int64) {
	t.Helper()
	equal(t, "submitted, succeeded, failed and skipped", [4]int64{s.Submitted, s.Succeeded, s.Failed, s.Skipped}, want)
}

func TestTheTotalsKeepUpWithABusyWorker(t *testing.T) {
	g, long, x := open(t, runtime.Config{Workers: 1}), newGate(), data.Wrap([]int{0})
	for range 3 {
		update(g, x, func(context.Context, []int) error { time.Sleep(2 * time.Millisecond); return nil })
	}
	update(g, x, long.passWith)
	runtime.Fill(g, x, 1)
	<-long.reached
	equalTotals(t, g.Stats(), [4]int64{4, 3, 0, 0})
	long.open()
	succeed(t, g.Wait())
	g.Close()
	increment(g, x)
	equalTotals(t, g.Stats(), [4]int64{5, 4, 0, 1})
}

func TestAGroupHasItsOwnWindow(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 8})
	g := rt.Group(t.Context(), runtime.Window(3))
	var finished atomic.Int64
	for i := range int64(500) {
		do(g, func(context.Context) error { finished.Add(1); return nil })
		if unfinished := i + 1 - finished.Load(); unfinished > 3 {
			t.Fatalf("%d tasks are unfinished", unfinished)
		}
	}
	succeed(t, g.Wait())
	failWith(t, rt.Group(t.Context(), runtime.Window(-1)).Wait(), nil, "Window is -1")
}

func TestAGroupCanFailFast(t *testing.T) {
	g := start(t, runtime.Config{Workers: 2}).Group(t.Context(), runtime.FailFast())
	running := make(chan struct{})
	sibling := do(g, func(ctx context.Context) error {
		close(running)
		<-ctx.Done()
		return ctx.Err()
	})
	<-running
	later := do(g, func(context.Context) error { t.Error("a later task ran"); return nil }, runtime.Behind(sibling))
	do(g, breaks)
	for range 2 {
		err := g.Wait()
		failWith(t, err, errBroken)
		equal(t, "whether Wait reports a cancellation", errors.Is(err, context.Canceled), false)
		failWith(t, do(g, nothing).Err(), context.Canceled, "first failure")
	}
	failWith(t, g.Err(), errBroken)
	failWith(t, later.Err(), context.Canceled)
}

func TestAGroupsNameIsInTheTrace(t *testing.T) {
	file := filepath.Join(t.TempDir(), "trace.json")
	rt := start(t, runtime.Config{Trace: trace.Options{File: file}})
	g := rt.Group(t.Context(), runtime.Name("search"))
	do(g, nothing)
	do(g, nothing, runtime.Label("top"))
	succeed(t, errors.Join(g.Wait(), rt.StopTrace()))
	text, err := os.ReadFile(file)
	succeed(t, err)
	for _, want := range []string{`"label":"search"`, `"label":"search: top"`} {
		equal(t, "whether the trace has "+want, strings.Contains(string(text), want), true)
	}
}
