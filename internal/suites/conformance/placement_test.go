package conformance

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
)

var (
	decisions atomic.Int64
	// erratic goes through every kind of decision.
	erratic = sched.Func(func(t *sched.Task) sched.Decision {
		n := int(decisions.Add(1))
		return sched.Decision{Place: n%(len(t.Places)+1) - 1, Stealable: n%5 == 0, Priority: n%7 - 3, Local: n%11 < 5}
	})
	policies = map[string]sched.Policy{
		"default": sched.Default(), "eager": sched.Eager(), "priority": sched.Priority(),
		"work stealing": sched.WorkStealing(), "earliest finish": sched.EarliestFinish(), "erratic": erratic,
	}
)

// failEvery has some steps of one kind find no memory, which sends their tasks elsewhere.
func failEvery(op fakedevice.Op, every int) func(fakedevice.Op, int) error {
	var count atomic.Int64
	return func(step fakedevice.Op, _ int) error {
		if step == op && count.Add(1)%int64(every) == 0 {
			return device.ErrOutOfMemory
		}
		return nil
	}
}

func TestAPolicysChoiceHoldsFromTheFirstTask(t *testing.T) {
	r, _ := fakeRig(t, nil, roomy, roomy)
	r = r.restart(t, runtime.Config{Policy: sched.Func(func(t *sched.Task) sched.Decision {
		return sched.Decision{Place: slices.IndexFunc(t.Places, func(p sched.Place) bool { return p.Device == "cuda1" })}
	})})
	g := r.rt.Group(t.Context())
	for range 100 {
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1).Out()})
	}
	if succeed(t, g.Wait()); tasksOn(g.Stats(), "cuda1") != 100 {
		t.Errorf("some tasks ran elsewhere:\n%v", g.Stats())
	}
}

func TestFreePlacesTakeWhatAStalledDeviceHasNoSeatFor(t *testing.T) {
	const tasks, seats = 100, 4
	towardsTheDevice := sched.Func(func(t *sched.Task) sched.Decision { return sched.Decision{Place: len(t.Places) - 1, Stealable: true} })
	for _, policy := range []sched.Policy{sched.Eager(), towardsTheDevice} {
		s := newStall(fakedevice.Run)
		r, d := fakeRig(t, s.before, roomy)
		onCPU := make(chan struct{}, tasks)
		c := codelet.New("fill", fakeFill(d), hosted(func(fillArgs) { <-s.reached; onCPU <- struct{}{} }))
		r = r.restart(t, runtime.Config{Policy: policy, Workers: 2})
		succeed(t, r.rt.Prepare(t.Context(), c))
		s.arm()
		g := r.rt.Group(t.Context())
		for range tasks {
			runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](1).Out()})
		}
		for range tasks - seats {
			<-onCPU
		}
		s.release()
		if succeed(t, g.Wait()); tasksOn(g.Stats(), "cuda0") == 0 {
			t.Errorf("the device got nothing:\n%v", g.Stats())
		}
	}
}

func TestLongTasksWaitForABuildAndTrialsRatherThanTakeTheCPU(t *testing.T) {
	s := newStall(fakedevice.Build)
	r, _ := fakeRig(t, s.before, roomy)
	s.arm()
	g := r.rt.Group(t.Context())
	for range 50 {
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1).Out()}, runtime.Flops(1e14))
	}
	<-s.reached
	s.release()
	if succeed(t, g.Wait()); tasksOn(g.Stats(), "cpu") != 0 {
		t.Errorf("the CPU took hours of work:\n%v", g.Stats())
	}
}

func TestShortTasksStopWaitingForABuild(t *testing.T) {
	s := newStall(fakedevice.Build)
	r, _ := fakeRig(t, s.before, roomy)
	s.arm()
	defer s.release()
	g := r.rt.Group(t.Context())
	for range 50 {
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1).Out()}, runtime.Flops(1e7))
	}
	succeed(t, g.Wait())
	<-s.reached
}

func TestKernelsForOneDeviceCompete(t *testing.T) {
	for slowOne := range 2 {
		var (
			runs [2]int
			last atomic.Int32
		)
		d := fakedevice.New("cuda", roomy)
		d.Took = func(int) time.Duration {
			if int(last.Load()) == slowOne {
				return time.Second
			}
			return time.Millisecond
		}
		kernel := func(name string, i int32) codelet.Impl[fillArgs] {
			return fakedevice.Kernel[fillArgs](d, name, func(int, [][]byte) { runs[i]++; last.Store(i) })
		}
		c, rt := codelet.New("fill", kernel("a", 0), kernel("b", 1)), start(t, runtime.Config{CacheDir: runtime.NoCache})
		succeed(t, rt.Prepare(t.Context(), c))
		g := rt.Group(t.Context())
		for range 50 {
			runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](1).Out()})
			succeed(t, g.Wait())
		}
		if devices := rt.Devices(c); runs[slowOne] != 2 || len(devices) != 1 {
			t.Errorf("kernel %d is slow, but the runs were %v, on %v", slowOne, runs, devices)
		}
	}
}
