package conformance

import (
	"context"
	goruntime "runtime"
	"sync"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// outlast checks that a task which does not end until release is named, with the two that follow it.
func outlast(t *testing.T, r rig, device string, stuck *codelet.Codelet[fillArgs], reached <-chan struct{}, release func()) {
	t.Helper()
	var once sync.Once
	r = r.restart(t, runtime.Config{Overdue: func(runtime.RunningTask) { once.Do(release) }})
	ctx, cancel := context.WithCancel(t.Context())
	g, x := r.rt.Group(ctx), data.New[uint32](1)
	runtime.Submit(g, stuck, fillArgs{1, x.Out()}, runtime.On(device), runtime.Label("stuck"))
	runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, runtime.On("cpu"), runtime.Label("second"))
	runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, runtime.On(device), runtime.Label("third"))
	<-reached
	for running := r.rt.Running(); len(running) != 1 || running[0].Waiting != 2; { // the second may still be choosing its place
		running = r.rt.Running()
	}
	cancel()
	failWith(t, g.Wait(), context.Canceled, `task "stuck", on `+device, "still running", `update "second", update "third"`)
}

func TestAKernelThatDoesNotEndIsNamed(t *testing.T) {
	kernel := newStall(fakedevice.Run)
	r, _ := fakeRig(t, kernel.before, roomy)
	kernel.arm()
	outlast(t, r, "cuda0", r.fill, kernel.reached, kernel.release)
}

func checkAHookThatDoesNotEndIsNamed(t *testing.T, r rig, device string) {
	reached, released := make(chan struct{}), make(chan struct{})
	stuck := define(r.sources, "fill", nil, func(fillArgs, *codelet.Launch) {
		close(reached)
		<-released
	})
	outlast(t, r, device, stuck, reached, func() { close(released) })
}

// Running links logs and walks the graph from outside, while devices end tasks and rounds recycle them.
func TestLookingDisturbsNoRandomProgram(t *testing.T) {
	r, _ := fakeRig(t, stallSometimes, linked, linked)
	th := newTheatre(t, r)
	for seed := range 2 * fewPrograms {
		p, ended := th.performances().Example(seed), make(chan error, 1)
		go func() { ended <- th.perform(t, p) }()
		for len(ended) == 0 {
			th.stages[p.Stage].rt.Running()
			goruntime.Gosched()
		}
		succeed(t, <-ended)
	}
}
