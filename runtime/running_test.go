package runtime_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// jam submits a task that ignores its context, and returns the data that it writes once it has started.
func jam(g *runtime.Group, stuck gate) data.Handle[int] { return jamWith(g, stepper, stuck) }

func jamWith(g *runtime.Group, c *codelet.Codelet[step], stuck gate) data.Handle[int] {
	x := data.Clone([]int{0})
	runtime.Submit(g, c, step{
		InOut: []data.InOut[int]{x.InOut()}, Do: func(ctx context.Context, _ step) error { return stuck.pass(ctx) },
	}, runtime.Label("jammed"))
	<-stuck.reached
	return x
}

func TestRunningNamesATaskAndWhatWaitsForIt(t *testing.T) {
	rt, stuck := start(t, runtime.Config{Workers: 1}), newGate()
	equal(t, "the tasks running at first", len(rt.Running()), 0)
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	x := jam(g, stuck)
	set(g, data.New[int](1), 1) // it waits only for a worker
	runtime.Submit(other, incrementer, incrementArgs{x.InOut()}, runtime.Label("next"))
	for range 11 {
		increment(g, x)
	}
	running := rt.Running()
	stuck.open()
	succeed(t, g.Wait())
	succeed(t, other.Wait())
	if len(running) != 1 || running[0].Waiting != 12 || running[0].For <= 0 {
		t.Fatalf("running: %v", running)
	}
	for _, phrase := range []string{`codelet "step", task "jammed", on cpu`, `waiting for it: increment "next", increment,`, "and 4 more", "gate.pass"} {
		if !strings.Contains(running[0].String(), phrase) {
			t.Errorf("%q is not in %v", phrase, running[0])
		}
	}
	equal(t, "the tasks running at last", len(rt.Running()), 0)
}

func TestADeadlineNamesTheTaskThatOutlastsIt(t *testing.T) {
	for name, c := range map[string]struct {
		workers int
		// stall leaves g waiting for a task of its own or of other.
		stall     func(g, other *runtime.Group, stuck gate)
		followers string
	}{
		"its own":                  {2, func(g, _ *runtime.Group, stuck gate) { increment(g, jam(g, stuck)) }, "waiting for it: increment"},
		"one whose data it needs":  {2, func(g, other *runtime.Group, stuck gate) { increment(g, jam(other, stuck)) }, "waiting for it: increment"},
		"one that has every place": {1, func(g, other *runtime.Group, stuck gate) { jam(other, stuck); set(g, data.New[int](1), 1) }, "no task waits"},
		"one that has every blocking place": {2, func(g, other *runtime.Group, stuck gate) {
			jamWith(other, waiter, stuck)
			runtime.Submit(g, waiter, step{Do: func(context.Context, step) error { return nil }})
		}, "no task waits"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var told []runtime.RunningTask
			stuck := newGate()
			rt := start(t, runtime.Config{Workers: c.workers, MaxBlocking: 1, Overdue: func(task runtime.RunningTask) {
				if told = append(told, task); len(told) == 2 {
					stuck.open()
				}
			}})
			ctx, expire := context.WithCancelCause(t.Context())
			g, other := rt.Group(ctx), rt.Group(t.Context())
			c.stall(g, other, stuck)
			expire(context.DeadlineExceeded)
			err := g.Wait()
			failWith(t, err, context.DeadlineExceeded)
			succeed(t, other.Wait())
			succeed(t, rt.Close())
			if name == "its own" {
				failWith(t, err, nil, `task "jammed", on cpu`, "still running", c.followers)
			} else if strings.Contains(err.Error(), "jammed") {
				t.Errorf("the error names another group's task: %v", err)
			}
			if !strings.Contains(told[0].String(), c.followers) || told[0].Label != "jammed" || !strings.Contains(told[0].Stack, "gate.pass") || told[1].For < told[0].For+200*time.Millisecond {
				t.Errorf("Overdue was told %v", told)
			}
		})
	}
}

func TestCloseNamesTheTaskThatHoldsItUp(t *testing.T) {
	stuck := newGate()
	var once sync.Once
	rt := start(t, runtime.Config{Overdue: func(runtime.RunningTask) { once.Do(stuck.open) }})
	g := rt.Group(t.Context())
	jam(g, stuck)
	succeed(t, rt.Close())
	failWith(t, g.Wait(), runtime.ErrClosed, `task "jammed"`, "still running")
}

func TestLookingDisturbsNoTask(t *testing.T) {
	const tasks = 20_000
	rt, sum, done := start(t, runtime.Config{Window: 64}), []int{0}, make(chan error)
	go func() {
		g, x := rt.Group(t.Context()), data.Wrap(sum)
		for i := range tasks {
			runtime.Submit(g, incrementer, incrementArgs{x.InOut()}, runtime.Label(fmt.Sprint(i)))
		}
		done <- g.Wait()
	}()
	for {
		select {
		case err := <-done:
			succeed(t, err)
			equal(t, "the sum", sum[0], tasks)
			return
		default:
			for _, task := range rt.Running() {
				equal(t, "the codelet", task.Codelet, "increment")
			}
		}
	}
}

func TestAStormOfTimeoutsIsLookedIntoOnce(t *testing.T) {
	const requests = 1000
	stuck, told := newGate(), make(chan runtime.RunningTask, 2*requests)
	rt := start(t, runtime.Config{Overdue: func(task runtime.RunningTask) { told <- task }})
	other := rt.Group(t.Context())
	x := jamWith(other, waiter, stuck)
	ctx, cancel := context.WithCancel(t.Context())
	var all sync.WaitGroup
	for range requests {
		g := rt.Group(ctx)
		read(g, x, ignore)
		all.Go(func() { _ = g.Wait() })
	}
	cancel()
	first, second := <-told, <-told
	stuck.open()
	all.Wait()
	succeed(t, other.Wait())
	equal(t, "the tasks that wait", first.Waiting, requests)
	if second.For < first.For+200*time.Millisecond {
		t.Errorf("Overdue was told after %v, and again after %v", first.For, second.For)
	}
}
