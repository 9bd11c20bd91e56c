package conformance

import (
	"context"
	goruntime "runtime"
	"slices"
	"sync"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

// suite is what each device must pass.
var suite = []struct {
	name   string
	cpuToo bool
	check  func(t *testing.T, r rig, device string)
}{
	{"lengths", true, checkLengths},
	{"struct by value", true, checkStructByValue},
	{"ranges", true, checkRanges},
	{"failure", true, checkFailure},
	{"cancellation", true, checkCancellation},
	{"many goroutines", true, checkManyGoroutines},
	{"checking mode", true, checkCheckingMode},
	{"close in flight", true, checkCloseInFlight},
	{"chain", false, checkChain},
	{"no needless copy", false, checkNoNeedlessCopy},
	{"alternation", false, checkAlternation},
	{"halos", true, checkHalos},
	{"large views", false, checkLargeViews},
	{"page-locked views", true, checkPageLockedViews},
	{"page-locked tiles", false, checkPageLockedTiles},
	{"release in flight", false, checkReleaseInFlight},
	{"only the parts used", false, checkOnlyThePartsUsed},
	{"inputs evict each other", false, checkInputsEvictEachOther},
	{"least recently used", false, checkLeastRecentlyUsed},
	{"chores", false, checkChores},
	{"scratch", false, checkScratch},
	{"built-in reducers", true, checkBuiltinReducers},
	{"a reduction stays", false, checkAReductionStaysOnItsDevice},
	{"replay", true, checkReplay},
	{"repeats", true, checkRepeats},
	{"loops", true, checkLoops},
	{"tracing mid-run", true, checkTracingStartsAndStopsMidRun},
	{"trace", false, checkADevicesTrace},
	{"too large", false, checkTooLarge},
	{"compile once", false, checkCompileOnce},
	{"failed build", false, checkFailedBuild},
	{"wrong arguments", false, checkWrongArguments},
	{"metadata", false, checkMetadata},
	{"a hook that does not end", false, checkAHookThatDoesNotEndIsNamed},
	{"misuse", true, checkMisuse},
	{"bad launches", false, checkBadLaunches},
}

func TestConformance(t *testing.T) {
	for _, m := range machines {
		m.run(t, func(t *testing.T, r rig) {
			// Of several devices, the last is the one that no other machine has.
			device := r.devices[len(r.devices)-1]
			for _, c := range suite {
				if c.cpuToo || device != "cpu" {
					t.Run(c.name, func(t *testing.T) { c.check(t, r, device) })
				}
			}
			t.Run("random programs", func(t *testing.T) { checkRandomPrograms(t, r) })
		})
	}
}

// manyPieces is a length that takes several turns of a lane's staging memory.
const manyPieces = 5<<19 + 256

func checkLengths(t *testing.T, r rig, device string) {
	g, on := r.rt.Group(t.Context()), runtime.On(device)
	for _, n := range []int{0, 1, 1031, r.scale(manyPieces)} {
		// The guards on either side show a copy that runs over.
		backing, in := counting(7, n+2), counting(100, n)
		want, filled := slices.Clone(backing), counting(9, n)
		update(4, in, want[1:n+1])
		combine(want[1:n+1], filled, want[1:n+1])

		x, temp := data.Wrap(backing[1:n+1]), data.Temp[uint32](n)
		runtime.Submit(g, r.update, updateArgs{4, data.Wrap(in).In(), x.InOut()}, on)
		runtime.Submit(g, r.fill, fillArgs{9, temp.Out()}, on)
		runtime.Submit(g, r.combine, combineArgs{x.In(), temp.In(), x.Out()}, on)
		succeed(t, g.Wait())
		same(t, "the result", backing, want)
	}
	for _, row := range g.Stats().Tasks {
		if row.Device != device || row.Count != 4 || row.Run <= 0 {
			t.Errorf("the statistics are\n%v", g.Stats())
		}
	}
}

func checkChain(t *testing.T, r rig, device string) {
	g, got, want := r.rt.Group(t.Context()), counting(1, r.scale(1031)), counting(1, r.scale(1031))
	x, updates := data.Wrap(got), uint32(1000)
	if r.slow && !testenv.Long() {
		updates = 100
	}
	for k := range updates {
		runtime.Submit(g, r.update, updateArgs{k, x.In(), x.InOut()}, runtime.On(device))
		update(k, want, want)
	}
	succeed(t, g.Wait())
	same(t, "the result", got, want)
	copied(t, g.Stats(), "host "+device+" 1", device+" host 1")
	t.Logf("%d chained updates:\n%v", updates, g.Stats())
}

func checkNoNeedlessCopy(t *testing.T, r rig, device string) {
	const n = 1031
	on, table := runtime.On(device), data.Clone(counting(3, n))
	for round, want := range [][]string{{"host " + device + " 1", device + " host 1"}, {device + " host 1"}} {
		g, got, expected := r.rt.Group(t.Context()), make([]uint32, n), counting(3, n)
		temps := make([]data.Handle[uint32], 8)
		for i := range temps {
			temps[i] = data.Temp[uint32](n)
			runtime.Submit(g, r.combine, combineArgs{table.In(), table.In(), temps[i].Out()}, on)
		}
		runtime.Submit(g, r.combine, combineArgs{temps[round].In(), temps[7].In(), data.Wrap(got).Out()}, on)
		succeed(t, g.Wait())
		combine(expected, expected, expected)
		combine(expected, expected, expected)
		same(t, "the result", got, expected)
		copied(t, g.Stats(), want...)
	}
}

func checkAlternation(t *testing.T, r rig, device string) {
	g, got, want := r.rt.Group(t.Context()), []uint32{0}, []uint32{0}
	x, one := data.Wrap(got), data.Wrap([]uint32{1})
	for i := range r.scale(10_000) {
		runtime.Submit(g, r.update, updateArgs{uint32(i), one.In(), x.InOut()}, runtime.On([]string{"cpu", device}[i%2]))
		if update(uint32(i), []uint32{1}, want); i%500 == 0 {
			succeed(t, runtime.Read(g, x, []uint32{0}))
			goruntime.GC()
		}
	}
	succeed(t, g.Wait())
	same(t, "the result", got, want)
}

func checkFailure(t *testing.T, r rig, device string) {
	g, on := r.rt.Group(t.Context()), runtime.On(device)
	bad, dependent, healed := []uint32{0}, []uint32{5}, []uint32{0}
	b, d, h := data.Wrap(bad), data.Wrap(dependent), data.Wrap(healed)
	runtime.Submit(g, r.fill, fillArgs{1, b.Out()}, on)
	runtime.Submit(g, breaker, breakArgs{b.InOut()})
	runtime.Submit(g, r.update, updateArgs{1, b.In(), d.InOut()}, on)
	runtime.Submit(g, r.update, updateArgs{1, d.In(), h.InOut()}, on)
	runtime.Submit(g, r.fill, fillArgs{2, h.Out()}, on)
	runtime.Submit(g, r.update, updateArgs{1, h.In(), h.InOut()}, on)
	failWith(t, g.Wait(), errBroken)
	same(t, "the three values", slices.Concat(bad, dependent, healed), []uint32{1, 5, 9})
}

func checkCancellation(t *testing.T, r rig, device string) {
	ctx, cancel := context.WithCancel(t.Context())
	g, got, want := r.rt.Group(ctx), []uint32{1}, []uint32{1}
	x, one := data.Wrap(got), data.Wrap([]uint32{1})
	for i := range 2000 {
		if runtime.Submit(g, r.update, updateArgs{1, one.In(), x.InOut()}, runtime.On(device)); i == 10 {
			succeed(t, runtime.Read(g, x, []uint32{0}))
		}
	}
	cancel()
	failWith(t, g.Wait(), context.Canceled)
	for range tasksOn(g.Stats(), device) {
		update(1, []uint32{1}, want)
	}
	same(t, "the result of the tasks that ran", got, want)
}

func checkManyGoroutines(t *testing.T, r rig, device string) {
	n := r.scale(1031)
	table := data.Clone(counting(3, n))
	var users sync.WaitGroup
	for k := range uint32(100) {
		users.Go(func() {
			g, got, want := r.rt.Group(t.Context()), counting(k, n), counting(k, n)
			runtime.Submit(g, r.update, updateArgs{k, table.In(), data.Wrap(got).InOut()}, runtime.On(device))
			update(k, counting(3, n), want)
			if err := g.Wait(); err != nil || !slices.Equal(got, want) {
				t.Errorf("group %d got a wrong result, and the error %v", k, err)
			}
		})
	}
	users.Wait()
}

func checkTooLarge(t *testing.T, r rig, device string) {
	g := r.rt.Group(t.Context())
	runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1 << 40).Out()}, runtime.On(device))
	failWith(t, g.Wait(), runtime.ErrOutOfMemory, "4398046511104 bytes", device)
}

func checkCloseInFlight(t *testing.T, r rig, device string) {
	r = r.restart(t, runtime.Config{})
	g, got, want, owned := r.rt.Group(t.Context()), []uint32{1}, []uint32{1}, data.Clone([]uint32{1})
	x := data.Wrap(got)
	for i := range 2000 {
		if runtime.Submit(g, r.update, updateArgs{1, owned.In(), x.InOut()}, runtime.On(device)); i == 10 {
			succeed(t, runtime.Read(g, x, []uint32{0}))
		}
	}
	succeed(t, r.rt.Close())
	succeed(t, r.rt.Close())
	for range tasksOn(g.Stats(), device) {
		update(1, []uint32{1}, want)
	}
	same(t, "the result of the tasks that ran", got, want)
	runtime.Submit(g, r.fill, fillArgs{1, owned.Out()}, runtime.On(device))
	failWith(t, g.Wait(), runtime.ErrClosed)
	goruntime.GC()
}

func checkCheckingMode(t *testing.T, r rig, device string) {
	type scribbles struct {
		K    uint32
		A, B data.In[uint32]
	}
	type readsItsOut struct {
		K   uint32
		In  data.In[uint32]
		Out data.Out[uint32]
	}
	scribbler := define(r.sources, "update", func(a scribbles) { update(a.K, a.A.Slice(), a.B.Slice()) }, nil)
	peeker := define(r.sources, "update", func(a readsItsOut) { update(a.K, a.In.Slice(), a.Out.Slice()) }, nil)
	g, on, got := r.restart(t, runtime.Config{Check: true}).rt.Group(t.Context()), runtime.On(device), []uint32{0}
	zero, table := data.Wrap([]uint32{0}), data.Wrap([]uint32{10}, data.Name("table"))

	runtime.Submit(g, scribbler, scribbles{1, zero.In(), table.In()}, on)
	runtime.Submit(g, r.combine, combineArgs{zero.In(), table.In(), data.Wrap(got).Out()}, on)
	failWith(t, g.Wait(), nil, `changed data "table"`, device)
	same(t, "what the next reader saw", got, []uint32{10})

	runtime.Submit(g, peeker, readsItsOut{3, zero.In(), data.Wrap(got).Out()}, on)
	succeed(t, g.Wait())
	same(t, "3 plus 3 times the poison", got, []uint32{0})
}
