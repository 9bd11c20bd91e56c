package conformance

import (
	"math"
	"math/rand/v2"
	"os"
	goruntime "runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe" // alignment is a question about addresses

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

func (r rig) pageLocked(t *testing.T, values []uint32) ([]uint32, func()) {
	t.Helper()
	s, release, err := runtime.PageLocked[uint32](r.rt, len(values))
	succeed(t, err)
	copy(s, values)
	return s, release
}

// lockedClone copies values to a slice that is page-locked until the test ends.
func (r rig) lockedClone(t *testing.T, values []uint32) []uint32 {
	t.Helper()
	s, release := r.pageLocked(t, values)
	t.Cleanup(release)
	return s
}

// triple updates some data from itself, as tripled does.
func (r rig) triple(g *runtime.Group, x data.Handle[uint32], device string) {
	runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, runtime.On(device))
}

func tripled(values []uint32) []uint32 {
	update(1, values, values)
	return values
}

func noWarning(t *testing.T, rt *runtime.Runtime) {
	t.Helper()
	same(t, "the warnings", rt.Stats().Warnings, nil)
}

// With gaps, the distance between planes is no multiple of that between rows, which drivers cannot describe.
func checkPageLockedViews(t *testing.T, r rig, device string) {
	r = r.restart(t, runtime.Config{})
	random := rand.New(rand.NewPCG(3, 0))
	for _, shape := range [][]int{{5000}, {70, 90}, {3, 280, 270}, {6, 7, 8}} {
		for _, gap := range []int{0, 3} {
			if r.slow {
				shape = []int{3, 4, 5}[:len(shape)]
			}
			g, c := r.rt.Group(t.Context()), newCell(shape, gap*min(1, len(shape)-1), 7)
			c.lent = r.lockedClone(t, append([]uint32{0}, c.want...))[1:]
			c.handle = data.Wrap(c.lent, c.options()...)
			smaller, thin := slices.Clone(shape), slices.Clone(shape)
			for dim := range smaller {
				smaller[dim]--
			}
			thin[len(thin)/2] = 1
			for _, size := range [][]int{shape, smaller, thin} {
				o := c.part(size, random)
				r.triple(g, o.view, device)
				o.change(func(x []uint32) { tripled(x) })
				succeed(t, g.Wait())
				same(t, "the slice, with its gaps", c.lent, c.want)
			}
		}
	}
	noWarning(t, r.rt)
}

// The matrix fills its pages, so the last tile ends where the locked memory does.
func checkPageLockedTiles(t *testing.T, r rig, device string) {
	r = r.restart(t, runtime.Config{})
	side := 512
	if r.slow {
		side = 32
	}
	g, got := r.rt.Group(t.Context()), r.lockedClone(t, counting(1, side*side))
	tiles := data.Wrap(got, data.Shape(side, side)).Tiles(side/8, side/8)
	for i := range 64 {
		r.triple(g, tiles.At(i/8, i%8), device)
	}
	succeed(t, g.Wait())
	same(t, "the matrix", got, tripled(counting(1, side*side)))
	copied(t, g.Stats(), "host "+device+" 64", device+" host 64")
	noWarning(t, r.rt)
}

func checkReleaseInFlight(t *testing.T, r rig, device string) {
	r = r.restart(t, runtime.Config{})
	succeed(t, r.rt.Prepare(t.Context(), r.update, runtime.On(device)))
	n := r.scale(1 << 14)
	for round := range 4 {
		g := r.rt.Group(t.Context())
		got, release := r.pageLocked(t, counting(1, 32*n))
		tiles := data.Wrap(got).Tiles(n)
		for i := range 32 {
			r.triple(g, tiles.At(i), device)
		}
		succeed(t, runtime.Read(g, tiles.At(8*round), make([]uint32, n)))
		go release()
		release()
		succeed(t, g.Wait())
		same(t, "the result", got, tripled(counting(1, 32*n)))
		goruntime.GC() // so that the next round may lock the same pages
	}
	noWarning(t, r.rt)
}

func TestPageLockedMemoryIsNeverStaged(t *testing.T) {
	leaveAllToCopiers(t)
	steps := newStall("")
	r, _ := fakeRig(t, steps.before, roomy, roomy)
	const side = 300
	early := r.lockedClone(t, counting(1, side*side))
	if steps.await(fakedevice.Open, 0) != 0 {
		t.Error("locking memory opened a device")
	}
	succeed(t, r.rt.Prepare(t.Context(), r.update))
	late := r.lockedClone(t, counting(1, side*side))
	if locks := steps.await(fakedevice.Lock, 0); locks != 4 {
		t.Errorf("two slices on two devices took %d locks before any task", locks)
	}
	g := r.rt.Group(t.Context())
	r.triple(g, data.Wrap(early[7:]), "cuda0")
	tiles := data.Wrap(late, data.Shape(side, side)).Tiles(side, 128)
	for i := range tiles.Count(1) {
		r.triple(g, tiles.At(0, i), r.devices[i%2])
	}
	succeed(t, g.Wait())
	same(t, "the vector", early, append(counting(1, 7), tripled(counting(8, side*side-7))...))
	same(t, "the matrix", late, tripled(counting(1, side*side)))
	if blocks := steps.await(fakedevice.Stage, 0); blocks != 0 {
		t.Errorf("%d blocks of staging memory were allocated", blocks)
	}
}

func TestARefusalToLockIsAWarning(t *testing.T) {
	r, _ := fakeRig(t, failNth(fakedevice.Lock, 1, new(atomic.Bool)), roomy)
	g, got := r.rt.Group(t.Context()), r.lockedClone(t, counting(1, 1031))
	r.triple(g, data.Wrap(got), "cuda0")
	succeed(t, g.Wait())
	same(t, "the result", got, tripled(counting(1, 1031)))
	if warnings := r.rt.Stats().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "cuda0 cannot page-lock") || !strings.Contains(warnings[0], errBroken.Error()) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestReleaseWaitsForADirectCopy(t *testing.T) {
	leaveAllToCopiers(t)
	upload := newStall(fakedevice.Upload)
	r, _ := fakeRig(t, upload.before, roomy)
	g, released := r.rt.Group(t.Context()), make(chan struct{})
	got, release := r.pageLocked(t, counting(1, 1031))
	upload.arm()
	r.triple(g, data.Wrap(got), "cuda0")
	<-upload.reached
	go func() {
		release()
		close(released)
	}()
	time.Sleep(5 * time.Millisecond) // a chance to unlock too early
	if upload.await(fakedevice.Unlock, 0) != 0 {
		t.Error("the memory was unlocked during a copy")
	}
	upload.release()
	<-released
	if unlocks := upload.await(fakedevice.Unlock, 0); unlocks != 1 {
		t.Errorf("release made %d unlocks", unlocks)
	}
	succeed(t, g.Wait())
	same(t, "the result", got, tripled(counting(1, 1031)))
}

func TestPageLockedMemoryOutlivesItsRuntime(t *testing.T) {
	r, driver := fakeRig(t, nil, roomy)
	got, release := r.pageLocked(t, counting(1, 1031))
	r.triple(r.rt.Group(t.Context()), data.Wrap(r.lockedClone(t, got)), "cuda0")
	succeed(t, r.rt.Prepare(t.Context(), r.update))
	succeed(t, r.rt.Close())
	if driver.Live() != 0 {
		t.Errorf("Close left %d of the driver's resources", driver.Live())
	}
	release()
	_, _, err := runtime.PageLocked[byte](r.rt, 1)
	failWith(t, err, runtime.ErrClosed)

	goruntime.GC()
	r = r.restart(t, runtime.Config{})
	g := r.rt.Group(t.Context())
	r.triple(g, data.Wrap(got), "cuda0")
	succeed(t, g.Wait())
	same(t, "the result", got, tripled(counting(1, 1031)))
}

func TestPageLockedSizesAndTypes(t *testing.T) {
	rt := start(t, runtime.Config{})
	for _, n := range []int{0, 1, 1000, 1 << 16} {
		s, release, err := runtime.PageLocked[[3]byte](rt, n)
		succeed(t, err)
		same(t, "a new slice", s, make([][3]byte, n))
		if at := uintptr(unsafe.Pointer(unsafe.SliceData(s))); cap(s) != n || n > 0 && at%uintptr(os.Getpagesize()) != 0 {
			t.Errorf("%d elements are at %#x, with room for %d", n, at, cap(s))
		}
		release()
	}
	if s, _, err := runtime.PageLocked[struct{}](rt, 5); len(s) != 5 || err != nil {
		t.Errorf("got %d empty structs and the error %v", len(s), err)
	}
	for n, phrase := range map[int]string{-1: "length is -1", math.MaxInt / 4: "more than can be addressed", 1 << 50: "does not fit"} {
		_, release, err := runtime.PageLocked[float64](rt, n)
		failWith(t, err, nil, "starling: PageLocked[float64]", phrase)
		release()
	}
	_, _, err := runtime.PageLocked[struct{ Name [2]string }](rt, 1)
	failWith(t, err, nil, "pointer (string)")
	_, _, err = runtime.PageLocked[byte](nil, 1)
	failWith(t, err, nil, "not made by New")
}
