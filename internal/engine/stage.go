package engine

import (
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/scheduling/placement"
)

// stage is how far a task has come since its predecessors released it. LIFECYCLE.md says who may touch what in each.
//
// One goroutine at a time holds a task. It sets the next stage first, and only then does whatever may
// hand the task to another goroutine. A step that reports false has done so, and the caller must leave the task alone.
type stage uint8

const (
	// stageReleased is the first. The task's kind adds any predecessors that can be known only now.
	stageReleased stage = iota
	// stageChoosing is for finding the task a place. The placer may keep it while a kernel builds.
	stageChoosing
	// stageCommitted has a place, and is about to go there.
	stageCommitted
	// stageFollowing has a place, and waits for predecessors that are still enqueued elsewhere.
	stageFollowing
	// stageOnDevice is with a device's runner, which refuses or ends the task.
	stageOnDevice
	// stageFetching is for the CPU, and waits for its inputs to reach the host.
	stageFetching
	// stageOnHost is in a queue of the CPU's, or with an executor.
	stageOnHost
	// stageInTransit is a message whose memory the cluster's transport has.
	stageInTransit
)

func stageOf(t *graph.Task) stage { return stage(t.Stage) }

// moveOn sets a task's stage, and reports true, as a step does that keeps the task.
func moveOn(t *graph.Task, next stage) bool {
	t.Stage = uint8(next)
	return true
}

// holder is the goroutine that is advancing a task. The zero value is any.
type holder struct {
	// launcher is the device whose launcher it is, or nil.
	launcher *devices.Device
	// executor says that it is a CPU executor that is free to run the task now.
	executor bool
}

// advance takes a task through its stages until it has to wait. It never blocks and never ends the
// task: one that cannot run goes to a CPU executor, which ends it. advance reports whether the task has
// reached stageOnHost, in which case the caller still holds it, and must queue it or run it.
func (rt *Runtime) advance(t *graph.Task, by holder) bool {
	c := callOf(t)
	for held := true; held; {
		switch stageOf(t) {
		case stageReleased:
			held = c.kind.release(t)
		case stageChoosing:
			enterAsGuest(t)
			held = c.kind.place(t, by)
		case stageCommitted:
			held = goToTarget(t, by)
		case stageFollowing:
			held = checkAfterWait(t)
		case stageFetching:
			held = rt.awaitInputs(t, by)
		case stageOnHost:
			leaveAsGuest(t)
			return true
		case stageOnDevice, stageInTransit:
			panic("starling: a task was advanced while another goroutine held it")
		}
	}
	return false
}

// dispatch advances a task, and queues it if it is for the CPU.
func (rt *Runtime) dispatch(t *graph.Task) {
	if rt.advance(t, holder{}) {
		rt.queueOnHost(t)
	}
}

func (rt *Runtime) dispatchAll(ready []*graph.Task) {
	for _, t := range ready {
		rt.dispatch(t)
	}
}

// placeByPolicy is the step in stageChoosing for a task whose plan offers a choice.
func placeByPolicy(t *graph.Task, by holder) bool {
	c, r := callOf(t), routeOf(t)
	if r.err != nil || c.willSkip(t) {
		return leaveToHost(t)
	}
	if !r.ChosenEarly() {
		outcome, device, err := c.plan.Choose(&r.Placement, by.executor)
		if err != nil {
			r.failToPlace(device, err)
			return true
		}
		if outcome != placement.Chosen {
			return outcome == placement.AskAgain
		}
	}
	r.Commit()
	if len(r.shares) == 0 || r.Target.Device == nil {
		return moveOn(t, stageCommitted)
	}
	moveOn(t, stageFollowing)
	return c.round.group.rt.takeDeviceCopies(t)
}

// leaveToHost gives up a task's place, and lets it go to the CPU once its predecessors have finished.
// Until then it stays in stageChoosing, because the reason to skip it may not last.
func leaveToHost(t *graph.Task) bool {
	giveUpPlace(t)
	return t.Relink(coherence.Host) && moveOn(t, stageFetching)
}

// goToTarget is the step in stageCommitted. A device's stream orders the task behind its predecessors there. It waits for any others.
func goToTarget(t *graph.Task, by holder) bool {
	r := routeOf(t)
	moveOn(t, stageFollowing)
	if !t.Relink(r.Target.Index()) {
		return false
	}
	d := r.Target.Device
	if d == nil {
		return moveOn(t, stageFetching)
	}
	if err := r.bindDeviceCopies(t); err != nil {
		r.err, r.device = err, d.Name
		return moveOn(t, stageChoosing)
	}
	r.learns = r.Timed()
	job := &r.job
	job.Kernel, job.Run = r.Target.Kernel(), r.Run
	job.Brief = r.Brief() || r.replay.loop != nil && d.Info.Captures && r.KnownUnder(runner.MaxLooped)
	job.Timed = r.learns || callOf(t).round.group.rt.observer.times()
	sendToDevice(t, d, by)
	return false
}

// sendToDevice hands a task to a device's runner, once its kind has said in the job what is to run.
func sendToDevice(t *graph.Task, d *devices.Device, by holder) {
	g, r := callOf(t).round.group, routeOf(t)
	job := &r.job
	job.Task = t
	job.Replayed, job.Loop = r.replay.planned, r.replay.loop
	job.Book, job.Tenant = &g.book, g.id
	job.Traced = g.rt.observer.times()
	if onGPU := &callOf(t).round.onGPU; !d.Info.HostCPU && !onGPU.Load() {
		onGPU.Store(true)
	}
	moveOn(t, stageOnDevice)
	d.Submit(job, by.launcher)
}

// checkAfterWait is the step in stageFollowing. What the task waited for may have failed.
func checkAfterWait(t *graph.Task) bool {
	if callOf(t).willSkip(t) {
		return moveOn(t, stageChoosing)
	}
	return moveOn(t, stageCommitted)
}

// awaitInputs is the step in stageFetching. An executor sends for what it lacks itself.
func (rt *Runtime) awaitInputs(t *graph.Task, by holder) bool {
	failed := t.Route != nil && routeOf(t).err != nil
	if by.executor || failed || callOf(t).willSkip(t) || coherence.Resident(t.Uses, coherence.Host) {
		return moveOn(t, stageOnHost)
	}
	rt.fetchToHost(t)
	return false
}

// fetchToHost sends for a task's inputs, and dispatches the task when they have arrived.
func (rt *Runtime) fetchToHost(t *graph.Task) {
	enterAsGuest(t)
	moveOn(t, stageFetching)
	coherence.Fetch(t.Uses, &callOf(t).round.group.book, func(err error) {
		if err != nil {
			r := routeOf(t)
			r.err, r.device = err, cpuName
		}
		rt.dispatch(t)
	})
}

func (rt *Runtime) queueOnHost(t *graph.Task) {
	switch callOf(t).queue {
	case forWorkers:
		rt.workers.Push(t)
	case forBlocking:
		rt.blocking.Push(t)
	case forOperations:
		rt.operations.Push(t)
	case forCaller:
		callOf(t).kind.(interface{ offer(*graph.Task) }).offer(t)
	}
}
