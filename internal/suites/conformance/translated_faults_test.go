package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

var onlyTheFake = runtime.Config{Devices: onlyCUDA}

// withFlagsOfEachKind runs a test on a fake device whose kernels raise their own flags, and on one whose words are downloaded.
// Every kernel there is brief, and worth a stream or a branch of its own.
func withFlagsOfEachKind(t *testing.T, test func(*testing.T, rig, *fakedevice.Driver, *stall)) {
	for name, maps := range map[string]bool{"mapped": true, "downloaded": false} {
		t.Run(name, func(t *testing.T) {
			wide, s := roomy, newStall(fakedevice.Run)
			wide.WorkItems = 1 << 20
			r, d := fakeRig(t, s.before, wide)
			d.Maps, d.Took = maps, func(int) time.Duration { return 20 * time.Microsecond }
			r.rt = start(t, onlyTheFake)
			test(t, r, d, s)
		})
	}
}

// learnBrief runs a codelet until it is known to be brief.
func learnBrief(t *testing.T, g *runtime.Group, divide *codelet.Codelet[divideArgs]) {
	one, y := data.Clone(ones(1)), data.Clone(ones(1))
	for range 20 {
		runtime.Submit(g, divide, divideArgs{X: one.In(), Y: y.InOut()})
		succeed(t, g.Wait())
	}
}

// Enough tasks follow a stalled one to fill several captures at once, and all together they go round the rings more than once.
func TestEachPanicIsLaidToItsOwnTask(t *testing.T) {
	withFlagsOfEachKind(t, func(t *testing.T, r rig, d *fakedevice.Driver, s *stall) {
		const tasks, apart = 5000, 487
		g, divide := r.rt.Group(t.Context()), fakeDivide(d)
		learnBrief(t, g, divide)
		one, zero := data.Clone(ones(1)), data.Clone([]uint32{0})
		ys := make([]data.Handle[uint32], tasks)
		for i := range ys {
			ys[i] = data.New[uint32](1)
			runtime.Fill(g, ys[i], 0, runtime.On("cuda"))
		}
		runtime.Prefetch(g, one, runtime.On("cuda"))
		runtime.Prefetch(g, zero, runtime.On("cuda"))
		succeed(t, g.Wait())
		before := s.await(fakedevice.Launch, 0)
		s.arm()
		go func() {
			s.await(fakedevice.Launch, before+600)
			s.release()
		}()
		for i, y := range ys {
			x := one
			if i%apart == 100 {
				x = zero
			}
			runtime.Submit(g, divide, divideArgs{K: 7, X: x.In(), Y: y.InOut()}, runtime.Label(fmt.Sprint(i)))
		}
		err := g.Wait()
		if n := strings.Count(fmt.Sprint(err), panicAt(siteDivide)); n != 11 || s.await(fakedevice.Play, 0) == 0 {
			t.Errorf("%d tasks panicked, want 11, and some captures: %v", n, err)
		}
		for i, y := range ys {
			got := []uint32{0}
			if err := runtime.Read(g, y, got); (err != nil) != (i%apart == 100) || err == nil && got[0] != 7 {
				t.Fatalf("task %d left %v, and the error %v", i, got, err)
			}
		}
		_ = g.Wait() // which may report the Reads
	})
}

func TestAPanicEndsADevicesLoop(t *testing.T) {
	withFlagsOfEachKind(t, func(t *testing.T, r rig, d *fakedevice.Driver, s *stall) {
		divide := fakeDivide(d)
		learnBrief(t, r.rt.Group(t.Context()), divide)
		for attempt := 0; attempt < 3 || s.await(fakedevice.Repeat, 0) == 0; attempt++ {
			if attempt == 100 {
				t.Fatal("the device was never asked to repeat")
			}
			checkAPanicEndsALoop(t, r.rt, divide, "cuda0")
		}
	})
}

func TestAReplayThatDoesNotPanicNeedsNoMoreCommandsAndNoOtherArguments(t *testing.T) {
	withFlagsOfEachKind(t, func(t *testing.T, r rig, d *fakedevice.Driver, s *stall) {
		const tasks = 10
		var positions []uint32
		divide := codelet.New("divide", fakedevice.Translated[divideArgs](d, fakedevice.Untyped(divideKernel), func(fault fakedevice.Fault, _ [][]byte) {
			positions = append(positions, fault.Position)
		}))
		g, one, y := r.rt.Group(t.Context()), data.Clone(ones(1)), data.Clone(ones(1))
		learnBrief(t, g, divide)
		recording, err := runtime.Record(func(g *runtime.Group) {
			for range tasks {
				runtime.Submit(g, divide, divideArgs{X: one.In(), Y: y.InOut()})
			}
		})
		succeed(t, err)
		counts := func() []int {
			return []int{s.await(fakedevice.Launch, 0), s.await(fakedevice.Clear, 0), s.await(fakedevice.Download, 0)}
		}
		want := []int{tasks, 0, 1}
		if d.Maps {
			want[2] = 0
		}
		// A replay may be cut up, or meet a task that is to be timed. Most are not.
		plain := 0
		for range 200 {
			positions = nil
			before := counts()
			runtime.Replay(g, recording)
			succeed(t, g.Wait())
			added := counts()
			for i := range added {
				added[i] -= before[i]
			}
			if slices.Equal(added, want) && slices.Equal(positions, counting(positions[0], tasks)) && positions[0] == 0 {
				plain++
			}
		}
		if plain < 100 {
			t.Errorf("only %d of 200 replays had the commands %v, and the usual arguments", plain, want)
		}
	})
}

// fakeShare has shareKernel's three launches.
func fakeShare(d *fakedevice.Driver) *codelet.Codelet[shareArgs] {
	const frame, block, x, y = 0, 1, 2, 3
	return codelet.New("share", fakedevice.Translated[shareArgs](d, fakedevice.Untyped(shareKernel),
		func(_ fakedevice.Fault, a [][]byte) { clear(a[frame][:4]) },
		func(_ fakedevice.Fault, a [][]byte) {
			for _, value := range words(a[x], blockWord(a[block], 1)) {
				words(a[frame], 1)[0] += value
			}
		},
		func(fault fakedevice.Fault, a [][]byte) {
			sum := words(a[frame], 1)[0]
			if site := divideTurns(0, slices.Repeat([]uint32{sum}, 4), words(a[y], 4), turnsBelow(4)); site >= 0 {
				fault.Panic(site)
			}
		}))
}

// Each task must give its result or an error, and only the one that panics may be said to.
func TestEachStepAroundAPanicMayFail(t *testing.T) {
	run := func(t *testing.T, maps bool, op fakedevice.Op, n int64, injected error) (reached bool) {
		var count atomic.Int64
		_, d := fakeRig(t, func(step fakedevice.Op, _ int) error {
			if step == op && count.Add(1) == n {
				return injected
			}
			return nil
		}, roomy)
		d.Maps = maps
		rt, share := start(t, onlyTheFake), fakeShare(d)
		for _, sum := range []uint32{2, 0, 3} {
			g, y := rt.Group(t.Context()), counting(600, 4)
			runtime.Submit(g, share, shareArgs{data.Wrap([]uint32{sum}).In(), data.Wrap(y).InOut()})
			switch err := g.Wait(); {
			case errors.Is(err, errInjected):
			case sum == 0:
				failWith(t, err, nil, panicAt(siteDivide))
			default:
				succeed(t, err)
				same(t, "the result", y, divided(0, slices.Repeat([]uint32{sum}, 4), counting(600, 4)))
			}
		}
		return count.Load() >= n
	}
	for _, op := range []fakedevice.Op{
		fakedevice.Build, fakedevice.Alloc, fakedevice.Stage, fakedevice.Clear, fakedevice.Launch, fakedevice.Download, fakedevice.Upload, fakedevice.Record,
	} {
		for _, injected := range []error{errInjected, fmt.Errorf("%w: %w", device.ErrLost, errInjected)} {
			for n, more := int64(1), true; more && !t.Failed(); n++ {
				more = false // for a run that leaves this subtest out
				t.Run(fmt.Sprint(op, " ", n), func(t *testing.T) {
					more = run(t, false, op, n, injected)
					run(t, true, op, n, injected)
				})
			}
		}
	}
}
