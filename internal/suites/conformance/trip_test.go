package conformance

import (
	"errors"
	goruntime "runtime"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// stalledUpdate is a group that updates a lent slice, on a device whose launches and kernels wait to be released.
type stalledUpdate struct {
	rig         rig
	group       *runtime.Group
	slice       []uint32
	x           data.Handle[uint32]
	launch, run *stall
}

// stallUpdate submits the first update, and returns when the launcher has reached its launch.
func stallUpdate(t *testing.T) *stalledUpdate {
	t.Helper()
	s := &stalledUpdate{slice: []uint32{5}, launch: newStall(fakedevice.Launch), run: newStall(fakedevice.Run)}
	s.rig, _ = fakeRig(t, func(op fakedevice.Op, index int) error {
		return errors.Join(s.launch.before(op, index), s.run.before(op, index))
	}, roomy)
	s.group = s.rig.rt.Group(t.Context())
	s.x = data.Wrap(s.slice)
	s.launch.arm()
	s.run.arm()
	s.submit()
	<-s.launch.reached
	return s
}

func (s *stalledUpdate) submit() {
	runtime.Submit(s.group, s.rig.update, updateArgs{0, s.x.In(), s.x.InOut()}, onFake)
}

// The launcher is held in the launch until the Read or the Wait has begun. A copier would
// download only after the kernel has run, and here the kernel does not run until the download is enqueued.
func TestASmallResultIsSentForRightBehindItsKernel(t *testing.T) {
	ends := map[string]func(*runtime.Group, data.Handle[uint32]) error{
		"Wait": func(g *runtime.Group, _ data.Handle[uint32]) error { return g.Wait() },
		"Read": func(g *runtime.Group, x data.Handle[uint32]) error {
			return errors.Join(runtime.Read(g, x, []uint32{0}), g.Wait())
		},
	}
	for name, end := range ends {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := stallUpdate(t)
				ended := make(chan error)
				go func() { ended <- end(s.group, s.x) }()
				synctest.Wait()
				s.launch.release()
				synctest.Wait()
				if n := s.run.await(fakedevice.Download, 0); n != 1 {
					t.Errorf("%d downloads were enqueued before the kernel ran", n)
				}
				s.run.release()
				succeed(t, <-ended)
				same(t, "the slice", s.slice, []uint32{20})
				if n := s.run.await(fakedevice.Download, 0); n != 1 {
					t.Errorf("there were %d downloads in all", n)
				}
			})
		})
	}
}

// A later task that writes another part must not make the download useless.
func TestAPartOfAResultIsSentForRightBehindItsKernel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stallUpdate(t)
		x := data.Wrap([]uint32{1, 2, 3, 4, 5, 6})
		for _, half := range []data.Handle[uint32]{x.Blocks(2).At(0), x.Blocks(2).At(1)} {
			runtime.Submit(s.group, s.rig.update, updateArgs{0, half.In(), half.InOut()}, onFake)
		}
		ended, got := make(chan error), []uint32{0, 0}
		go func() { ended <- runtime.Read(s.group, x.Part(data.Span{From: 1, To: 3}), got) }()
		synctest.Wait()
		s.launch.release()
		s.run.await(fakedevice.Launch, 3)
		synctest.Wait()
		if n := s.run.await(fakedevice.Download, 0); n != 1 {
			t.Errorf("%d downloads were enqueued before the kernel ran", n)
		}
		s.run.release()
		succeed(t, <-ended)
		same(t, "the part", got, []uint32{8, 12})
		if n := s.run.await(fakedevice.Download, 0); n != 1 {
			t.Errorf("there were %d downloads in all", n)
		}
		succeed(t, s.group.Wait())
	})
}

func TestAnEarlyDownloadIsDroppedIfTheDataIsWrittenAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stallUpdate(t)
		ended := make(chan error)
		go func() { ended <- s.group.Wait() }()
		synctest.Wait()
		s.submit()
		s.launch.release()
		s.run.await(fakedevice.Launch, 2)
		synctest.Wait()
		s.run.release()
		succeed(t, <-ended)
		same(t, "the slice", s.slice, []uint32{80})
	})
}

// With idle cores the waiter, the launcher and the reaper poll for longer. synctest.Wait returns only when they have all stopped.
func TestPollingEndsWhileAKernelHangs(t *testing.T) {
	const cores = 8
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(cores))
	synctest.Test(t, func(t *testing.T) {
		s := newStall(fakedevice.Run)
		r, _ := fakeRig(t, s.before, roomy)
		r = r.restart(t, runtime.Config{Workers: cores})
		g, x, temporary := r.rt.Group(t.Context()), []uint32{0}, data.New[uint32](1)
		runtime.Submit(g, r.fill, fillArgs{1, temporary.Out()}, onFake)
		succeed(t, g.Wait())
		synctest.Wait()
		s.arm()
		runtime.Submit(g, r.fill, fillArgs{7, temporary.Out()}, onFake)
		runtime.Copy(g, data.Wrap(x), temporary, onFake)
		runtime.Free(g, temporary)
		ended := make(chan error)
		go func() { ended <- g.Wait() }()
		synctest.Wait()
		if running := r.rt.Running(); !slices.ContainsFunc(running, func(task runtime.RunningTask) bool { return task.Codelet == "fill" }) {
			t.Errorf("the running tasks are %v", running)
		}
		s.release()
		succeed(t, <-ended)
		same(t, "the result", x, []uint32{7})
	})
}
