package conformance

import (
	"context"
	goruntime "runtime"
	"slices"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

var onFake = runtime.On("cuda0")

func TestABuildStallsNoOtherWork(t *testing.T) {
	build := newStall(fakedevice.Build)
	r, _ := fakeRig(t, build.before, roomy)
	succeed(t, r.rt.Prepare(t.Context(), r.update))
	build.arm()
	waiting, late := r.rt.Group(t.Context()), []uint32{0}
	runtime.Submit(waiting, r.fill, fillArgs{7, data.Wrap(late).Out()}, onFake)
	<-build.reached

	g, got := r.rt.Group(t.Context()), []uint32{0}
	x := data.Wrap(got)
	runtime.Submit(g, r.fill, fillArgs{2, x.Out()}) // the CPU can stand in
	runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, onFake)
	succeed(t, g.Wait())
	same(t, "the result", got, []uint32{9})

	ctx, cancel := context.WithCancel(t.Context())
	impatient := r.rt.Group(ctx)
	runtime.Submit(impatient, r.fill, fillArgs{1, x.Out()}, onFake)
	cancel()
	failWith(t, impatient.Wait(), context.Canceled)
	failWith(t, r.rt.Prepare(ctx, r.fill), context.Canceled)

	build.release()
	succeed(t, waiting.Wait())
	same(t, "the result that waited", late, []uint32{7})
}

func TestSuccessorsAndCopiesGoAheadWhileAKernelRuns(t *testing.T) {
	kernel := newStall(fakedevice.Run)
	r, _ := fakeRig(t, kernel.before, roomy)
	kernel.arm()
	g, got := r.rt.Group(t.Context()), []uint32{0}
	x := data.Wrap(got)
	runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, onFake)
	runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
	runtime.Submit(g, r.update, updateArgs{0, data.Wrap([]uint32{100}).In(), x.InOut()}, onFake)
	<-kernel.reached
	kernel.await(fakedevice.Launch, 3)
	if done := tasksOn(g.Stats(), ""); done != 0 {
		t.Errorf("%d tasks succeeded before their kernels had run", done)
	}
	kernel.release()
	succeed(t, g.Wait())
	same(t, "the result", got, []uint32{112})
}

func TestCancellationOvertakesAllButABoundedDepth(t *testing.T) {
	kernel := newStall(fakedevice.Run)
	r, _ := fakeRig(t, kernel.before, roomy)
	kernel.arm()
	ctx, cancel := context.WithCancel(t.Context())
	g, x := r.rt.Group(ctx), data.Wrap([]uint32{1})
	for range 5000 {
		runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
	}
	<-kernel.reached
	cancel()
	kernel.release()
	failWith(t, g.Wait(), context.Canceled)
	if ran := tasksOn(g.Stats(), ""); ran > 200 {
		t.Errorf("%d tasks ran after the cancellation", ran)
	}
}

func TestDeviceMemoryIsReused(t *testing.T) {
	steps := newStall("")
	r, _ := fakeRig(t, steps.before, roomy)
	for i := range 100 {
		g := r.rt.Group(t.Context())
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1000 - i%10).Out()}, onFake)
		succeed(t, g.Wait())
	}
	if allocations := steps.await(fakedevice.Alloc, 1); allocations != 1 {
		t.Errorf("100 temporaries, one after another, made %d allocations", allocations)
	}
}

func TestFreedAndDroppedDataMakesRoom(t *testing.T) {
	const n = 1 << 18
	r, _ := fakeRig(t, nil, fakedevice.WithMemory(4*n))
	g, x := r.rt.Group(t.Context()), data.New[uint32](n)
	runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, onFake)
	runtime.Free(g, x)
	succeed(t, g.Wait())
	runtime.Submit(g, r.fill, fillArgs{1, data.New[uint32](n).Out()}, onFake)
	if succeed(t, g.Wait()); evicted(g.Stats()) != 0 {
		t.Errorf("freed data had to be evicted:\n%v", g.Stats())
	}
	for evictions := int64(-1); evictions != evicted(g.Stats()); { // until one finds the room free
		evictions = evicted(g.Stats())
		goruntime.GC()
		time.Sleep(time.Millisecond)
		runtime.Submit(g, r.fill, fillArgs{1, data.New[uint32](n).Out()}, onFake)
		succeed(t, g.Wait())
	}
	goruntime.KeepAlive(x)
}

func TestRandomProgramsInCheckingMode(t *testing.T) {
	r, _ := fakeRig(t, stallSometimes, roomy, roomy)
	runPrograms(t, r.restart(t, runtime.Config{Check: true}), slices.Concat(smallShapes, largeShapes))
}
