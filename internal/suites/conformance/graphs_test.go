package conformance

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// checkRepeats submits chains that cross, with no recording, often enough to become graphs. Their scalars and their data change.
func checkRepeats(t *testing.T, r rig, device string) {
	const n, chains = 32, 7
	g, on := r.rt.Group(t.Context()), runtime.On(device)
	var (
		want    [][]uint32
		handles []data.Handle[uint32]
	)
	for i := range uint32(chains) {
		want = append(want, counting(i, n))
		handles = append(handles, data.Clone(want[i]))
	}
	for i := range r.scale(6000) {
		k, to, from := uint32(i/1000), i%chains, (i+1+i/2000)%chains
		runtime.Submit(g, r.update, updateArgs{k, handles[from].In(), handles[to].InOut()}, on)
		update(k, want[from], want[to])
	}
	got := make([]uint32, n)
	for i, h := range handles {
		succeed(t, runtime.Read(g, h, got))
		same(t, "a chain's result", got, want[i])
	}
	succeed(t, g.Wait())
}

// checkLoops ends loops by their data and by their limits, with a reduction in each turn.
func checkLoops(t *testing.T, r rig, device string) {
	const n, stopsAfter = 16, 12
	on, spare := runtime.On(device), data.NewScratch[uint32](n)
	for _, limit := range []int{100, 0, 1, 2, stopsAfter - 1, stopsAfter, 100} {
		g, count := r.rt.Group(t.Context()), newCountdown(stopsAfter)
		x, sum := counting(1, n), make([]uint32, n)
		wantX, wantSum := slices.Clone(x), slices.Clone(sum)
		hx, hsum := data.Wrap(x), data.Wrap(sum)
		recording, err := runtime.Record(func(g *runtime.Group) {
			runtime.Submit(g, r.update, updateArgs{3, hsum.In(), hx.InOut()}, on)
			count.tick(g, on)
			runtime.Submit(g, r.reduce, reduceArgs{hx.In(), spare, hsum.Reduce(data.Sum[uint32]())}, on)
		})
		succeed(t, err)
		turns, err := runtime.ReplayUntil(g, recording, count.stop(), limit)
		if limit < stopsAfter {
			failWith(t, err, runtime.ErrLimit)
		} else {
			succeed(t, err)
		}
		succeed(t, g.Wait())
		for range min(limit, stopsAfter) {
			update(3, wantSum, wantX)
			add(wantX, make([]uint32, n), wantSum)
		}
		same(t, "the turns", []int{turns}, []int{min(limit, stopsAfter)})
		same(t, "x", x, wantX)
		same(t, "the sum", sum, wantSum)
		same(t, "the count of tasks", []int64{tasksOn(g.Stats(), "")}, []int64{int64(3 * turns)})
	}
}

// chainsOn submits rounds of updates to some independent chains, until the device has been seen to take some step.
func chainsOn(t *testing.T, r rig, s *stall, op fakedevice.Op, chains int) {
	t.Helper()
	g, in := r.rt.Group(t.Context()), data.Clone(counting(1, 4))
	var handles []data.Handle[uint32]
	for range chains {
		handles = append(handles, data.Clone(counting(1, 4)))
	}
	for round := 0; s.await(op, 0) == 0; round++ {
		if round == 100 {
			t.Fatalf("the device was never asked to %s", op)
		}
		for i := range 2000 {
			runtime.Submit(g, r.update, updateArgs{1, in.In(), handles[i%chains].InOut()}, runtime.On("cuda"))
		}
		succeed(t, g.Wait())
	}
}

func TestIndependentChainsGetBranchesUnasked(t *testing.T) {
	s := newStall(fakedevice.Branch)
	chainsOn(t, branchingRig(t, s.before), s, fakedevice.Branch, 64)
}

func TestOneChainGetsOneStreamAndNoBranch(t *testing.T) {
	s := newStall(fakedevice.Play)
	r := branchingRig(t, s.before)
	chainsOn(t, r, s, fakedevice.Play, 1)
	const copiers = 2
	if branched, streams := s.await(fakedevice.Branch, 0), s.await(fakedevice.NewStream, 0); branched > 0 || streams > 2+copiers {
		t.Errorf("it took %d streams, and %d captures had branches", streams, branched)
	}
}

// replayInOneCapture replays a recording many times, and calls check after each. The
// recording begins with a task that all the others follow, so that the launcher has them together.
func replayInOneCapture(t *testing.T, r rig, submit func(g *runtime.Group, options ...runtime.Option), check func(*runtime.Group)) {
	t.Helper()
	g, on, first := r.rt.Group(t.Context()), runtime.On("cuda"), data.New[uint32](4)
	recording, err := runtime.Record(func(g *runtime.Group) {
		runtime.Fill(g, first, 0, on)
		submit(g, on, runtime.After(runtime.Fill(g, first, 0, on)))
	})
	succeed(t, err)
	for range 20 {
		runtime.Replay(g, recording)
		check(g)
		succeed(t, g.Wait())
	}
}

// A writer follows only the readers before it, and a Prefetch is a reader that has no command to carry an edge.
func TestBranchesKeepTheirOrderAcrossAPrefetch(t *testing.T) {
	r := branchingRig(t, nil)
	x, other := data.New[uint32](4), data.New[uint32](4)
	in, want := data.Clone(counting(1, 4)), make([]uint32, 4)
	fill(1, want)
	update(2, counting(1, 4), want)
	update(2, counting(1, 4), want)
	replayInOneCapture(t, r, func(g *runtime.Group, options ...runtime.Option) {
		for k := range uint32(2) { // a replay's first and last uses of x have an edge of their own
			runtime.Submit(g, r.fill, fillArgs{k, x.Out()}, options...)
		}
		runtime.Submit(g, r.fill, fillArgs{1, other.Out()}, options...)
		runtime.Prefetch(g, x, runtime.On("cuda"))
		for range 2 {
			runtime.Submit(g, r.update, updateArgs{2, in.In(), x.InOut()}, options...)
		}
	}, func(g *runtime.Group) {
		got := make([]uint32, 4)
		succeed(t, runtime.Read(g, x, got))
		same(t, "x", got, want)
	})
}

// columnFromOne is what firstColumn holds once its matrix counts up from 1.
var columnFromOne = []uint32{1, 1001, 2001, 3001}

// firstColumn returns a matrix of four rows, and a view of it that has gaps, and is small enough for a device to keep a packed copy.
func firstColumn() (whole, column data.Handle[uint32]) {
	whole = data.Clone(make([]uint32, 4*1000), data.Shape(4, 1000))
	return whole, whole.Part(data.Span{From: 0, To: 4}, data.Span{From: 0, To: 1})
}

// Two readers have no edge between them, but the second uses the packed copy that the first makes.
func TestABranchWaitsForTheCopyThatItReads(t *testing.T) {
	r := branchingRig(t, nil)
	whole, column := firstColumn()
	outs := []data.Handle[uint32]{data.New[uint32](4), data.New[uint32](4), data.New[uint32](4)}
	replayInOneCapture(t, r, func(g *runtime.Group, options ...runtime.Option) {
		for k := range uint32(2) {
			runtime.Submit(g, r.fill, fillArgs{k, whole.Out()}, options...)
			for _, out := range outs {
				runtime.Submit(g, r.combine, combineArgs{column.In(), column.In(), out.Out()}, options...)
			}
		}
	}, func(g *runtime.Group) {
		got, want := make([]uint32, 4), make([]uint32, 4)
		combine(columnFromOne, columnFromOne, want)
		for _, out := range outs {
			succeed(t, runtime.Read(g, out, got))
			same(t, "a reader's result", got, want)
		}
	})
}

// A loop's first turn may find a packed copy that is current, which its second must make again.
func TestALoopReadsNoStaleCopy(t *testing.T) {
	const turns = 3
	r := branchingRig(t, nil)
	g, on := r.rt.Group(t.Context()), runtime.On("cuda")
	out, stop := data.New[uint32](4), data.New[uint32](1)
	got, want := make([]uint32, 4), make([]uint32, 4)
	combine(columnFromOne, columnFromOne, want)
	for range 20 {
		whole, column := firstColumn()
		read := func(g *runtime.Group) {
			runtime.Submit(g, r.combine, combineArgs{column.In(), column.In(), out.Out()}, on)
		}
		recording, err := runtime.Record(func(g *runtime.Group) {
			read(g)
			runtime.Submit(g, r.fill, fillArgs{1, whole.Out()}, on)
			runtime.Fill(g, stop, 0, on)
		})
		succeed(t, err)
		runtime.Fill(g, whole, 0, on)
		for range 3 {
			read(g)
		}
		_, err = runtime.ReplayUntil(g, recording, stop, turns)
		failWith(t, err, runtime.ErrLimit)
		succeed(t, runtime.Read(g, out, got))
		same(t, "the last turn's result", got, want)
	}
	succeed(t, g.Wait())
}

func TestALoneLaunchIsNeverHeld(t *testing.T) {
	s := newStall(fakedevice.Play)
	r := branchingRig(t, s.before)
	g, x := r.rt.Group(t.Context()), data.New[uint32](4)
	for range 200 {
		runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, runtime.On("cuda"))
		succeed(t, g.Wait())
	}
	same(t, "the captures", []int{s.await(fakedevice.Play, 0)}, []int{0})
}

func TestLongNarrowKernelsRunSideBySide(t *testing.T) {
	const kernels = 24
	s := newStall(fakedevice.Run)
	wide := roomy
	wide.WorkItems = 1 << 20
	r, d := fakeRig(t, s.before, wide)
	d.Took = func(int) time.Duration { return time.Second }
	g := r.rt.Group(t.Context())
	submit := func() {
		for range kernels {
			runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](4).Out()}, runtime.On("cuda"))
		}
	}
	submit()
	succeed(t, g.Wait())
	before := s.await(fakedevice.Run, 0)
	s.armed.Store(true)
	submit()
	s.await(fakedevice.Run, before+kernels) // each stalls its stream
	s.release()
	succeed(t, g.Wait())
}

// endless records a turn that never sets its stop.
func endless(t *testing.T, r rig) (*runtime.Recording, data.Handle[uint32]) {
	stop := data.New[uint32](1)
	recording, err := runtime.Record(func(g *runtime.Group) {
		runtime.Submit(g, r.fill, fillArgs{0, stop.Out()}, runtime.On("cuda"))
	})
	succeed(t, err)
	return recording, stop
}

func TestADeviceRunsALoopByItself(t *testing.T) {
	for _, each := range []time.Duration{90 * time.Microsecond, 400 * time.Microsecond} {
		t.Run(each.String(), func(t *testing.T) { checkLoopOnDevice(t, each) })
	}
}

func checkLoopOnDevice(t *testing.T, each time.Duration) {
	const limit = 5000
	s := newStall(fakedevice.Repeat)
	r := branchingRigFor(t, s.before, each)
	g := r.rt.Group(t.Context())
	recording, stop := endless(t, r)
	turns, err := runtime.ReplayUntil(g, recording, stop, limit)
	failWith(t, err, runtime.ErrLimit)
	succeed(t, g.Wait())
	same(t, "the turns, the runs and the tasks", []int{turns, s.await(fakedevice.Run, 0), int(tasksOn(g.Stats(), "cuda0"))}, []int{limit, limit, limit})
	if visits := s.await(fakedevice.Download, 0); visits > limit/20 {
		t.Errorf("the host looked %d times", visits)
	}
}

func TestCancellingEndsALoopOnADevice(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := branchingRig(t, func(op fakedevice.Op, _ int) error {
		if op == fakedevice.Repeat {
			cancel()
		}
		return nil
	})
	g := r.rt.Group(ctx)
	recording, stop := endless(t, r)
	_, err := runtime.ReplayUntil(g, recording, stop, 1<<30)
	failWith(t, err, context.Canceled)
	failWith(t, g.Wait(), context.Canceled)
}

func TestALoopThatTheDriverRefusesRunsTurnByTurn(t *testing.T) {
	var refused atomic.Int32
	r := branchingRig(t, func(op fakedevice.Op, _ int) error {
		if op == fakedevice.Repeat {
			refused.Add(1)
			return errBroken
		}
		return nil
	})
	g := r.rt.Group(t.Context())
	recording, stop := endless(t, r)
	turns, err := runtime.ReplayUntil(g, recording, stop, 100)
	failWith(t, err, runtime.ErrLimit)
	succeed(t, g.Wait())
	if turns != 100 || tasksOn(g.Stats(), "cuda0") != 100 || refused.Load() == 0 {
		t.Errorf("%d turns and %d refusals:\n%v", turns, refused.Load(), g.Stats())
	}
}
