package conformance

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

var (
	linked = fakedevice.Linked(roomy)
	onPeer = runtime.On("cuda1")
)

// handOver writes x, of one element, on cuda0 and reads it on cuda1 into a temporary, which it returns.
func handOver(r rig, g *runtime.Group, x data.Handle[uint32]) data.Handle[uint32] {
	sum := data.Temp[uint32](1)
	runtime.Submit(g, r.fill, fillArgs{7, x.Out()}, onFake)
	runtime.Submit(g, r.combine, combineArgs{x.In(), x.In(), sum.Out()}, onPeer)
	return sum
}

func holds(t *testing.T, g *runtime.Group, h data.Handle[uint32], want ...uint32) {
	t.Helper()
	got := make([]uint32, len(want))
	succeed(t, runtime.Read(g, h, got))
	same(t, "what Read saw", got, want)
}

func TestDevicesCopyDirectlyWhereTheyCan(t *testing.T) {
	r, _ := fakeRig(t, nil, linked, linked)
	g, got, want := r.rt.Group(t.Context()), counting(1, 1031), counting(1, 1031)
	x := data.Wrap(got)
	for i := range 6 {
		r.triple(g, x, r.devices[i%2])
		tripled(want)
	}
	succeed(t, g.Wait())
	same(t, "the result", got, want)
	copied(t, g.Stats(), "host cuda0 1", "cuda0 cuda1 3", "cuda1 cuda0 2", "cuda1 host 1")

	r, _ = fakeRig(t, nil, linked, roomy)
	g = r.rt.Group(t.Context())
	holds(t, g, handOver(r, g, data.New[uint32](1)), 42)
	succeed(t, g.Wait())
	copied(t, g.Stats(), "cuda0 host 1", "host cuda1 1", "cuda1 host 1")
}

func TestOnlyWhatTheHostLacksIsPulled(t *testing.T) {
	r, _ := fakeRig(t, nil, linked, linked)
	g, got, want := r.rt.Group(t.Context()), counting(1, 100), counting(1, 100)
	x := data.Wrap(got)
	r.triple(g, x.Part(data.Span{To: 30}), "cuda0")
	r.triple(g, x, "cuda1")
	succeed(t, g.Wait())
	tripled(want[:30])
	same(t, "the result", got, tripled(want))
	var bytes []int64
	for _, link := range g.Stats().Links {
		bytes = append(bytes, link.Bytes)
	}
	copied(t, g.Stats(), "cuda0 cuda1 1", "cuda1 host 1", "host cuda0 1", "host cuda1 1")
	same(t, "the bytes on each link", bytes, []int64{120, 400, 120, 280})
}

func TestAFailedPullGoesThroughTheHost(t *testing.T) {
	r, _ := fakeRig(t, failNth(fakedevice.Pull, 1, new(atomic.Bool)), linked, linked)
	g := r.rt.Group(t.Context())
	holds(t, g, handOver(r, g, data.New[uint32](1)), 42)
	succeed(t, g.Wait())
	copied(t, g.Stats(), "cuda0 host 1", "host cuda1 1", "cuda1 host 1")
	if !strings.Contains(g.Stats().String(), "warning: a copy from cuda0 to cuda1 went through the host") {
		t.Errorf("there is no warning in\n%v", g.Stats())
	}
}

func TestABlockIsNotReusedWhileItIsPulledFrom(t *testing.T) {
	pull := newStall(fakedevice.Pull)
	r, _ := fakeRig(t, pull.before, linked, linked)
	r = r.restart(t, runtime.Config{MemoryLimits: map[string]int{"cuda0": 4}})
	g, x, other := r.rt.Group(t.Context()), data.New[uint32](1), data.New[uint32](1)
	pull.arm()
	sum := handOver(r, g, x)
	<-pull.reached
	runtime.Submit(g, r.fill, fillArgs{1, other.Out()}, onFake)
	time.Sleep(5 * time.Millisecond) // a chance to run too early
	pull.release()
	holds(t, g, sum, 42)
	holds(t, g, x, 7)
	holds(t, g, other, 1)
	succeed(t, g.Wait())
}

func TestPulledDataSurvivesItsWriter(t *testing.T) {
	for _, lost := range [][]string{{"cuda0"}, {"cuda0", "cuda1"}} {
		var faulty atomic.Bool
		r, _ := fakeRig(t, func(op fakedevice.Op, _ int) error {
			if op == fakedevice.Run && faulty.Load() {
				return errBroken
			}
			return nil
		}, linked, linked)
		g, shared, alone := r.rt.Group(t.Context()), data.New[uint32](1), data.New[uint32](1)
		handOver(r, g, shared)
		runtime.Submit(g, r.fill, fillArgs{1, alone.Out()}, onFake)
		succeed(t, g.Wait())
		faulty.Store(true)
		for _, device := range lost {
			runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1).Out()}, runtime.On(device))
			failWith(t, g.Wait(), runtime.ErrDeviceLost)
		}
		faulty.Store(false)
		if slices.Contains(lost, "cuda1") {
			failWith(t, runtime.Read(g, shared, []uint32{0}), runtime.ErrDeviceLost, "held only on")
			continue
		}
		holds(t, g, shared, 7)
		r.triple(g, alone, "cuda1")
		failWith(t, g.Wait(), runtime.ErrDeviceLost, "held only on cuda0")
		holds(t, g, shared, 7)
	}
}

func TestCloseWaitsForAPull(t *testing.T) {
	pull := newStall(fakedevice.Pull)
	r, driver := fakeRig(t, pull.before, linked, linked)
	g, got := r.rt.Group(t.Context()), []uint32{0}
	pull.arm()
	handOver(r, g, data.Wrap(got))
	<-pull.reached
	time.AfterFunc(5*time.Millisecond, pull.release) // a chance to close too early
	succeed(t, r.rt.Close())
	same(t, "the slice that Close handed back", got, []uint32{7})
	if driver.Live() != 0 {
		t.Errorf("Close left %d of the driver's resources", driver.Live())
	}
}

func TestRandomProgramsOnLinkedDevices(t *testing.T) {
	var pulls atomic.Int64
	r, _ := fakeRig(t, func(op fakedevice.Op, device int) error {
		if op == fakedevice.Pull && pulls.Add(1)%20 == 0 {
			return errBroken
		}
		return stallSometimes(op, device)
	}, linked, linked)
	if checkRandomPrograms(t, r); pulls.Load() < fewPrograms {
		t.Errorf("there were only %d pulls", pulls.Load())
	}
}
