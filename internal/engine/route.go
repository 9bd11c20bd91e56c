package engine

import (
	"time"
	"unsafe" // prefetching takes addresses

	"github.com/starling-go/starling/internal/fleet"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/prefetch"
)

// route is the state of a task whose place is chosen, that takes turns, or whose copies failed.
type route struct {
	fleet.Placement
	job    pipeline.Job
	replay pipeline.Replay
	// tookTurns is for what the task commutes on, and tookCopies for a device's copies of what it reduces.
	tookTurns, tookCopies bool
	shares                []share
	// begun says that a device may have touched the outputs, and entered that the task itself has entered its round.
	begun, entered bool
	// enqueued says that the task counts in its round's enqueued.
	enqueued bool
	// learns says that the task's time goes into the models. line is where it was submitted, if a trace wants that.
	learns bool
	line   string
	// queued is how long the task waited to be enqueued.
	queued time.Duration
	// refusal is why the last device to do so turned the task down.
	refusal error
	// err and device say why and where the task failed without running.
	err    error
	device string
}

// routes has one for each record of a chunk, and is recycled with it. So a task
// allocates none, and the next task's can be prefetched.
type routes [graph.ChunkSize]route

func routeOf(t *graph.Task) *route {
	if t.Route == nil {
		kept := &t.Chunk().Routes
		if kept.Load() == nil {
			kept.CompareAndSwap(nil, new(routes))
		}
		r := &kept.Load().(*routes)[t.Index()]
		r.prefetchAfter(t)
		t.Route = r
	}
	return t.Route.(*route)
}

func (r *route) prefetch() { prefetch.Write(uintptr(unsafe.Pointer(r)), unsafe.Sizeof(*r)) }

func (r *route) prefetchAfter(t *graph.Task) {
	if t.Index()+graph.Lookahead < graph.ChunkSize {
		prefetch.Write(uintptr(unsafe.Pointer(r))+graph.Lookahead*unsafe.Sizeof(*r), unsafe.Sizeof(*r))
	}
}

// withdraw gives up a task's place.
func (rt *Runtime) withdraw(t *graph.Task) {
	r := routeOf(t)
	rt.fleet.Release(&r.Placement)
	r.returnCopies(t)
	if r.entered {
		r.entered = false
		callOf(t).round.leave()
	}
}

func (rt *Runtime) dropRoute(t *graph.Task) {
	rt.withdraw(t)
	r := routeOf(t)
	r.Reset()
	r.job.Reset()
	clear(r.shares)
	r.replay, r.tookTurns, r.tookCopies, r.shares = pipeline.Replay{}, false, false, r.shares[:0]
	r.line, r.queued, r.refusal, r.err, r.device = "", 0, nil, nil, ""
	r.begun, r.enqueued = false, false
	t.Route = nil
}
