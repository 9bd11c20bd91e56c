package conformance

import (
	"context"
	"fmt"
	"math"
	goruntime "runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/worker/cpu"
)

func metric(name string) int {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func forcedCollections() int { return metric("/gc/cycles/forced:gc-cycles") }

// writeOwned runs a request that leaves 8 MiB on the device.
func writeOwned(t *testing.T, r rig) data.Handle[uint32] {
	t.Helper()
	g, h := r.rt.Group(t.Context()), data.New[uint32](2<<20)
	runtime.Submit(g, r.fill, fillArgs{1, h.Out()}, runtime.On(r.devices[0]))
	succeed(t, g.Wait())
	return h
}

func TestDroppedHandlesAreCollected(t *testing.T) {
	for _, m := range realDevices {
		m.run(t, func(t *testing.T, r rig) {
			defer debug.SetGCPercent(debug.SetGCPercent(-1)) // so that only the runtime starts a collection
			t.Run("as they grow", func(t *testing.T) {
				r, before := r.restart(t, runtime.Config{}), forcedCollections()
				for range 40 {
					writeOwned(t, r)
				}
				succeed(t, r.rt.Close()) // which waits for a collection under way
				if n := forcedCollections() - before; n < 1 || n > 5 {
					t.Errorf("320 MiB of dropped data started %d collections", n)
				}
			})
			t.Run("before an eviction", func(t *testing.T) {
				r, got := r.restart(t, limited(8<<20)), make([]uint32, 2<<20)
				kept := writeOwned(t, r)
				for range 20 {
					writeOwned(t, r)
				}
				copied(t, r.rt.Stats())
				succeed(t, runtime.Read(r.rt.Group(t.Context()), kept, got))
				same(t, "the data that was kept", got, counting(1, len(got)))
			})
			t.Run("seldom if all are live", func(t *testing.T) {
				r, before := r.restart(t, limited(4<<20)), forcedCollections()
				g, all := r.rt.Group(t.Context()), []data.Handle[uint32]{writeOwned(t, r), writeOwned(t, r), writeOwned(t, r)}
				for i := range 60 {
					runtime.Submit(g, r.fill, fillArgs{1, all[i%3].Out()}, runtime.On(r.devices[0]))
					succeed(t, g.Wait())
				}
				if n := forcedCollections() - before; n > 7 {
					t.Errorf("%d evictions started %d collections", evicted(r.rt.Stats()), n)
				}
			})
		})
	}
}

// collectAll returns once what is unreachable has been collected, and its cleanups have run.
func collectAll() {
	for range 3 { // a sync.Pool lets go in two steps
		goruntime.GC()
		for metric("/gc/cleanups/executed:cleanups") < metric("/gc/cleanups/queued:cleanups") {
			goruntime.Gosched()
		}
	}
}

func TestDroppedCodeletsAreForgotten(t *testing.T) {
	const codelets = 500
	onePoCL.run(t, func(t *testing.T, r rig) {
		for name, policy := range map[string]sched.Policy{"default": sched.Default(), "work stealing": sched.WorkStealing()} {
			for _, place := range []string{"cpu", r.devices[0]} {
				t.Run(name+" on "+place, func(t *testing.T) {
					g, x := r.restart(t, runtime.Config{Policy: policy}).rt.Group(t.Context()), data.New[uint32](1)
					var captured []weak.Pointer[[64]byte]
					for i := range codelets {
						state := new([64]byte)
						captured = append(captured, weak.Make(state))
						impls := []codelet.Impl[fillArgs]{cpu.Func(func(context.Context, fillArgs) error { state[0]++; return nil })}
						if place != "cpu" {
							impls = append(impls, kernels[fillArgs](r.sources, "fill", nil)[0])
						}
						runtime.Submit(g, codelet.New(fmt.Sprint("made", i), impls...), fillArgs{1, x.Out()}, runtime.On(place))
						succeed(t, g.Wait())
						if i%100 == 0 {
							collectAll()
						}
					}
					collectAll()
					kept := 0
					for _, state := range captured {
						if state.Value() != nil {
							kept++
						}
					}
					stats := g.Stats()
					if kept > codelets/10 || len(stats.Tasks) != codelets {
						t.Errorf("of %d codelets, %d are kept and %d have statistics", codelets, kept, len(stats.Tasks))
					}
					if place != "cpu" && stats.Builds[0].Builds != 1 {
						t.Errorf("one source was built %d times", stats.Builds[0].Builds)
					}
				})
			}
		}
	})
}

func TestTheProgramsOfDroppedCodeletsAreUnloaded(t *testing.T) {
	const programs = 500
	var builds atomic.Int64
	r, driver := fakeRig(t, func(op fakedevice.Op, _ int) error {
		if op == fakedevice.Build {
			builds.Add(1)
		}
		return nil
	}, roomy)
	g, x := r.rt.Group(t.Context()), data.New[uint32](1)
	run := func(c *codelet.Codelet[fillArgs]) {
		runtime.Submit(g, c, fillArgs{1, x.Out()}, onFake)
		succeed(t, g.Wait())
	}
	run(r.fill)
	for range programs {
		run(codelet.New("once", fakeFill(driver)))
	}
	for tries := 0; driver.Live() > programs/4; tries++ {
		if tries == 1000 {
			t.Fatalf("the driver still has %d resources", driver.Live())
		}
		collectAll()
	}
	run(r.fill)
	if builds.Load() != programs+1 {
		t.Errorf("%d programs took %d builds", programs+1, builds.Load())
	}
}

func TestADroppedCodeletsModelIsSaved(t *testing.T) {
	p := newDuo(t, otherModel(), poisoned(math.MaxInt32, 100))
	impl := fakeFill(p.driver)
	p.fill = codelet.New("fill", impl)
	succeed(t, p.rt.Prepare(t.Context(), p.fill))
	p.expect("in its trials", p.serial(10), 2)
	p.fill = codelet.New("fill", impl)
	collectAll()
	p.restart()
	p.expect("with the model of the dropped codelet", p.serial(10), 0)
}

func TestAClosedRuntimeLeavesItsCodelets(t *testing.T) {
	state := new([64]byte)
	captured := weak.Make(state)
	rt, err := runtime.New(runtime.Config{Policy: sched.Func(func(*sched.Task) sched.Decision { state[0]++; return sched.Decision{} })})
	succeed(t, err)
	g := rt.Group(t.Context())
	runtime.Submit(g, breaker, breakArgs{data.Wrap([]uint32{0}).InOut()})
	failWith(t, g.Wait(), errBroken)
	succeed(t, rt.Close())
	collectAll()
	if captured.Value() != nil {
		t.Error("the runtime's policy is still reachable")
	}
}
