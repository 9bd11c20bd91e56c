package runtime_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

func record(tb testing.TB, submit func(*runtime.Group)) *runtime.Recording {
	tb.Helper()
	recording, err := runtime.Record(submit)
	succeed(tb, err)
	return recording
}

func TestALongRecordingAmongOtherSubmitters(t *testing.T) {
	const length, replays = 2500, 8
	rt, x, seen := start(t, runtime.Config{Window: 16}), data.CloneValue(0), data.CloneValue(0)
	recording := record(t, func(g *runtime.Group) {
		for range length {
			increment(g, x)
			add(g, x, seen)
		}
	})
	var submitters sync.WaitGroup
	for range replays / 2 {
		submitters.Go(func() {
			g := rt.Group(t.Context())
			runtime.Replay(g, recording)
			increment(g, x)
			runtime.Replay(g, recording)
			if err := g.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
	submitters.Wait()
	equal(t, "x", valueOf(t, rt.Group(t.Context()), x), length*replays+replays/2)
}

func TestVaryLastsForOneReplay(t *testing.T) {
	g, x, y, sum := open(t, runtime.Config{}), data.New[int](1), data.CloneValue(0), data.CloneValue(0)
	recording := record(t, func(g *runtime.Group) {
		for range 2 {
			set(g, x, 1)
			add(g, x, sum)
		}
	})
	runtime.Replay(g, recording, runtime.Vary(setter, func(nth int, a *setArgs) { a.Value = 10 * (nth + 1) }))
	runtime.Replay(g, recording)
	equal(t, "the sum", valueOf(t, g, sum), 32)
	runtime.Replay(g, recording, runtime.Vary(adder, func(_ int, a *addArgs) { a.To = y.InOut() }))
	runtime.Replay(g, record(t, func(g *runtime.Group) { runtime.Replay(g, recording) }))
	equal(t, "other data", valueOf(t, g, y), 2)
	equal(t, "the sum", valueOf(t, g, sum), 34)
}

func TestAReplayFailsAsItsSubmissionsWould(t *testing.T) {
	x, unwritten, freed := data.CloneValue(0), data.New[int](1), data.CloneValue(0)
	var followers atomic.Int32
	follow := func(g *runtime.Group, pred runtime.Task) {
		do(g, func(context.Context) error { followers.Add(1); return nil }, runtime.After(pred))
	}
	g := open(t, runtime.Config{})
	runtime.Free(g, freed)
	for phrase, submit := range map[string]func(*runtime.Group){
		"read before": func(g *runtime.Group) {
			follow(g, runtime.Submit(g, adder, addArgs{unwritten.In(), unwritten.InOut()}))
		},
		"has been freed":  func(g *runtime.Group) { increment(g, freed) },
		"names no data":   func(g *runtime.Group) { runtime.Submit(g, adder, addArgs{}) },
		"has 1 elements":  func(g *runtime.Group) { runtime.Copy(g, data.New[int](1), data.Clone([]int{1, 2})) },
		"names no device": func(g *runtime.Group) { runtime.Fill(g, data.New[int](1), 0, runtime.On("gpu")) },
		"overlaps its":    func(g *runtime.Group) { h := data.Clone([]int{1, 2}); add(g, h.Tiles(1).At(0), h) },
		`"named", on cpu: `: func(g *runtime.Group) {
			follow(g, do(g, func(context.Context) error { return errBroken }, runtime.Label("named")))
		},
	} {
		recording := record(t, func(g *runtime.Group) { increment(g, x); submit(g); increment(g, x) })
		before := valueOf(t, g, x)
		runtime.Replay(g, recording)
		failWith(t, g.Wait(), nil, phrase)
		equal(t, "the tasks that ran beside "+phrase, valueOf(t, g, x)-before, 2)
	}
	equal(t, "the tasks that followed a failure", followers.Load(), 0)
}

func TestARecordingListsEachOfItsCodeletsOnce(t *testing.T) {
	type args struct{ X data.InOut[int] }
	sound := codelet.New("sound", cpu.Func(func(context.Context, args) error { return nil }))
	recording, err := runtime.Record(func(g *runtime.Group) {
		x := data.New[int](1)
		runtime.Fill(g, x, 1)
		runtime.Submit(g, sound, args{x.InOut()})
		runtime.Submit(g, codelet.New[args]("unsound"), args{x.InOut()})
		runtime.Submit(g, sound, args{x.InOut()})
	})
	codelets, rt := recording.Codelets(), start(t, runtime.Config{})
	if err != nil || len(codelets) != 2 {
		t.Fatalf("got %d codelets, and %v", len(codelets), err)
	}
	if err := rt.Prepare(t.Context(), codelets[0]); err != nil {
		t.Error(err)
	}
	if err := rt.Prepare(t.Context(), codelets[1]); err == nil || !strings.Contains(err.Error(), "unsound") {
		t.Errorf("preparing the second gave %v", err)
	}
}

func TestMisusedRecordings(t *testing.T) {
	g, x := open(t, runtime.Config{}), data.CloneValue(0)
	outside := do(g, func(context.Context) error { return nil })
	for phrase, submit := range map[string]func(*runtime.Group){
		"no function":          nil,
		"nothing was recorded": func(*runtime.Group) { do(g, func(context.Context) error { return nil }) },
		"Wait cannot":          func(g *runtime.Group) { _ = g.Wait() },
		"Read or Write":        func(g *runtime.Group) { _ = runtime.Write(g, x, []int{1}) },
		"Free cannot":          func(g *runtime.Group) { runtime.Free(g, x) },
		"from outside the r":   func(g *runtime.Group) { do(g, nil, runtime.After(outside)) },
	} {
		_, err := runtime.Record(submit)
		failWith(t, err, nil, phrase)
	}
	var kept *runtime.Group
	recording := record(t, func(g *runtime.Group) { kept = g; increment(g, x); succeed(t, g.Err()) })
	increment(kept, x)
	failWith(t, kept.Err(), nil, "has ended")
	runtime.Replay(g, nil)
	runtime.Replay(g, new(runtime.Recording))
	runtime.Replay(g, recording, runtime.Change{})
	runtime.Replay(g, recording, runtime.Vary(setter, func(int, *setArgs) {}))
	runtime.Replay(g, recording)
	failWith(t, g.Wait(), nil, "not made by Record", "no function", `vary codelet "set"`)
	equal(t, "x", valueOf(t, g, x), 1)
}

func TestAReplayBorrowsNoEarlierThanItsSubmissionsWould(t *testing.T) {
	for _, readBefore := range []bool{false, true} {
		g, values, sum := open(t, runtime.Config{}), []int{1}, data.CloneValue(0)
		first, second := data.Wrap(values), data.Wrap(values)
		if readBefore {
			read(g, first, ignore)
		}
		runtime.Replay(g, record(t, func(g *runtime.Group) {
			add(g, first, sum)
			add(g, second, sum)
			increment(g, first)
		}))
		failWith(t, g.Wait(), runtime.ErrOverlap, `"increment"`)
		equal(t, "the slice", values[0], 1)
		equal(t, "the sum", valueOf(t, g, sum), 2)
	}
}

func TestReplayUntilRefusesWhatCannotLoop(t *testing.T) {
	g, x, stop := open(t, runtime.Config{}), data.CloneValue(0), data.CloneValue(int32(0))
	recording := record(t, func(g *runtime.Group) { increment(g, x) })
	for phrase, c := range map[string]struct {
		recording *runtime.Recording
		stop      data.Handle[int32]
		limit     int
	}{
		"not made by Record": {nil, stop, 1},
		"zero value":         {recording, data.Handle[int32]{}, 1},
		"one element":        {recording, data.New[int32](2), 1},
		"give 0 or more":     {recording, stop, -1},
	} {
		_, err := runtime.ReplayUntil(g, c.recording, c.stop, c.limit)
		failWith(t, err, nil, phrase)
	}
	equal(t, "the turns that ran", valueOf(t, g, x), 0)

	turns, err := runtime.ReplayUntil(g, recording, data.New[int32](1), 5)
	failWith(t, err, nil, "read before")
	equal(t, "the turns before the error", turns, 0)
	failWith(t, g.Wait(), nil, "read before")
}
