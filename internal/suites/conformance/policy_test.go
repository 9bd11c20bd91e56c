package conformance

import (
	"context"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/worker/opencl"
)

// fillMany runs independent tasks, and returns the devices that got some.
func fillMany(t *testing.T, rt *runtime.Runtime, c *codelet.Codelet[fillArgs], length int) (devices []string) {
	t.Helper()
	g := rt.Group(t.Context())
	succeed(t, rt.Prepare(t.Context(), c))
	for range 60 {
		runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](length).Out()})
	}
	succeed(t, g.Wait())
	for _, row := range g.Stats().Tasks {
		devices = append(devices, row.Device)
	}
	return devices
}

func TestTheDefaultPolicySpreadsOverTwoDevices(t *testing.T) {
	twoPoCL.run(t, func(t *testing.T, r rig) {
		deviceOnly := define[fillArgs](r.sources, "fill", nil, nil)
		same(t, "the devices used", fillMany(t, r.rt, deviceOnly, 1<<18), []string{"opencl0", "opencl1"})
	})
}

func TestTheDefaultPolicyLearnsToShunASlowDevice(t *testing.T) {
	r, _ := fakeRig(t, func(op fakedevice.Op, device int) error {
		if op == fakedevice.Run && device == 0 {
			time.Sleep(200 * time.Millisecond)
		}
		return nil
	}, roomy, roomy)
	succeed(t, r.rt.Prepare(t.Context(), r.fill))
	g := r.rt.Group(t.Context())
	for range 50 {
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1 << 16).Out()}, runtime.On("cuda"))
		succeed(t, g.Wait())
	}
	if slow := tasksOn(g.Stats(), "cuda0"); slow == 0 || slow > 4 {
		t.Errorf("the slow device should be tried and then left alone:\n%v", g.Stats())
	}
}

func TestOpenCLOnTheHostIsALastResort(t *testing.T) {
	onePoCL.run(t, func(t *testing.T, r rig) {
		unasked := start(t, runtime.Config{Exclude: onlyCUDA})
		same(t, "beside the CPU", fillMany(t, unasked, r.fill, 1<<16), []string{"cpu"})
		if stats := unasked.Stats(); len(stats.Builds) > 0 || !unasked.Devices(r.fill)[1].Standby {
			t.Errorf("the device is not on standby:\n%v\n%v", unasked.Devices(r.fill), stats)
		}
		same(t, "with no CPU implementation", fillMany(t, unasked, define[fillArgs](r.sources, "fill", nil, nil), 1), r.devices)
		same(t, "when asked for", fillMany(t, start(t, runtime.Config{Devices: onlyOpenCL}), r.fill, 1), r.devices)
	})
}

func TestACardIsUsedThroughCUDAUnlessACodeletNeedsOpenCL(t *testing.T) {
	bothOnNVIDIA.run(t, func(t *testing.T, r rig) {
		unasked := start(t, runtime.Config{})
		either := fillMany(t, unasked, define[fillArgs](r.sources, "fill", nil, nil), 1<<20)
		if slices.Contains(either, "opencl0") || !slices.Contains(either, "cuda0") {
			t.Errorf("a codelet with both kernels ran on %v", either)
		}
		openCLOnly := codelet.New("fill", opencl.Kernel[fillArgs]{Name: "fill", Source: suiteOpenCL})
		same(t, "the first device of a codelet with no CUDA kernel", fillMany(t, unasked, openCLOnly, 1)[:1], []string{"opencl0"})
	})
}

func TestAMachineWithNoDriverUsesItsCPUAndSaysWhy(t *testing.T) {
	if inChild, _ := testenv.Child(t, append(testenv.OnlyICD(t, ""), "CUDA_VISIBLE_DEVICES=")...); !inChild {
		return
	}
	rt, c := start(t, runtime.Config{}), withCXX.arithmetic().fill
	same(t, "the devices used", fillMany(t, rt, c, 1<<16), []string{"cpu"})
	devices := rt.Devices(c)
	if len(devices) != 3 || devices[0].Err != nil || devices[1].Err == nil || devices[2].Err == nil {
		t.Fatalf("the devices are %v", devices)
	}
	g := rt.Group(t.Context())
	runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](1).Out()}, runtime.On("opencl"))
	failWith(t, g.Wait(), runtime.ErrNoDevice, "install")
}

// Each cancelled task gives up its seat at once, which seats the next.
func TestALongCancelledLineNeedsNoDeepStack(t *testing.T) {
	const tasks = 20000
	s := newStall(fakedevice.Run)
	r, _ := fakeRig(t, s.before, roomy, roomy)
	r = r.restart(t, runtime.Config{Policy: sched.Eager(), Window: tasks})
	succeed(t, r.rt.Prepare(t.Context(), r.fill))
	s.arm()
	ctx, cancel := context.WithCancel(t.Context())
	g := r.rt.Group(ctx)
	for range tasks {
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1).Out()}, runtime.On("cuda"))
	}
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 19))
	cancel()
	s.release()
	failWith(t, g.Wait(), context.Canceled)
}
