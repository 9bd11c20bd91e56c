package engine

import (
	"time"
	"unsafe"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/scheduling/placement"
	"github.com/starling-go/starling/internal/support/prefetch"
)

// route is what a task needs besides its record if its place is chosen, it reduces, or its copies fail. Most CPU tasks have none.
type route struct {
	placement.Placement
	job    runner.Job
	replay replayed
	shares []share

	// err and device say why and where the task failed without running.
	err    error
	device string
	// refusal is why the last device to turn the task down did so.
	refusal error
	// touched says that a device may have changed the outputs.
	touched bool
	// entered says that the task has called round.enter, so that a cancelled Wait waits for it. A library call does that until it ends.
	entered bool
	// guest says that it has done so until it ends or is queued for the CPU, because its round shares data with an enclosing task.
	guest bool
	// enqueued says that the task counts among its round's enqueued.
	enqueued bool

	// learns says that the task's time goes into the cost models.
	learns bool
	// queued is how long the task waited to be enqueued.
	queued time.Duration
	// line is where the task was submitted, if a trace wants that.
	line string
}

// routes has a route for each record of a chunk, and is recycled with the chunk. So a task
// allocates none, and the next task's can be prefetched.
type routes [graph.ChunkSize]route

// routeOf returns a task's route, which it gives the task if need be.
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

// queueTime returns how long a task that has run was ready before it started, or was enqueued on a device.
func queueTime(t *graph.Task, started time.Duration) time.Duration {
	if stageOf(t) == stageOnDevice {
		return max(0, routeOf(t).queued)
	}
	return max(0, started-t.Ready)
}

// failToPlace records why a task can run nowhere. A device's own refusal says more than the placer can.
func (r *route) failToPlace(device string, err error) {
	if r.refusal != nil {
		r.err = r.refusal
		return
	}
	r.err, r.device = err, device
}

// giveUpPlace undoes all that a task has booked, if anything.
func giveUpPlace(t *graph.Task) {
	round, r := callOf(t).round, routeOf(t)
	round.group.rt.placer.Release(&r.Placement)
	r.returnCopies(t)
	if r.entered {
		r.entered = false
		round.leave()
	}
}

// dropRoute readies the route of a task that has ended for another.
func dropRoute(t *graph.Task) {
	giveUpPlace(t)
	r := routeOf(t)
	leaveAsGuest(t)
	r.Reset()
	r.job.Reset()
	clear(r.shares)
	r.replay, r.shares = replayed{}, r.shares[:0]
	r.err, r.device = nil, ""
	r.refusal = nil
	r.touched, r.enqueued = false, false
	r.queued, r.line = 0, ""
	t.Route = nil
}
