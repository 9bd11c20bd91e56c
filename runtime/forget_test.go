package runtime_test

import (
	"context"
	"math/rand/v2"
	goruntime "runtime"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestAForgottenViewKeepsWhatWasWritten(t *testing.T) {
	const tiles = 3000
	g, x := open(t, runtime.Config{Window: 64}), data.New[int](tiles+1)
	grid := x.Tiles(1)
	for i := range tiles {
		set(g, grid.At(i), i)
	}
	succeed(t, g.Wait())
	for i := range tiles {
		increment(g, grid.At(i))
	}
	written := make([]int, tiles)
	succeed(t, runtime.Read(g, x.Part(data.Span{To: tiles}), written))
	for i, value := range written {
		equal(t, "an element", value, i+1)
	}
	read(g, x, ignore)
	failWith(t, g.Wait(), nil, "before anything has written it")
}

func TestALargeGridThatIsUsedAgainIsNotForgotten(t *testing.T) {
	const tiles = 4096
	g, grid := open(t, runtime.Config{Window: 64}), data.Clone(make([]int, tiles)).Tiles(1)
	pass := func() {
		for i := range tiles {
			increment(g, grid.At(i))
		}
		succeed(t, g.Wait())
	}
	for range 8 {
		pass()
	}
	if perPass := testing.AllocsPerRun(2, pass); perPass > tiles/4 {
		t.Errorf("a pass over %d tiles makes %v allocations", tiles, perPass)
	}
}

func TestATaskWithManyViewsMayNotWriteOneThatOverlaps(t *testing.T) {
	const tiles = 100
	g, x := open(t, runtime.Config{}), data.Clone(make([]int, tiles+2))
	task := step{Do: func(context.Context, step) error { return nil }}
	for i := range tiles {
		task.InOut = append(task.InOut, x.Tiles(1).At(i).InOut())
	}
	task.In = []data.In[int]{x.Part(data.Span{From: tiles, To: tiles + 2}).In(), x.Tiles(1).At(tiles).In(), x.Tiles(1).At(0).In()}
	runtime.Submit(g, stepper, task)
	succeed(t, g.Wait())
	task.In = []data.In[int]{x.Part(data.Span{From: tiles - 1, To: tiles + 1}).In()}
	runtime.Submit(g, stepper, task)
	failWith(t, g.Wait(), nil, "it writes data [99:100]", "its other argument [99:101]")
}

func TestViewsTakeLittleMemory(t *testing.T) {
	const side, tasks = 1 << 15, 8000
	random := rand.New(rand.NewPCG(1, 2))
	for name, viewFor := range map[string]func(i int) data.Span{
		"a sliding window": func(i int) data.Span { return data.Span{From: i, To: i + side/2} },
		"prefixes":         func(int) data.Span { return data.Span{To: 1 + random.IntN(side)} },
	} {
		g, x, first := open(t, runtime.Config{}), data.Clone(make([]int, side)), newGate()
		before := liveHeap()
		update(g, x, first.passWith)
		for i := range tasks {
			update(g, x.Part(viewFor(i)), ignore)
		}
		inFlight := liveHeap() - before
		first.open()
		succeed(t, g.Wait())
		liveHeap() // the first collection only ages the pools
		left := liveHeap() - before
		t.Log(name, inFlight/tasks, left)
		if inFlight > tasks*8<<10 || left > 1<<20 {
			t.Errorf("%s: each unfinished task takes %d bytes, and %d are left after Wait", name, inFlight/tasks, left)
		}
		goruntime.KeepAlive(x)
	}
}

// The race detector judges this one: a Free and the end of another group's round both let go of views.
func TestDataMayBeFreedWhileAnotherGroupForgetsItsViews(t *testing.T) {
	const tiles = 1500
	rt := start(t, runtime.Config{})
	for range 10 {
		writer, freer, x := rt.Group(context.Background()), rt.Group(context.Background()), data.New[int](tiles)
		grid := x.Tiles(1)
		for i := range tiles {
			set(writer, grid.At(i), i)
		}
		runtime.Free(freer, x)
		succeed(t, writer.Wait())
		succeed(t, freer.Wait())
	}
}
