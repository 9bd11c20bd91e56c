// Package sched decides where each ready task runs.
//
// A [Policy] only decides. The runtime owns the queues, the cost models and the
// choice among several implementations for one device, so no policy can change a
// result, lose a task or starve a group. Package schedtest tests a policy of your own.
package sched

import "time"

// Policy places tasks. Set one in runtime.Config.
type Policy interface {
	// Place is called when a task is ready, and again if its place turned it down, was
	// still being prepared, or was the CPU while a device had no estimate.
	//
	// Many goroutines call it at once. It must return quickly, and must neither
	// keep or change the task nor call the runtime. A panic or runtime.Goexit fails the task.
	Place(*Task) Decision
}

// Func is a function that is a [Policy].
type Func func(*Task) Decision

// Place calls f.
func (f Func) Place(t *Task) Decision { return f(t) }

// Task is a ready task.
type Task struct {
	_ struct{}
	// Codelet and Label name the task.
	Codelet, Label string
	// Priority is what the task was submitted with.
	Priority int
	// Places has each device that can run the task, and there is at least one.
	Places []Place
}

// Place is a device, and what a task should expect there.
type Place struct {
	_ struct{}
	// Device is "cpu", for all the CPU workers, or a name such as "cuda0".
	Device string
	// Wait is how long the task would queue. While a kernel is being built or tried
	// for the first time, that is taken to last as long again as it has so far.
	Wait time.Duration
	// Copy is how long its inputs would take to arrive.
	Copy time.Duration
	// Run is how long it would run. Unless Known, that is a guess, and is 0 where the
	// runtime would like a task for a trial.
	Run   time.Duration
	Known bool
}

// Finish returns how long from now the task would end.
func (p Place) Finish() time.Duration { return p.Wait + p.Copy + p.Run }

// Anywhere is the [Decision.Place] of a task that goes to whichever place is free first.
const Anywhere = -1

// Decision is where a task goes.
type Decision struct {
	_ struct{}
	// Place is an index into the task's Places, or [Anywhere].
	Place int
	// Stealable lets a place that is free take the task while its own is busy.
	Stealable bool
	// Priority orders the tasks that wait for one place, highest first. Pass on Task.Priority to honour it.
	Priority int
	// Local lets a CPU worker keep a task that it has released, whose input is in its
	// cache, until an idle one steals it. Otherwise the workers share one queue.
	Local bool
}
