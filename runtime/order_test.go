package runtime_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/worker/cpu"
)

func TestReadersSeeTheWriteBeforeThemAndNoLaterOne(t *testing.T) {
	for _, config := range []runtime.Config{{Workers: 1}, {Workers: 4, Window: 1}, {Workers: 4, Window: 7}, {Workers: 16}} {
		g, x := open(t, config), data.Wrap([]int{0})
		for want := range 300 {
			for range want % 50 {
				read(g, x, func(_ context.Context, got []int) error {
					if got[0] != want {
						return fmt.Errorf("read %d, want %d", got[0], want)
					}
					return nil
				})
			}
			increment(g, x)
		}
		succeed(t, g.Wait())
	}
}

// Each task waits for all the others, so a lost wake-up hangs the test.
func TestEveryWorkerWakes(t *testing.T) {
	const workers = 8
	g, x := open(t, runtime.Config{Workers: workers}), data.Wrap([]int{0})
	for round := range 300 {
		if round%2 == 0 {
			increment(g, x) // then a worker releases them, and not the submitter
		}
		var together sync.WaitGroup
		together.Add(workers)
		for range workers {
			read(g, x, func(context.Context, []int) error { together.Done(); together.Wait(); return nil })
		}
		succeed(t, g.Wait())
	}
}

func TestALongTaskHoldsUpNoneOfItsBatch(t *testing.T) {
	g, long, counts := open(t, runtime.Config{Workers: 2, Window: 64}), newGate(), []int{0}
	x := data.Wrap(counts)
	do(g, long.pass)
	for range 5000 {
		increment(g, x)
	}
	read(g, x, func(context.Context, []int) error { long.open(); return nil })
	succeed(t, g.Wait())
	equal(t, "the count", counts[0], 5000)
}

func TestDataNamedTwiceIsOneBuffer(t *testing.T) {
	for _, check := range []bool{false, true} {
		g, values := open(t, runtime.Config{Check: check}), []int{3}
		x := data.Wrap(values)
		add(g, x, x)
		add(g, x, x)
		succeed(t, g.Wait())
		equal(t, "the value", values[0], 12)
	}
}

func TestAccessesCountInsideStructsArraysAndSlices(t *testing.T) {
	type pair struct{ Both [2]data.In[int] }
	type args struct {
		Pairs []pair
		Inner struct{ Sum data.Out[int] }
	}
	sum := codelet.New("sum", cpu.Func(func(_ context.Context, a args) error {
		total := 0
		for _, p := range a.Pairs {
			total += p.Both[0].Slice()[0] + p.Both[1].Slice()[0]
		}
		a.Inner.Sum.Slice()[0] = total
		return nil
	}))
	g, slow, result := open(t, runtime.Config{Workers: 4}), newGate(), data.New[int](1)
	a := args{Pairs: make([]pair, 3)}
	for i := range 6 {
		x := data.Temp[int](1)
		if set(g, x, 1<<i); i == 5 {
			update(g, x, slow.passWith)
			increment(g, x)
		}
		a.Pairs[i/2].Both[i%2] = x.In()
	}
	a.Inner.Sum = result.Out()
	runtime.Submit(g, sum, a)
	clear(a.Pairs) // Submit has its own copy
	slow.open()
	equal(t, "the sum", valueOf(t, g, result), 64)
	succeed(t, g.Wait())
}

func TestConcurrentSubmittersLoseNothing(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 4, Window: 16})
	shared, lent := rt.Group(t.Context()), []int{0}
	x, owned := data.Wrap(lent), data.Clone([]int{0})
	var submitters sync.WaitGroup
	for range 8 {
		submitters.Go(func() {
			own := rt.Group(t.Context())
			for i := range 500 {
				increment(shared, x)
				increment(own, owned)
				if i%100 == 99 {
					equal(t, "Wait", own.Wait(), nil)
					equal(t, "the shared Wait", shared.Wait(), nil)
				}
			}
		})
	}
	submitters.Wait()
	equal(t, "the lent count", lent[0], 4000)
	equal(t, "the owned count", valueOf(t, shared, owned), 4000)
}

func TestAfterOrdersEffectsThatNoAccessShows(t *testing.T) {
	g := open(t, runtime.Config{Workers: 4})
	var (
		order []int
		last  runtime.Task
	)
	for i := range 1000 {
		last = do(g, func(context.Context) error { order = append(order, i); return nil }, runtime.After(last))
		if i == 500 {
			succeed(t, g.Wait())
		}
	}
	succeed(t, g.Wait())
	if len(order) != 1000 || !slices.IsSorted(order) {
		t.Errorf("the tasks ran in the order %v", order)
	}
}

func TestPriorityOrdersReadyTasks(t *testing.T) {
	g, busy := open(t, runtime.Config{Workers: 1}), newGate()
	do(g, busy.pass)
	<-busy.reached
	var order []int
	for _, priority := range []int{0, -1, 5, 0, 1 << 40, 2, -7} {
		do(g, func(context.Context) error { order = append(order, priority); return nil }, runtime.Priority(priority))
	}
	busy.open()
	succeed(t, g.Wait())
	if want := []int{1 << 40, 5, 2, 0, 0, -1, -7}; !slices.Equal(order, want) {
		t.Errorf("the priorities ran in the order %v, want %v", order, want)
	}
}

func TestBlockingTasksHoldNoWorker(t *testing.T) {
	g, released := open(t, runtime.Config{Workers: 1, MaxBlocking: 3}), make(chan struct{})
	var running, most atomic.Int32
	entered := make(chan struct{}, 10)
	for range cap(entered) {
		runtime.Submit(g, waiter, step{Do: func(context.Context, step) error {
			if n := running.Add(1); n > 3 {
				most.Store(n)
			}
			entered <- struct{}{}
			<-released
			running.Add(-1)
			return nil
		}})
	}
	for range 3 {
		<-entered
	}
	do(g, func(context.Context) error { close(released); return nil })
	succeed(t, g.Wait())
	equal(t, "the number running past MaxBlocking", most.Load(), 0)
}

func TestSubmitWaitsForRoomInTheWindow(t *testing.T) {
	const window = 8
	g := open(t, runtime.Config{Workers: 2, Window: window})
	var finished atomic.Int64
	x := data.Wrap([]int{0})
	for submitted := int64(1); submitted <= 5000; submitted++ {
		update(g, x, func(context.Context, []int) error { finished.Add(1); return nil })
		if held := submitted - finished.Load(); held > window {
			t.Fatalf("%d tasks are unfinished, in a window of %d", held, window)
		}
	}
	succeed(t, g.Wait())
}

func TestASmallGroupIsNotStuckBehindAnEndlessOne(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 1})
	ctx, stop := context.WithCancel(t.Context())
	endless, x := rt.Group(ctx), data.Wrap([]int{0})
	var producer sync.WaitGroup
	producer.Go(func() {
		for endless.Err() == nil {
			increment(endless, x)
		}
	})
	for range 20 {
		g := rt.Group(t.Context())
		increment(g, data.Wrap([]int{0}))
		succeed(t, g.Wait())
	}
	stop()
	producer.Wait()
	failWith(t, endless.Wait(), context.Canceled)
}

func TestEveryPriorityIsOrdered(t *testing.T) {
	want := []int{math.MaxInt, math.MaxInt - 1, math.MaxInt >> 31, math.MaxInt >> 32, math.MinInt >> 32, math.MinInt >> 31, math.MinInt + 1, math.MinInt}
	for _, policy := range []sched.Policy{sched.Default(), sched.EarliestFinish()} {
		g, first := open(t, runtime.Config{Workers: 1, Policy: policy}), newGate()
		do(g, first.pass)
		<-first.reached
		var got []int
		for _, priority := range slices.Backward(want) {
			do(g, func(context.Context) error { got = append(got, priority); return nil }, runtime.Priority(priority))
		}
		first.open()
		succeed(t, g.Wait())
		if !slices.IsSortedFunc(got, func(a, b int) int { return cmp.Compare(b, a) }) {
			t.Errorf("the tasks ran in the order %v", got)
		}
	}
}

// A worker may go straight on to a task that it has released, but not past a higher priority.
func TestReleasedTasksKeepToTheirPriorities(t *testing.T) {
	g, busy := open(t, runtime.Config{Workers: 1}), newGate()
	var order []int
	submit := func(priority int, after runtime.Task) runtime.Task {
		return do(g, func(context.Context) error { order = append(order, priority); return nil }, runtime.Priority(priority), runtime.After(after))
	}
	first := do(g, busy.pass)
	<-busy.reached
	want := []int{}
	for link := 300; link > 0; link -= 3 {
		submit(link-1, first)
		submit(link, first)
		first = submit(link-2, first)
		want = append(want, link, link-1, link-2)
	}
	busy.open()
	succeed(t, g.Wait())
	if !slices.Equal(order, want) {
		t.Errorf("the priorities ran in the order %v", order)
	}
}
