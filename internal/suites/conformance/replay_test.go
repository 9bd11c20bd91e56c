package conformance

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// checkReplay repeats kernels, fills, copies, halos and a reduction often enough to become graphs, with changing scalars.
func checkReplay(t *testing.T, r rig, device string) {
	const n, half = 64, 32
	on, spare := runtime.On(device), data.NewScratch[uint32](half)
	flow := func(g *runtime.Group, x, y, sum data.Handle[uint32], k uint32) {
		for i := range r.scale(60) {
			runtime.Fill(g, y, uint32(i), on)
			runtime.Submit(g, r.update, updateArgs{k, x.Tiles(half).At(i % 2).In(), y.InOut()}, on)
			runtime.Submit(g, r.reduce, reduceArgs{y.In(), spare, sum.Reduce(data.Sum[uint32]())}, on)
			runtime.Submit(g, r.combine, combineArgs{x.Part(data.Span{From: 7, To: 7 + half}).In(), sum.In(), y.Out()}, on)
			runtime.Copy(g, x.Tiles(half).At(i%2), y, on)
		}
	}
	got, want := counting(1, n), counting(1, n)
	x, y, sum := data.Wrap(got), data.New[uint32](half), data.Clone(make([]uint32, half))
	recording, err := runtime.Record(func(g *runtime.Group) { flow(g, x, y, sum, 0) })
	succeed(t, err)
	replayed, submitted := r.rt.Group(t.Context()), r.rt.Group(t.Context())
	plainX, plainY, plainSum := data.Wrap(want), data.New[uint32](half), data.Clone(make([]uint32, half))
	for i := range uint32(12) {
		runtime.Replay(replayed, recording, runtime.Vary(r.update, func(_ int, a *updateArgs) { a.K = i / 2 }))
		if flow(submitted, plainX, plainY, plainSum, i/2); i%4 == 3 {
			succeed(t, replayed.Wait())
			succeed(t, submitted.Wait())
			same(t, "the replayed result", got, want)
		}
	}
	if a, b := replayed.Stats(), submitted.Stats(); tasksOn(a, device) != tasksOn(b, device) || a.Tasks[0].Run == 0 {
		t.Errorf("replaying counts\n%v\nbut submitting\n%v", a, b)
	}
}

// briefRig has a device on which update is known to be short, and two chains of 100 updates to replay.
func briefRig(t *testing.T, before func(fakedevice.Op, int) error) (r rig, chains *runtime.Recording, x, y []uint32) {
	r, d := fakeRig(t, before, roomy)
	d.Took = func(int) time.Duration { return time.Microsecond }
	x, y = make([]uint32, 4), make([]uint32, 4)
	in, hx, hy := data.Clone(make([]uint32, 4)), data.Wrap(x), data.Wrap(y)
	chains, err := runtime.Record(func(g *runtime.Group) {
		for range 100 {
			runtime.Submit(g, r.update, updateArgs{1, in.In(), hx.InOut()}, runtime.On("cuda"))
			runtime.Submit(g, r.update, updateArgs{1, in.In(), hy.InOut()}, runtime.On("cuda"))
		}
	})
	succeed(t, err)
	g := r.rt.Group(t.Context())
	runtime.Replay(g, chains)
	succeed(t, g.Wait())
	return r, chains, x, y
}

func TestAReplayIsLaunchedInFewPieces(t *testing.T) {
	s := newStall(fakedevice.Play)
	r, chains, _, _ := briefRig(t, s.before)
	g, before := r.rt.Group(t.Context()), s.await(fakedevice.Play, 0)
	for range 20 {
		runtime.Replay(g, chains)
	}
	succeed(t, g.Wait())
	// No more than 256 go in one, and fewer when the device catches up with the submitter.
	if plays := s.await(fakedevice.Play, 0) - before; plays < 16 || plays > 400 {
		t.Errorf("4,000 kernels took %d launches", plays)
	}
}

func TestAHeldLaunchThatFailsSpoilsOnlyItsChain(t *testing.T) {
	var untilFailure atomic.Int32
	r, chains, x, y := briefRig(t, func(op fakedevice.Op, _ int) error {
		if op == fakedevice.Launch && untilFailure.Add(-1) == 0 {
			return errBroken
		}
		return nil
	})
	want := slices.Clone(x)
	for range 100 {
		update(1, make([]uint32, 4), want)
	}
	untilFailure.Store(50)
	g := r.rt.Group(t.Context())
	runtime.Replay(g, chains)
	failWith(t, g.Wait(), errBroken, `"update", on cuda0`)
	if slices.Equal(x, want) == slices.Equal(y, want) {
		t.Errorf("one of %v and %v should be %v", x, y, want)
	}
}

// A view counts as gathered once its copies are held, so other readers rely on them too.
func TestAHeldGatherThatFailsGivesNoWrongResult(t *testing.T) {
	var armed atomic.Bool
	r, _, _, _ := briefRig(t, func(op fakedevice.Op, _ int) error {
		if op == fakedevice.Gather && armed.Swap(false) {
			return errBroken
		}
		return nil
	})
	g, on, whole, got := r.rt.Group(t.Context()), runtime.On("cuda"), data.New[uint32](8), make([]uint32, 4)
	part, x := whole.Tiles(4).At(1), data.Wrap(got)
	runtime.Fill(g, whole, 7, on)
	runtime.Fill(g, x, 0, on)
	succeed(t, g.Wait())
	recording, err := runtime.Record(func(g *runtime.Group) {
		runtime.Prefetch(g, part, on)
		runtime.Fill(g, x, 0, on)
		runtime.Submit(g, r.update, updateArgs{0, part.In(), x.InOut()}, on)
	})
	succeed(t, err)
	armed.Store(true)
	runtime.Replay(g, recording)
	if err := g.Wait(); err == nil {
		same(t, "the result", got, []uint32{7, 7, 7, 7})
	} else {
		failWith(t, err, errBroken)
	}
}
