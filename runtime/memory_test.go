//go:build !race

// The race detector empties sync.Pools at random, and makes large tests slow.

package runtime_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	goruntime "runtime"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

func TestATaskAllocatesNothing(t *testing.T) {
	const tasks = 100_000
	g, x, y := open(t, runtime.Config{Window: 256}), data.Wrap([]int{1}), data.Wrap([]int{0})
	tiles := data.Clone(make([]int, 16), data.Shape(4, 4)).Tiles(1, 2)
	recording := record(t, func(g *runtime.Group) { add(g, x, y) })
	perRun := testing.AllocsPerRun(3, func() {
		for i := range tasks / 4 {
			add(g, x, y)
			increment(g, tiles.At(i%4, i%2))
			runtime.Replay(g, recording)
			runtime.Submit(g, incrementer, incrementArgs{x.InOut()}, runtime.Label("one"), runtime.On("cpu"))
		}
		succeed(t, g.Wait())
	})
	if perRun > tasks/1000 { // a round has a few of its own
		t.Errorf("%d tasks made %v allocations", tasks, perRun)
	}
}

func TestATaskFitsInRegisters(t *testing.T) {
	if words := reflect.TypeFor[runtime.Task]().Size() / reflect.TypeFor[uint64]().Size(); words > 4 {
		t.Errorf("it has %d words, and Go keeps at most 4 out of memory", words)
	}
}

func TestFinishedTasksAreForgotten(t *testing.T) {
	type args struct{ X data.In[int] }
	look := codelet.New("look", cpu.Func(func(context.Context, args) error { return nil }))
	g, long, x := open(t, runtime.Config{Workers: 2}), newGate(), data.Wrap([]int{0})
	before := liveHeap()
	read(g, x, long.passWith)
	for range 2_000_000 {
		runtime.Submit(g, look, args{x.In()})
	}
	grown := liveHeap() - before
	long.open()
	succeed(t, g.Wait())
	if grown > 16<<20 {
		t.Errorf("two million readers left %d bytes on the heap", grown)
	}
}

func TestGroupsThatNobodyWaitsForAreForgotten(t *testing.T) {
	const groups = 10_000
	for _, cancelled := range []bool{true, false} {
		rt, kept := start(t, runtime.Config{}), data.Temp[int](1)
		keeper, before := rt.Group(t.Context()), liveHeap()
		set(keeper, kept, 7)
		for range groups {
			ctx, cancel := context.Background(), context.CancelFunc(func() {})
			if cancelled {
				ctx, cancel = context.WithCancel(ctx)
			}
			g, x := rt.Group(ctx), data.Temp[int](1)
			set(g, x, 1)
			add(g, data.Wrap([]int{1}), x)
			equal(t, "the value", valueOf(t, g, x), 2)
			cancel()
		}
		each := (liveHeap() - before) / groups
		for tries := 0; each > 2<<10 && tries < 100; tries++ { // the last sweep may still be running
			time.Sleep(50 * time.Millisecond)
			each = (liveHeap() - before) / groups
		}
		if each > 2<<10 {
			t.Errorf("%d bytes are kept for each group, if cancelled is %v", each, cancelled)
		}
		equal(t, "the temporary of a group that is still in use", valueOf(t, keeper, kept), 7)
	}
}

// With a search through every mark for each tile, this takes longer than go test allows.
func TestManyTilesAreSpoiledAndHealedInLinearTime(t *testing.T) {
	const side = 400
	g, x := open(t, runtime.Config{}), data.Clone(make([]int, side*side), data.Shape(side, side))
	tiles, order := x.Tiles(1, 1), rand.New(rand.NewPCG(1, 2)).Perm(side*side)
	update(g, x, broken)
	for _, i := range order {
		increment(g, tiles.At(i/side, i%side))
	}
	failWith(t, g.Wait(), errBroken)
	for _, i := range order {
		set(g, tiles.At(i/side, i%side), 3)
	}
	equal(t, "a healed value", valueOf(t, g, x), 3)
	succeed(t, g.Wait())
}

func TestAKeptTileHoldsNoFreedMemory(t *testing.T) {
	const length = 4 << 20
	g := open(t, runtime.Config{})
	before := liveHeap()
	owned, temporary := data.New[int](length), data.Temp[int](length)
	tiles := []data.Handle[int]{owned.Blocks(2).At(0), temporary.Blocks(2).At(0)}
	for _, tile := range tiles {
		runtime.Fill(g, tile, 1)
	}
	runtime.Free(g, owned)
	succeed(t, g.Wait())
	if kept := liveHeap() - before; kept > length {
		t.Errorf("two handles keep %d bytes", kept)
	}
	goruntime.KeepAlive(tiles)
}
