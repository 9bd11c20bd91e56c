package conformance

import (
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

func TestOnlyWhatAGroupCouldSeeIsCleared(t *testing.T) {
	const n = 100
	steps := newStall(fakedevice.Clear)
	r, driver := fakeRig(t, steps.before, roomy)
	g, in, sum := r.rt.Group(t.Context()), data.Clone(counting(1, n)), data.Clone(counting(1, n))
	expect := func(what string, clears int) {
		t.Helper()
		succeed(t, g.Wait())
		if got := steps.await(fakedevice.Clear, 0); got != clears {
			t.Fatalf("after %s there have been %d clears, want %d", what, got, clears)
		}
	}
	runtime.Submit(g, r.update, updateArgs{1, in.In(), sum.InOut()}, onFake)
	runtime.Submit(g, r.update, updateArgs{1, in.Tiles(n / 2).At(0).In(), sum.Tiles(n / 2).At(1).InOut()}, onFake)
	runtime.Fill(g, data.New[uint32](10*n), 0, onFake)
	runtime.Copy(g, data.New[uint32](n), in, onFake)
	expect("uploads, gathers, a Fill and a Copy", 0)

	scratch := data.NewScratch[uint32](n)
	for range 20 {
		runtime.Submit(g, r.add, addArgs{in.In(), scratch, sum.Commute()}, onFake)
		succeed(t, g.Wait())
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](n).Out()}, onFake)
		expect("scratch and temporaries in one group", 1)
	}

	guarded := codelet.New("guarded", fakedevice.HookedKernel(driver, "guarded", func(int, [][]byte) {},
		func(_ updateArgs, l *codelet.Launch) { l.GroupSize(256) }))
	for range 20 {
		runtime.Submit(g, guarded, updateArgs{1, in.In(), sum.InOut()})
	}
	expect("a chain that needs padding for two blocks", 3)
}

func TestAFailedClearShowsNothing(t *testing.T) {
	r, _ := fakeRig(t, failNth(fakedevice.Clear, 2, new(atomic.Bool)), roomy)
	g, got := r.rt.Group(t.Context()), make([]uint32, 8)
	found := data.New[uint32](8)
	args := peekArgs{data.NewScratch[uint32](8), found.Out()}
	runtime.Submit(g, r.peek, args, onFake)
	failWith(t, g.Wait(), errBroken)
	runtime.Submit(g, r.peek, args, onFake)
	succeed(t, runtime.Read(g, found, got))
	succeed(t, g.Wait())
	same(t, "what the next task found", got, make([]uint32, 8))
}
