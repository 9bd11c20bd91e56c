package generated_test

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/par/generated"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type loopArgs struct{ Count, Effort int }

// looping returns a codelet that is one loop.
func looping(t testing.TB, cost int, body func(loopArgs, generated.Turns)) *codelet.Codelet[loopArgs] {
	loop := &generated.Loop{Cost: cost}
	return codelet.New("loop", kernelOf[loopArgs](t, func(task *generated.Task, a *loopArgs) { generated.Run(task, loop, a.Count, *a, body) }))
}

// meeting returns a function that returns once n goroutines are in it. A test that has fewer hangs.
func meeting(n int) func() {
	var all sync.WaitGroup
	all.Add(n)
	return func() {
		all.Done()
		all.Wait()
	}
}

func TestEveryIdleWorkerHelpsWithALoopsFirstRun(t *testing.T) {
	for _, workers := range []int{2, 16, 40} {
		g := start(t, runtime.Config{Workers: workers})
		for range 20 { // with the workers starting, searching and parked
			meet := meeting(workers)
			runtime.Submit(g, looping(t, 0, func(loopArgs, generated.Turns) { meet() }), loopArgs{Count: workers})
			must(t, g.Wait())
			time.Sleep(time.Duration(workers) * 10 * time.Microsecond)
		}
	}
}

func TestLoopsRunEachTurnOnceOnNoMoreThanTheWorkers(t *testing.T) {
	for _, workers := range []int{1, 3} {
		counts := []int{-1, 0, 1, 2, 7, 100, 1009, 300_007, 5, 100_000, 64, 40_000}
		var running atomic.Int32
		ran, within := make([][]int8, len(counts)), make([]atomic.Int32, len(counts))
		c := looping(t, 1000, func(a loopArgs, turns generated.Turns) {
			defer running.Add(-1)
			defer within[a.Effort].Add(-1)
			all, own := running.Add(1), within[a.Effort].Add(1)
			if int(all) > workers || own > 1 && !turns.Shared || workers == 1 && turns.Shared || turns.From >= turns.To {
				t.Errorf("%+v is one of %d stretches of its loop, and %d of all, on %d workers", turns, own, all, workers)
			}
			for i := turns.From; i < turns.To; i++ {
				ran[a.Effort][i]++
			}
		})
		g := start(t, runtime.Config{Workers: workers})
		for round := range int8(10) {
			for i, count := range counts {
				ran[i] = slices.Grow(ran[i], max(0, count))[:max(0, count)]
				runtime.Submit(g, c, loopArgs{count, i})
			}
			must(t, g.Wait())
			if slices.ContainsFunc(slices.Concat(ran...), func(times int8) bool { return times != round+1 }) {
				t.Fatal("some turn did not run exactly once")
			}
		}
	}
}

func TestTheFirstTurnToPanicInOrderIsReported(t *testing.T) {
	g := start(t, runtime.Config{Workers: 4})
	for range 20 {
		later := make(chan struct{})
		c := looping(t, 0, func(_ loopArgs, turns generated.Turns) {
			switch turns.From {
			case 1:
				<-later
				time.Sleep(time.Millisecond)
				panic(generated.Panic(0))
			case 3:
				close(later)
				panic(generated.Panic(1))
			}
		})
		runtime.Submit(g, c, loopArgs{Count: 8})
		mustSay(t, g.Wait(), ": first")
	}
	endless := looping(t, 0, func(_ loopArgs, turns generated.Turns) {
		if turns.To > 1000 {
			panic(generated.Panic(1))
		}
	})
	runtime.Submit(g, endless, loopArgs{Count: math.MaxInt})
	mustSay(t, g.Wait(), ": second")
}

func TestAHelperLeavesForATask(t *testing.T) {
	var stopped atomic.Bool
	helping, once := make(chan struct{}), new(sync.Once)
	var within atomic.Int32
	endless := looping(t, 0, func(loopArgs, generated.Turns) {
		defer within.Add(-1)
		if within.Add(1) == 2 {
			once.Do(func() { close(helping) })
		}
		time.Sleep(100 * time.Microsecond)
		if stopped.Load() {
			panic(generated.Panic(0))
		}
	})
	g := start(t, runtime.Config{Workers: 2})
	runtime.Submit(g, endless, loopArgs{Count: math.MaxInt})
	<-helping
	runtime.Submit(g, codelet.New("stop", cpu.Func(func(context.Context, none) error { stopped.Store(true); return nil })), none{})
	mustSay(t, g.Wait(), ": first")
}

// A loop of two turns that is spread has two stretches, and one that runs at once has one.
func TestALoopLearnsWhichOfItsRunsAreBrief(t *testing.T) {
	var (
		stretches atomic.Int32
		slowData  atomic.Bool
	)
	c := looping(t, 0, func(a loopArgs, _ generated.Turns) {
		stretches.Add(1)
		if a.Effort > 1000 || slowData.Load() {
			time.Sleep(time.Millisecond)
		}
	})
	g := start(t, runtime.Config{Workers: 2})
	spreads := func(effort int) bool {
		stretches.Store(0)
		runtime.Submit(g, c, loopArgs{2, effort})
		must(t, g.Wait())
		return stretches.Load() == 2
	}
	for spreads(3) { // on a busy machine a run may not be brief
	}
	for range 2 {
		if !spreads(1 << 20) {
			t.Error("a run with larger arguments was taken to be brief")
		}
	}
	slowData.Store(true)
	spreads(3)
	if !spreads(3) {
		t.Error("a run that has become slow is still taken to be brief")
	}
}

// One worker must not be left with all the slow turns, having taken them for as quick as those before.
func TestUnevenTurnsAreSharedOut(t *testing.T) {
	const workers, quick = 4, 28
	meet := meeting(workers)
	c := looping(t, 0, func(_ loopArgs, turns generated.Turns) {
		for i := max(quick, turns.From); i < turns.To; i++ {
			meet()
		}
	})
	g := start(t, runtime.Config{Workers: workers})
	runtime.Submit(g, c, loopArgs{Count: quick + workers})
	must(t, g.Wait())
}

func TestATinyLoopAllocatesNothing(t *testing.T) {
	g := start(t, runtime.Config{Workers: 2})
	for _, cost := range []int{0, 5} {
		c := looping(t, cost, func(loopArgs, generated.Turns) {})
		const tasks = 2000
		allocations := testing.AllocsPerRun(5, func() {
			for range tasks {
				runtime.Submit(g, c, loopArgs{Count: 8})
			}
			must(t, g.Wait())
		})
		if allocations > tasks/10 {
			t.Errorf("%d tasks with a cost of %d made %v allocations", tasks, cost, allocations)
		}
	}
}

func BenchmarkATinyTask(b *testing.B) {
	for name, c := range map[string]*codelet.Codelet[loopArgs]{
		"by hand":      codelet.New("loop", cpu.Func(func(context.Context, loopArgs) error { return nil })),
		"known cost":   looping(b, 5, func(loopArgs, generated.Turns) {}),
		"unknown cost": looping(b, 0, func(loopArgs, generated.Turns) {}),
	} {
		b.Run(name, func(b *testing.B) {
			g := start(b, runtime.Config{})
			for range b.N {
				runtime.Submit(g, c, loopArgs{Count: 8})
			}
			must(b, g.Wait())
		})
	}
}
