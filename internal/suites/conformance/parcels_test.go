package conformance

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// post is a device whose launcher can be held up, so that requests are being waited for when it comes to them.
type post struct {
	rig
	driver *fakedevice.Driver
	// steps counts the driver's steps, and launch and run hold those up.
	steps       *stall
	launch, run atomic.Pointer[stall]
	// refused is a kind of step that fails.
	refused atomic.Value
}

func openPost(t *testing.T) *post {
	t.Helper()
	p := &post{steps: newStall("")}
	p.launch.Store(newStall(fakedevice.Launch))
	p.run.Store(newStall(fakedevice.Run))
	p.rig, p.driver = fakeRig(t, func(op fakedevice.Op, index int) error {
		if p.refused.Load() == op {
			return errRefusedStep
		}
		return errors.Join(p.steps.before(op, index), p.launch.Load().before(op, index), p.run.Load().before(op, index))
	}, roomy)
	p.driver.Took = func(int) time.Duration { return time.Microsecond }
	return p
}

var errRefusedStep = errors.New("the driver refuses")

// gather starts some requests while the launcher is busy, and lets it go on when all are waiting. wait returns their errors.
func (p *post) gather(ctx context.Context, t *testing.T, requests int, submit func(g *runtime.Group, request int)) (wait func() []error) {
	t.Helper()
	busy := newStall(fakedevice.Launch)
	busy.arm()
	p.launch.Store(busy)
	first := p.rt.Group(t.Context())
	runtime.Submit(first, p.fill, fillArgs{1, data.Temp[uint32](1).Out()}, onFake)
	<-busy.reached
	errs, ended := make([]error, requests), make(chan struct{})
	for i := range requests {
		g := p.rt.Group(ctx)
		submit(g, i)
		go func() {
			errs[i] = g.Wait()
			ended <- struct{}{}
		}()
	}
	synctest.Wait()
	busy.release()
	t.Cleanup(first.Close)
	return func() []error {
		for range requests {
			<-ended
		}
		return errs
	}
}

// lentUpdate is an update of one lent slice from another.
type lentUpdate struct{ x, y, want []uint32 }

func newLentUpdate(seed, length int) lentUpdate {
	r := lentUpdate{x: counting(uint32(seed), length), y: counting(uint32(7*seed), length)}
	r.want = slices.Clone(r.y)
	update(3, r.x, r.want)
	return r
}

func (p *post) submit(g *runtime.Group, r lentUpdate) {
	runtime.Submit(g, p.update, updateArgs{3, data.Wrap(r.x).In(), data.Wrap(r.y).InOut()}, onFake)
}

func (p *post) serve(t *testing.T, requests []lentUpdate) []error {
	t.Helper()
	return p.gather(t.Context(), t, len(requests), func(g *runtime.Group, i int) { p.submit(g, requests[i]) })()
}

// warm builds and times the update.
func (p *post) warm(t *testing.T) {
	t.Helper()
	for range 20 {
		succeed(t, p.serve(t, []lentUpdate{newLentUpdate(1, 1000)})[0])
	}
}

// The requests fill the rings many times over, and at times all at once.
func TestRequestsShareTheirCopiesAndNeedNoBlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := openPost(t)
		p.warm(t)
		for round, count := range []int{60, 60, 700, 700, 60, 60} {
			requests := make([]lentUpdate, count)
			for i := range requests {
				requests[i] = newLentUpdate(round*1000+i, 990+i%11)
			}
			allocs, downloads := p.steps.await(fakedevice.Alloc, 0), p.steps.await(fakedevice.Download, 0)
			before := copiesOf(p.rt)
			succeed(t, errors.Join(p.serve(t, requests)...))
			for _, r := range requests {
				same(t, "a result", r.y, r.want)
			}
			if counted := copiesOf(p.rt) - before; counted != int64(3*count) {
				t.Errorf("%d requests count %d copies", count, counted)
			}
			allocs, downloads = p.steps.await(fakedevice.Alloc, 0)-allocs, p.steps.await(fakedevice.Download, 0)-downloads
			// With one download, the requests would all end at once.
			if count < 100 && (allocs > 1 || downloads < 3 || downloads > 10) {
				t.Errorf("%d requests took %d blocks and %d downloads", count, allocs, downloads)
			}
		}
	})
}

func copiesOf(rt *runtime.Runtime) (copies int64) {
	for _, link := range rt.Stats().Links {
		copies += link.Copies
	}
	return copies
}

func TestATaskSubmittedDuringWaitFindsTheParcelsResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := openPost(t)
		p.warm(t)
		p.run.Load().arm()
		slice := []uint32{5}
		x := data.Wrap(slice)
		var group *runtime.Group
		submit := func(g *runtime.Group, _ int) {
			group = g
			runtime.Submit(g, p.update, updateArgs{0, x.In(), x.InOut()}, onFake)
		}
		wait := p.gather(t.Context(), t, 1, submit)
		synctest.Wait()
		submit(group, 0)
		synctest.Wait()
		p.run.Load().release()
		succeed(t, wait()[0])
		same(t, "the slice", slice, []uint32{80})
	})
}

func TestACancelledRequestsParcelIsNotUnpacked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := openPost(t)
		p.warm(t)
		p.run.Load().arm()
		ctx, cancel := context.WithCancel(t.Context())
		r := newLentUpdate(1, 1000)
		wait := p.gather(ctx, t, 1, func(g *runtime.Group, _ int) { p.submit(g, r) })
		synctest.Wait()
		cancel()
		if err := wait()[0]; !errors.Is(err, context.Canceled) {
			t.Errorf("Wait gave %v", err)
		}
		clear(r.y)
		p.run.Load().release()
		synctest.Wait()
		same(t, "the slice that was handed back", r.y, make([]uint32, len(r.y)))
	})
}

func TestAParcelThatIsOnlyWrittenHoldsNoLeftovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := openPost(t)
		idle := codelet.New("idle", fakedevice.Kernel[fillArgs](p.driver, "idle", func(int, [][]byte) {}))
		for range 100 { // which goes round the ring
			succeed(t, p.serve(t, []lentUpdate{newLentUpdate(1, 8000)})[0])
		}
		for range 3 {
			out := counting(1, 1000)
			succeed(t, p.gather(t.Context(), t, 1, func(g *runtime.Group, _ int) { runtime.Submit(g, idle, fillArgs{1, data.Wrap(out).Out()}, onFake) })()[0])
			same(t, "what no kernel wrote", out, make([]uint32, len(out)))
		}
	})
}

func TestARefusedCopyFailsEveryParcelInIt(t *testing.T) {
	for _, op := range []fakedevice.Op{fakedevice.Upload, fakedevice.Download} {
		t.Run(string(op), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := openPost(t)
				p.warm(t)
				p.refused.Store(op)
				var requests []lentUpdate
				for i := range 30 {
					requests = append(requests, newLentUpdate(i, 1000))
				}
				for i, err := range p.serve(t, requests) {
					if !errors.Is(err, errRefusedStep) {
						t.Errorf("request %d gave %v", i, err)
					}
				}
			})
		})
	}
}
