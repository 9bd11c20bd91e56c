package conformance

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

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
				launch, run := newStall(fakedevice.Launch), newStall(fakedevice.Run)
				r, _ := fakeRig(t, func(op fakedevice.Op, index int) error {
					return errors.Join(launch.before(op, index), run.before(op, index))
				}, roomy)
				g, slice := r.rt.Group(t.Context()), []uint32{5}
				x := data.Wrap(slice)
				launch.arm()
				run.arm()
				runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
				<-launch.reached
				ended := make(chan error)
				go func() { ended <- end(g, x) }()
				synctest.Wait()
				launch.release()
				synctest.Wait()
				if n := run.await(fakedevice.Download, 0); n != 1 {
					t.Errorf("%d downloads were enqueued before the kernel ran", n)
				}
				run.release()
				succeed(t, <-ended)
				same(t, "the slice", slice, []uint32{20})
				if n := run.await(fakedevice.Download, 0); n != 1 {
					t.Errorf("there were %d downloads in all", n)
				}
			})
		})
	}
}

func TestAnEarlyDownloadIsDroppedIfTheDataIsWrittenAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		launch, run := newStall(fakedevice.Launch), newStall(fakedevice.Run)
		r, _ := fakeRig(t, func(op fakedevice.Op, index int) error {
			return errors.Join(launch.before(op, index), run.before(op, index))
		}, roomy)
		g, slice := r.rt.Group(t.Context()), []uint32{5}
		x := data.Wrap(slice)
		launch.arm()
		run.arm()
		runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
		<-launch.reached
		ended := make(chan error)
		go func() { ended <- g.Wait() }()
		synctest.Wait()
		runtime.Submit(g, r.update, updateArgs{0, x.In(), x.InOut()}, onFake)
		launch.release()
		run.await(fakedevice.Launch, 2)
		synctest.Wait()
		run.release()
		succeed(t, <-ended)
		same(t, "the slice", slice, []uint32{80})
	})
}
