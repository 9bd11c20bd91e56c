// Package placement decides where each ready task runs. A Plan lists the Targets that a codelet has, which
// are its implementations on each device. Plan.Choose asks the policy for one, builds kernels as they are
// needed, and keeps the tasks that must wait meanwhile. The cost models learn from each run.
//
// A place is the CPU or one device, and is numbered by its memory node. A trial is a task that is sent to a
// target to learn its run time. A retrial is one sent to a target that keeps losing, in case its estimate is wrong.
package placement

import (
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/sched"
)

// Settings configure a placer.
type Settings struct {
	Devices *devices.Set
	Workers int
	Policy  sched.Policy
	// Disk is the kernel cache, whose folder also holds the saved cost models. It is nil if they are not to be used.
	Disk *diskcache.Cache
	// Resume gives back a task that Choose has kept, which must ask again.
	Resume func(*graph.Task)
	// Built is told of each build that has ended.
	Built func(book *tally.Book, device, codelet string, compiled bool, err error, start time.Duration)
	// Warn takes the warnings that belong to no group.
	Warn func(string)
}

// Placer places the tasks of one runtime.
type Placer struct {
	settings Settings
	// cpuOnly is the plan of every codelet that has just one CPU function. It is nil if even those need a choice.
	cpuOnly    *Plan
	modelStore modelStore
	// byDefault says that the policy is sched.Default, whose answer is known where there is no choice.
	byDefault bool
	// builtIn says that the policy is any of package sched's, which always return.
	builtIn bool
	// places has what is known of the CPU and of each device, by memory node.
	places [coherence.MaxDevices + 1]place

	waiting waiting

	mu sync.Mutex
	// codelets has the resources of the live codelets, and forgotten those of unreachable ones that await release.
	codelets  map[*codeletResources]struct{}
	forgotten []*codeletResources
	closed    bool
	builders  sync.WaitGroup
}

// place is the CPU or a device.
type place struct {
	load load
	// hinted is the cost model of all tasks there that have a flops hint, whatever their codelet.
	hinted cost.Model
}

// New returns a placer that knows no codelet yet.
func New(settings Settings) *Placer {
	pl := &Placer{settings: settings, codelets: map[*codeletResources]struct{}{}}
	pl.modelStore.file = cost.Beside(settings.Disk)
	pl.modelStore.warn = settings.Warn
	builtIns := []sched.Policy{sched.Default(), sched.Eager(), sched.Priority(), sched.WorkStealing(), sched.EarliestFinish()}
	pl.builtIn = slices.Contains(builtIns, settings.Policy)
	pl.byDefault = settings.Policy == sched.Default()
	if pl.builtIn && settings.Devices.Excluded(device.CPU, device.CPU) == nil {
		pl.cpuOnly = &Plan{placer: pl, IgnoresPriority: settings.Policy == sched.Eager()}
	}
	return pl
}

// Close waits for the builds under way, and saves the models. No task may be left.
func (pl *Placer) Close() {
	pl.mu.Lock()
	pl.closed = true
	pl.mu.Unlock()
	pl.builders.Wait()
	pl.detachFromCodelets()
	pl.waiting.stopTimer()
	pl.modelStore.save()
}
