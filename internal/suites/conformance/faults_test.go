package conformance

import (
	"errors"
	"os"
	goruntime "runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
)

// failNth fails one step, and records that it has.
func failNth(op fakedevice.Op, n int64, failed *atomic.Bool) func(fakedevice.Op, int) error {
	var count atomic.Int64
	return func(step fakedevice.Op, _ int) error {
		if step != op || count.Add(1) != n {
			return nil
		}
		failed.Store(true)
		return errBroken
	}
}

// checkAftermath follows a fault that has lost a device on which held was the only copy.
func checkAftermath(t *testing.T, r rig, g *runtime.Group, held data.Handle[uint32]) {
	t.Helper()
	failWith(t, runtime.Read(g, held, []uint32{0}), runtime.ErrDeviceLost, "held only on cuda0")
	failWith(t, g.Wait(), runtime.ErrDeviceLost)
	runtime.Submit(g, r.fill, fillArgs{1, held.Out()}, runtime.On("cuda0"))
	failWith(t, g.Wait(), runtime.ErrDeviceLost)

	got := []uint32{0}
	runtime.Submit(g, r.fill, fillArgs{1, held.Out()})
	runtime.Submit(g, r.update, updateArgs{4, held.In(), data.Wrap(got).InOut()})
	succeed(t, g.Wait())
	same(t, "later work", got, []uint32{5})
}

func TestALostDeviceTakesOnlyItsOwn(t *testing.T) {
	r, _ := fakeRig(t, failNth(fakedevice.Run, 2, new(atomic.Bool)), roomy)
	g, held := r.rt.Group(t.Context()), data.New[uint32](1)
	runtime.Submit(g, r.fill, fillArgs{1, held.Out()}, onFake)
	succeed(t, g.Wait())
	x := data.Wrap([]uint32{0})
	runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, onFake, runtime.Label("wild"))
	for range 50 {
		runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
	}
	failWith(t, g.Wait(), runtime.ErrDeviceLost, `"wild"`, "cuda0")
	checkAftermath(t, r, g, held)
}

func TestAWildWriteLosesARealGPU(t *testing.T) {
	type wildArgs struct {
		Address uint64
		X       data.InOut[uint32]
	}
	wild := codelet.New("wild", cuda.Kernel[wildArgs]{
		Name: "wild", Source: "__global__ void wild(unsigned long long address, unsigned *x) { *(unsigned *)address = *x; }",
	})
	alone := cudaCXX
	alone.settings = []string{} // the fault lasts as long as the process
	alone.run(t, func(t *testing.T, r rig) {
		g, held := r.rt.Group(t.Context()), data.New[uint32](1)
		runtime.Submit(g, r.fill, fillArgs{1, held.Out()}, runtime.On("cuda0"))
		succeed(t, g.Wait())
		runtime.Submit(g, wild, wildArgs{8, data.Wrap([]uint32{0}).InOut()}, runtime.On("cuda0"))
		failWith(t, g.Wait(), runtime.ErrDeviceLost, `codelet "wild"`, "cuda0")
		checkAftermath(t, r, g, held)
	})
}

func TestATaskThatDoesNotFitRunsElsewhereOrSaysWhy(t *testing.T) {
	const mebibyte = 1 << 18 // in elements
	r, driver := fakeRig(t, nil, fakedevice.WithMemory(1<<20), roomy)
	deviceOnly := codelet.New("fill", fakeFill(driver))
	g, got := r.rt.Group(t.Context()), make([]uint32, 2*mebibyte)
	runtime.Submit(g, deviceOnly, fillArgs{1, data.Wrap(got).Out()}, onFake)
	failWith(t, g.Wait(), runtime.ErrOutOfMemory, "2097152", "1048576")

	runtime.Submit(g, deviceOnly, fillArgs{1, data.Wrap(got).Out()})
	succeed(t, g.Wait())
	same(t, "the result", got, counting(1, len(got)))
}

func TestAFailedBuildIsAWarningWhileAnotherDeviceWorks(t *testing.T) {
	r, driver := fakeRig(t, func(op fakedevice.Op, device int) error {
		if op == fakedevice.Build && device == 0 {
			return errBroken
		}
		return nil
	}, roomy, roomy)
	deviceOnly := codelet.New("fill", fakeFill(driver))
	g, got := r.rt.Group(t.Context()), []uint32{0}
	runtime.Submit(g, deviceOnly, fillArgs{3, data.Wrap(got).Out()})
	succeed(t, g.Wait())
	same(t, "the result", got, []uint32{3})
	failWith(t, r.rt.Prepare(t.Context(), deviceOnly), errBroken, "cuda0")
	if stats := g.Stats(); !strings.Contains(stats.String(), "warning: codelet \"fill\" cannot run on cuda0") {
		t.Errorf("there is no warning in\n%v", stats)
	}
	if devices := r.rt.Devices(deviceOnly); !errors.Is(devices[0].Err, errBroken) || devices[1].Err != nil {
		t.Errorf("the devices are %v", devices)
	}
}

func TestADeviceThatWasFullIsTriedAgain(t *testing.T) {
	for _, op := range []fakedevice.Op{fakedevice.Open, fakedevice.Build} {
		t.Run(string(op), func(t *testing.T) {
			t.Parallel()
			var emptied atomic.Bool
			r, _ := fakeRig(t, func(step fakedevice.Op, _ int) error {
				if step == op && !emptied.Load() {
					return runtime.ErrOutOfMemory
				}
				return nil
			}, roomy)
			g, got := r.rt.Group(t.Context()), []uint32{0}
			try := func() error {
				runtime.Submit(g, r.fill, fillArgs{3, data.Wrap(got).Out()}, onFake)
				return g.Wait()
			}
			failWith(t, try(), runtime.ErrOutOfMemory)
			for emptied.Store(true); try() != nil; {
				time.Sleep(50 * time.Millisecond)
			}
			same(t, "the result", got, []uint32{3})
		})
	}
}

// The second runtime learns from the driver that the first has taken the room which it counted on.
func TestARealGPURunsOutOfMemory(t *testing.T) {
	if os.Getenv("STARLING_TEST_FILL_GPU") == "" {
		t.Skip("it would starve the card's other users: set STARLING_TEST_FILL_GPU=1")
	}
	alone := cudaCXX
	alone.settings = []string{}
	alone.run(t, func(t *testing.T, first rig) {
		second, on := first.restart(t, runtime.Config{}), runtime.On("cuda0")
		succeed(t, second.rt.Prepare(t.Context(), second.fill, on))
		most := int(first.rt.Devices(first.fill)[1].Memory) / 4 * 6 / 10
		g, hog := first.rt.Group(t.Context()), data.New[uint32](most)
		runtime.Submit(g, first.fill, fillArgs{1, hog.Out()}, on)
		succeed(t, g.Wait())

		late, got := second.rt.Group(t.Context()), []uint32{0}
		runtime.Submit(late, second.fill, fillArgs{1, data.Temp[uint32](most).Out()}, on)
		failWith(t, late.Wait(), runtime.ErrOutOfMemory, `codelet "fill"`, "cuda0", "allocating")
		runtime.Submit(late, second.fill, fillArgs{7, data.Wrap(got).Out()}, on)
		succeed(t, late.Wait())
		same(t, "the next result", got, []uint32{7})
		goruntime.KeepAlive(hog)
	})
}

func TestARealGPUSurvivesTooLargeALaunch(t *testing.T) {
	for _, alone := range []machine{cudaCXX, nvidiaOpenCL} {
		alone.settings = []string{}
		alone.run(t, func(t *testing.T, r rig) {
			g, on, got := r.rt.Group(t.Context()), runtime.On(r.devices[0]), []uint32{0}
			launches := []visitArgs{{Size: []int{64, 64}, Group: []int{64, 64}}, {Size: []int{1, 1, 128}, Group: []int{1, 1, 128}}}
			if r.driver == testenv.CUDA { // OpenCL states no limit on the number of groups
				launches = append(launches, visitArgs{Size: []int{1 << 32}, Group: []int{1}}, visitArgs{Size: []int{1, 1 << 16}, Group: []int{1, 1}})
			}
			for _, a := range launches {
				a.Points = data.Wrap(got).InOut()
				runtime.Submit(g, r.sources.visitor(), a, on)
				err := g.Wait()
				if failWith(t, err, nil, r.devices[0]); errors.Is(err, runtime.ErrDeviceLost) {
					t.Fatal(err)
				}
			}
			runtime.Submit(g, r.fill, fillArgs{7, data.Wrap(got).Out()}, on)
			succeed(t, g.Wait())
			same(t, "the next result", got, []uint32{7})
		})
	}
}
