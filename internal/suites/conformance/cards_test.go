package conformance

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// fourCards returns a codelet for four identical cards, and counts how many have been opened.
func fourCards(s *stall) (*codelet.Codelet[fillArgs], *atomic.Int32) {
	opened := new(atomic.Int32)
	d := fakedevice.New("cuda", roomy, roomy, roomy, roomy)
	d.Before = func(op fakedevice.Op, device int) error {
		if op == fakedevice.Open {
			opened.Add(1)
		}
		return s.before(op, device)
	}
	return codelet.New("fill", fakeFill(d)), opened
}

func TestSerialWorkOpensOneCard(t *testing.T) {
	for name, policy := range policies {
		if name == "erratic" {
			continue
		}
		c, opened := fourCards(newStall(fakedevice.Run))
		g := start(t, runtime.Config{Policy: policy, CacheDir: runtime.NoCache}).Group(t.Context())
		for range 10 {
			runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](1).Out()})
			succeed(t, g.Wait())
		}
		x := data.Temp[uint32](1)
		for range 1000 {
			runtime.Submit(g, c, fillArgs{1, x.Out()})
		}
		succeed(t, g.Wait())
		if opened.Load() != 1 {
			t.Errorf("the %s policy opened %d cards", name, opened.Load())
		}
	}
}

func TestParallelWorkOpensEveryCard(t *testing.T) {
	for _, op := range []fakedevice.Op{fakedevice.Build, fakedevice.Run} {
		s := newStall(op)
		c, _ := fourCards(s)
		s.arm()
		g := start(t, runtime.Config{CacheDir: runtime.NoCache}).Group(t.Context())
		for range 100 {
			runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](1).Out()})
		}
		s.await(fakedevice.Open, 4)
		s.release()
		succeed(t, g.Wait())
	}
}

func TestACardThatTwoPlatformsOfferCountsOnce(t *testing.T) {
	first, second := roomy, roomy
	first.UUID[0], second.UUID[0] = 1, 2
	c := codelet.New("fill", fakeFill(fakedevice.New("opencl", first, second, first)))
	rt := start(t, runtime.Config{CacheDir: runtime.NoCache})
	var standby []bool
	for _, d := range rt.Devices(c) {
		standby = append(standby, d.Standby)
	}
	if !slices.Equal(standby, []bool{false, false, true}) {
		t.Errorf("the devices are %+v", rt.Devices(c))
	}
	succeed(t, rt.Prepare(t.Context(), c, runtime.On("opencl2")))
}
