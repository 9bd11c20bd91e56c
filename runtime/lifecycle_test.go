package runtime_test

import (
	"context"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestCloseWithWorkInFlight(t *testing.T) {
	rt, values, reached := start(t, runtime.Config{}), []int{0}, make(chan struct{})
	g, x, owned := rt.Group(t.Context()), data.Wrap(values), data.Clone([]int{0})
	increment(g, owned)
	update(g, x, func(ctx context.Context, x []int) error {
		close(reached)
		<-ctx.Done()
		x[0] = 7
		return errBroken
	})
	increment(g, x)
	<-reached
	failWith(t, rt.Close(), errBroken)
	succeed(t, rt.Close())
	goleak.VerifyNone(t)
	equal(t, "the value", values[0], 7)
	failWith(t, g.Err(), errBroken)
	failWith(t, g.Wait(), errBroken)

	increment(g, owned)
	failWith(t, g.Wait(), runtime.ErrClosed)
	failWith(t, runtime.Read(rt.Group(t.Context()), owned, []int{0}), runtime.ErrClosed)
	failWith(t, rt.Prepare(t.Context(), setter), runtime.ErrClosed)
	goruntime.GC()

	later := open(t, runtime.Config{})
	increment(later, x)
	succeed(t, later.Wait())
	equal(t, "the value, lent again", values[0], 8)
}

func TestCloseRacesWithSubmitters(t *testing.T) {
	for i := range 200 {
		rt := start(t, runtime.Config{Workers: 3, Window: 1 + i%20})
		var users sync.WaitGroup
		for range 3 {
			users.Go(func() {
				for {
					g, values := rt.Group(t.Context()), []int{0}
					x := data.Wrap(values)
					for range 30 {
						increment(g, x)
					}
					if g.Wait() != nil {
						return
					}
					equal(t, "the count after a Wait that succeeded", values[0], 30)
				}
			})
		}
		for range i {
			goruntime.Gosched()
		}
		succeed(t, rt.Close())
		users.Wait()
	}
}

func TestEveryConcurrentWaitSeesTheFailure(t *testing.T) {
	rt := start(t, runtime.Config{})
	for range 200 {
		g, slow := rt.Group(t.Context()), newGate()
		do(g, func(ctx context.Context) error { _ = slow.pass(ctx); return errBroken })
		<-slow.reached
		var closer sync.WaitGroup
		closer.Go(g.Close)
		go slow.open()
		failWith(t, g.Wait(), errBroken)
		closer.Wait()
	}
}

func TestIdleWorkersPark(t *testing.T) {
	const workers = 6
	g := open(t, runtime.Config{Workers: workers})
	for range 100 {
		increment(g, data.Wrap([]int{0}))
	}
	succeed(t, g.Wait())
	for stacks := make([]byte, 1<<20); ; time.Sleep(time.Millisecond) {
		parked := 0
		for stack := range strings.SplitSeq(string(stacks[:goruntime.Stack(stacks, true)]), "\n\n") {
			if strings.Contains(stack, "[chan receive") && strings.Contains(stack, "(*Worker).Search") {
				parked++
			}
		}
		if parked == workers {
			return
		}
	}
}

func TestZeroValuesAreErrors(t *testing.T) {
	for _, rt := range []*runtime.Runtime{nil, {}} {
		failWith(t, rt.Prepare(t.Context(), setter), nil, "not made by New")
		equal(t, "the devices", len(rt.Devices(setter)), 0)
		equal(t, "the statistics", len(rt.Stats().Tasks), 0)
		succeed(t, rt.Close())
		for _, g := range []*runtime.Group{nil, {}, rt.Group(t.Context())} {
			set(g, data.New[int](1), 1)
			runtime.Free(g, data.New[int](1))
			g.Close()
			failWith(t, runtime.Read(g, data.New[int](0), nil), nil, "not made by")
			failWith(t, g.Err(), nil, "not made by")
			failWith(t, g.Wait(), nil, "not made by")
		}
	}
	rt := start(t, runtime.Config{})
	g := rt.Group(t.Context())
	for _, c := range []*codelet.Codelet[setArgs]{nil, {}} {
		runtime.Submit(g, c, setArgs{X: data.New[int](1).Out()}, runtime.Option{}, runtime.After(runtime.Task{}))
		failWith(t, g.Wait(), nil, "not made by codelet.New")
		failWith(t, rt.Prepare(t.Context(), c), nil, "not made by codelet.New")
	}
	failWith(t, rt.Prepare(t.Context(), nil), nil, "not made by codelet.New")
	failWith(t, rt.Group(nil).Wait(), nil, "context is nil") //nolint:staticcheck // the misuse under test
}

func TestBadConfigsAndOptionsAreRefused(t *testing.T) {
	for phrase, config := range map[string]runtime.Config{
		"Config.Workers is -1":        {Workers: -1},
		"Config.MaxBlocking is 50000": {MaxBlocking: 50000},
		"Config.Window is -5":         {Window: -5},
		`"gpu" names no device`:       {Devices: []string{"gpu"}},
		`"cuda:0" names no device`:    {Exclude: []string{"cuda:0"}},
	} {
		_, err := runtime.New(config)
		failWith(t, err, nil, phrase)
	}
	nothing := func(context.Context) error { return nil }
	rt := start(t, runtime.Config{})
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	do(g, nothing, runtime.On("GPU"))
	failWith(t, g.Wait(), nil, `"GPU" names no device`)
	do(g, nothing, runtime.After(do(other, nothing)))
	failWith(t, g.Wait(), nil, "task of another group")

	g = open(t, runtime.Config{Exclude: []string{"cpu"}})
	do(g, nothing)
	failWith(t, g.Wait(), runtime.ErrNoDevice, "Config.Exclude")
}

func TestStatisticsCountEachGroupAndTheirSum(t *testing.T) {
	rt := start(t, runtime.Config{})
	for _, n := range []int64{1000, 5} {
		g, x := rt.Group(t.Context()), data.New[int](1)
		set(g, x, 0)
		for range n {
			increment(g, x)
		}
		valueOf(t, g, x)
		succeed(t, g.Wait())
		tasks := g.Stats().Tasks
		if len(tasks) != 2 || tasks[0].Codelet != "increment" || tasks[0].Device != "cpu" || tasks[0].Count != n || tasks[0].Run <= 0 {
			t.Errorf("after %d increments the group's statistics are\n%v", n, g.Stats())
		}
	}
	equal(t, "the runtime's increments", rt.Stats().Tasks[0].Count, 1005)
	equal(t, "the runtime's sets", rt.Stats().Tasks[1].Count, 2)
}

func TestCloseReturnsTheFailuresThatNobodyCollected(t *testing.T) {
	for name, c := range map[string]struct {
		then      func(*runtime.Group, data.Handle[int])
		collected bool
	}{
		"nothing":         {func(*runtime.Group, data.Handle[int]) {}, false},
		"Close":           {func(g *runtime.Group, _ data.Handle[int]) { g.Close() }, false},
		"Wait":            {func(g *runtime.Group, _ data.Handle[int]) { _ = g.Wait() }, true},
		"Close, and Wait": {func(g *runtime.Group, _ data.Handle[int]) { g.Close(); _ = g.Wait() }, true},
		"Close, and Err":  {func(g *runtime.Group, _ data.Handle[int]) { g.Close(); _ = g.Err() }, true},
		"Read":            {func(g *runtime.Group, x data.Handle[int]) { _ = runtime.Read(g, x, []int{0}) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			rt, x, started := start(t, runtime.Config{}), data.Clone([]int{0}), make(chan struct{})
			g := rt.Group(t.Context())
			update(g, x, func(context.Context, []int) error { close(started); panic(errBroken) })
			increment(rt.Group(t.Context()), data.Wrap([]int{0})) // whose cancellation is no failure
			<-started
			c.then(g, x)
			if c.collected {
				succeed(t, rt.Close())
			} else {
				failWith(t, rt.Close(), errBroken, "no Wait collected", "panicked")
			}
		})
	}
}

func TestCloseBoundsItsReport(t *testing.T) {
	rt := start(t, runtime.Config{})
	for range 100 {
		g := rt.Group(t.Context())
		runtime.Submit(g, setter, setArgs{})
		g.Close()
	}
	failWith(t, rt.Close(), nil, "and 84 more failures")
}

func TestARuntimeWorksInsideSynctest(t *testing.T) {
	for range 2 { // nothing from one bubble may reach the next
		synctest.Test(t, func(t *testing.T) {
			rt, values := start(t, runtime.Config{}), []int{0}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			g, x := rt.Group(ctx), data.Wrap(values)
			update(g, x, func(context.Context, []int) error { time.Sleep(5 * time.Millisecond); return nil })
			increment(g, x)
			succeed(t, g.Wait())
			equal(t, "the value", values[0], 1)
			do(g, func(ctx context.Context) error { <-ctx.Done(); return nil })
			failWith(t, g.Wait(), context.DeadlineExceeded)
		})
	}
}
