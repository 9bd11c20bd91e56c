package conformance

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// The other group's step ends only after Wait has returned, so a Wait that needed it would hang.
func TestACancelledGroupLeavesItsKernelsBehindAnotherGroups(t *testing.T) {
	for name, tasks := range map[string]int{"enqueued": 1, "past the launcher's depth": 1000} {
		t.Run(name, func(t *testing.T) {
			kernel := newStall(fakedevice.Run)
			r, _ := fakeRig(t, kernel.before, roomy)
			ctx, cancel := context.WithCancel(t.Context())
			g, other := r.rt.Group(ctx), r.rt.Group(t.Context())
			finished, unfinished, shared := []uint32{0}, []uint32{5}, data.New[uint32](1)
			x, y, probe := data.Wrap(finished), data.Wrap(unfinished), data.New[uint32](1)
			runtime.Submit(g, r.fill, fillArgs{7, x.Out()}, onFake)
			runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
			runtime.Copy(g, probe, x, onFake)
			succeed(t, runtime.Read(g, probe, []uint32{0}))

			kernel.arm()
			runtime.Submit(other, r.fill, fillArgs{1, shared.Out()}, onFake)
			<-kernel.reached
			for range tasks {
				runtime.Submit(g, r.combine, combineArgs{x.In(), shared.In(), y.Out()}, onFake)
			}
			kernel.await(fakedevice.Launch, 4)
			cancel()
			failWith(t, g.Wait(), context.Canceled)
			same(t, "what a finished task wrote", finished, []uint32{28})
			same(t, "what a kernel has yet to write", unfinished, []uint32{5})

			runtime.Submit(other, r.update, updateArgs{0, x.In(), y.InOut()}, onFake)
			kernel.release()
			succeed(t, other.Wait())
			succeed(t, r.rt.Close())
			same(t, "the slice, lent again", unfinished, []uint32{43})
		})
	}
}

// The upload ends only after Close has returned. The race detector reports any later reading of the slices.
func TestACancelledGroupLeavesItsUploadsBehind(t *testing.T) {
	upload := newStall(fakedevice.Upload)
	r, _ := fakeRig(t, upload.before, roomy)
	upload.arm()
	g := r.rt.Group(t.Context())
	var lent [8][]uint32
	for i := range lent {
		lent[i] = make([]uint32, 1<<15)
		x := data.Wrap(lent[i])
		runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
	}
	<-upload.reached
	g.Close()
	for _, slice := range lent {
		slice[0] = 9
	}
	upload.release()
	succeed(t, r.rt.Close())
	for _, slice := range lent {
		same(t, "a slice that was handed back", slice[:1], []uint32{9})
	}
}

func TestACancelledGroupWaitsForADirectCopyFromItsSlice(t *testing.T) {
	upload := newStall(fakedevice.Upload)
	r, _ := fakeRig(t, upload.before, roomy)
	g := r.rt.Group(t.Context())
	locked, release, err := runtime.PageLocked[uint32](r.rt, 1<<15)
	succeed(t, err)
	defer release()
	succeed(t, r.rt.Prepare(t.Context(), r.update, onFake))
	upload.arm()
	x := data.Wrap(locked)
	runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
	<-upload.reached
	var released atomic.Bool
	time.AfterFunc(20*time.Millisecond, func() {
		released.Store(true)
		upload.release()
	})
	g.Close()
	if !released.Load() {
		t.Error("Close returned while a device was reading the slice")
	}
}

const (
	slowOpenCL = `kernel void slow(uint turns, global uint *x) { uint v = x[0]; for (uint i = 0; i < turns; i++) v = v * 1664525u + (v >> 7); x[0] = v; }`
	slowCXX    = `__global__ void slow(unsigned turns, unsigned *x) { unsigned v = x[0]; for (unsigned i = 0; i < turns; i++) v = v * 1664525u + (v >> 7); x[0] = v; }`
)

type slowArgs struct {
	Turns uint32
	X     data.InOut[uint32]
}

// TestADeadlineBehindALongKernel lengthens the other group's kernel until Wait is seen to return long before its end.
func TestADeadlineBehindALongKernel(t *testing.T) {
	for _, m := range []machine{onePoCL, nvidiaOpenCL, cudaCXX} {
		m.run(t, func(t *testing.T, r rig) {
			slow, on := define[slowArgs](sources{openCL: slowOpenCL, cxx: slowCXX}, "slow", nil, nil), runtime.On(r.devices[0])
			other, shared := r.rt.Group(t.Context()), data.Clone([]uint32{1})
			runtime.Submit(other, slow, slowArgs{1, shared.InOut()}, on)
			runtime.Submit(other, r.update, updateArgs{0, shared.In(), data.Wrap([]uint32{0}).InOut()}, on)
			succeed(t, other.Wait())
			for turns := uint32(1 << 26); turns != 0; turns *= 2 {
				runtime.Submit(other, slow, slowArgs{turns, shared.InOut()}, on)
				ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
				g, began := r.rt.Group(ctx), time.Now()
				runtime.Submit(g, r.update, updateArgs{0, shared.In(), data.Wrap([]uint32{0}).InOut()}, on)
				err := g.Wait()
				took := time.Since(began)
				cancel()
				succeed(t, other.Wait())
				if took < time.Since(began)/2 {
					failWith(t, err, context.DeadlineExceeded)
					t.Logf("with a deadline of 20 ms, Wait took %v, and the other group's kernel %v", took, time.Since(began))
					return
				}
			}
			t.Error("Wait never returned before the other group's kernel had ended")
		})
	}
}

func TestATaskCancelledWhileItsInputIsDownloadedSpoilsNothing(t *testing.T) {
	download := newStall(fakedevice.Download)
	r, _ := fakeRig(t, download.before, roomy)
	g, other := r.rt.Group(t.Context()), r.rt.Group(t.Context())
	shared := data.New[uint32](1)
	runtime.Submit(other, r.fill, fillArgs{7, shared.Out()}, onFake)
	succeed(t, other.Wait())

	download.arm()
	runtime.Submit(g, r.update, updateArgs{0, shared.In(), shared.InOut()}, runtime.On("cpu"))
	<-download.reached
	g.Close()
	download.release()
	got := []uint32{0}
	succeed(t, runtime.Read(other, shared, got))
	same(t, "the shared data", got, []uint32{7})
}
