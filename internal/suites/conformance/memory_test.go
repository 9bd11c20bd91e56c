package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

func evicted(stats trace.Stats) (count int64) {
	for _, memory := range stats.Memories {
		count += memory.Evictions
	}
	return count
}

// churn runs tasks of three buffers each over forty, and checks the results.
func churn(t *testing.T, r rig, device string, n int) {
	t.Helper()
	g, random := r.rt.Group(t.Context()), rand.New(rand.NewPCG(2, 0))
	got, want := counting(1, 40*n), counting(1, 40*n)
	buffers, models := data.Wrap(got).Tiles(n), slices.Collect(slices.Chunk(want, n))
	for range r.scale(500) + 20 {
		at := random.Perm(len(models))
		runtime.Submit(g, r.combine, combineArgs{buffers.At(at[0]).In(), buffers.At(at[1]).In(), buffers.At(at[2]).Out()}, runtime.On(device))
		combine(models[at[0]], models[at[1]], models[at[2]])
	}
	succeed(t, g.Wait())
	same(t, "the result", got, want)
	if evicted(g.Stats()) == 0 {
		t.Errorf("nothing was evicted:\n%v", g.Stats())
	}
}

func checkInputsEvictEachOther(t *testing.T, r rig, device string) {
	n := r.scale(1031)
	r = r.restart(t, limited(3*n))
	churn(t, r, device, n)

	g, large := r.rt.Group(t.Context()), make([]uint32, 3*n+1)
	runtime.Submit(g, r.fill, fillArgs{1, data.Wrap(large).Out()}, runtime.On(device))
	failWith(t, g.Wait(), runtime.ErrOutOfMemory, fmt.Sprint(4*len(large), " bytes"), fmt.Sprint(4*3*n))
	runtime.Submit(g, r.fill, fillArgs{1, data.Wrap(large).Out()})
	succeed(t, g.Wait())
	same(t, "what ran elsewhere", large, counting(1, len(large)))
}

func checkLeastRecentlyUsed(t *testing.T, r rig, device string) {
	r = r.restart(t, limited(3))
	g, often := r.rt.Group(t.Context()), data.Clone([]uint32{1})
	var seldom []data.Handle[uint32]
	for range 10 {
		seldom = append(seldom, data.New[uint32](1))
		runtime.Submit(g, r.fill, fillArgs{7, seldom[len(seldom)-1].Out()}, runtime.On(device))
		succeed(t, g.Wait())
		runtime.Submit(g, r.update, updateArgs{0, often.In(), often.InOut()}, runtime.On(device))
		succeed(t, g.Wait())
	}
	copied(t, g.Stats(), "host "+device+" 1", device+" host 8")
	for _, h := range seldom {
		got := []uint32{0}
		succeed(t, runtime.Read(g, h, got))
		same(t, "what was written back", got, []uint32{7})
	}
	succeed(t, g.Wait())
}

func TestALimitIsNeverExceeded(t *testing.T) {
	const n = 1031
	r, driver := fakeRig(t, nil, roomy)
	churn(t, r.restart(t, limited(3*n)), "cuda0", n)
	if driver.Peak() != 4*3*n {
		t.Errorf("the device held %d bytes, with a limit of %d", driver.Peak(), 4*3*n)
	}
}

func TestADeviceWithLessRoomThanItSaidStillFinishes(t *testing.T) {
	const n = 1 << 10
	r, driver := fakeRig(t, nil, roomy)
	driver.Taken = roomy.Memory - 4*4*n
	churn(t, r, "cuda0", n)

	g := r.rt.Group(t.Context())
	runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](5 * n).Out()}, onFake)
	failWith(t, g.Wait(), runtime.ErrOutOfMemory, "20480 bytes")
}

func TestAFailedWriteBackLosesNothing(t *testing.T) {
	r, _ := fakeRig(t, failNth(fakedevice.Download, 1, new(atomic.Bool)), roomy)
	r = r.restart(t, limited(1))
	g, held, got := r.rt.Group(t.Context()), data.New[uint32](1), []uint32{0}
	runtime.Submit(g, r.fill, fillArgs{7, held.Out()}, onFake)
	succeed(t, g.Wait())
	runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1).Out()}, onFake)
	failWith(t, g.Wait(), errBroken, "making room")
	succeed(t, runtime.Read(g, held, got))
	same(t, "the data that stayed", got, []uint32{7})
}

func TestAWriteOnTheHostWaitsForAnEviction(t *testing.T) {
	writeBack := newStall(fakedevice.Download)
	r, _ := fakeRig(t, writeBack.before, roomy)
	r = r.restart(t, limited(1))
	g, got := r.rt.Group(t.Context()), []uint32{0}
	x := data.Wrap(got)
	writeBack.arm()
	runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, onFake)
	runtime.Submit(g, r.fill, fillArgs{2, data.Temp[uint32](1).Out()}, onFake, runtime.After(runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)))
	<-writeBack.reached
	runtime.Submit(g, r.fill, fillArgs{3, x.Out()}, runtime.On("cpu"))
	time.Sleep(5 * time.Millisecond) // a chance to run too early
	writeBack.release()
	succeed(t, g.Wait())
	same(t, "the later value", got, []uint32{3})
}
