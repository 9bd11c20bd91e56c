package runner

import (
	"time"
	"unsafe" // prefetching takes addresses

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/prefetch"
)

// Job is a task on its way through a device. Its predecessors must have
// finished, or have been enqueued on the same device.
type Job struct {
	Task *graph.Task
	// A job has either a Kernel or Commands. That function enqueues a fill, a copy or the like, given the place of each use.
	Kernel   *Kernel
	Commands func(device.Stream, []device.Place) error
	// Prologue, if not nil, enqueues commands in the same way, ahead of the kernel.
	Prologue func(device.Stream, []device.Place) error
	// Packed says that Commands need places with no gaps.
	Packed bool
	// Tenant is the ID of the task's group.
	Tenant uint64
	// Book counts the job's copies.
	Book *tally.Book
	// Run is the expected run time and, once a Timed job has ended, the true one.
	Run   time.Duration
	Timed bool
	// Brief says that the job is known to be short, or has Commands.
	Brief bool
	// Replayed says that the task comes from a recording. Loop is nil unless the device may repeat it.
	Replayed bool
	Loop     *Loop
	// Captured says that the job is launched as one with others, and Joins that it is not the first of them.
	Captured, Joins bool
	// Traced asks for the Timeline.
	Traced bool
	Timeline
	// Err is why a job that has ended failed, although the device is sound.
	Err error

	// selfContained says that the job makes no copy between views, and clears no block unless it clears an Out's own.
	selfContained bool
	// width is how many launches like the job's the device could run at once. It is 0 if the job has none.
	width int

	claim coherence.Claim
	// padding is what the job's hook was found to need, if its blocks were too small for that.
	padding    coherence.Padding
	parcelRoom parcelRoom
	timer      device.Timer
	outcome    libcall.Outcome
	guard      *guard // nil unless the job has private copies of its Ins
	// program is nil unless the job's kernel was written in Go. fault is then its word, once it has been launched.
	program *program
	fault   faultWord
	// fetched says that the job has sent for inputs, and fetchErr why they did not come.
	fetched  bool
	fetchErr error
	// gatherErr is the error of a held command that later jobs rely on: a copy between views, or one that covers leftovers.
	gatherErr error
}

// Timeline is where and when a job ran. Its Stream is always set.
type Timeline struct {
	Stream int
	// Launched is just before its commands were enqueued. Ended is by the device's clock, or 0 if it was not timed.
	Launched, Ended time.Duration
	Dims            int
	Range, Group    [3]int
	Cramped         string
}

// CallsLibrary reports whether the job's commands come from a function of the user's.
func (j *Job) CallsLibrary() bool { return j.Kernel != nil && j.Kernel.impl.Library != nil }

// Reset readies a job that has ended for another task, and keeps its storage.
func (j *Job) Reset() {
	j.Task = nil
	j.Kernel = nil
	j.Commands = nil
	j.Prologue = nil
	j.Packed = false
	j.Tenant = 0
	j.Book = nil
	j.Run = 0
	j.Timed = false
	j.Brief = false
	j.Replayed, j.Loop = false, nil
	j.Captured, j.Joins = false, false
	j.selfContained, j.width = false, 0
	j.Traced = false
	j.Timeline = Timeline{}
	j.Err = nil
	j.padding = coherence.Padding{}
	j.timer = nil
	j.program, j.fault = nil, faultWord{}
	j.outcome = libcall.Outcome{}
	j.fetched, j.fetchErr = false, nil
	j.gatherErr = nil
}

// prefetch asks for the cache lines of a job that is about to end.
func (j *Job) prefetch() { prefetch.Write(uintptr(unsafe.Pointer(j)), unsafe.Sizeof(*j)) }

// Executor follows a device's jobs. Each ends in exactly one call of Refused or
// Ended. No method may block.
type Executor interface {
	// Wanted reports whether a job should still run. If not, it is Refused with no error.
	Wanted(*Job) bool
	// Begin is asked last, before any command of the job is enqueued. If it reports false, the job is Refused with no error.
	Begin(*Job) bool
	// Idle says that the launcher has no job in hand.
	Idle()
	// Refused returns a job that left nothing on the device's streams.
	Refused(*Job, error)
	// Enqueued says that later jobs can be ordered behind this one. It is left out for a
	// job that already has an Err, so that what depends on that waits, and then does not run.
	Enqueued(*Job, graph.Stream)
	// Ending says that an enqueued job and all the others are about to end, so that whoever waits for it may wake up now.
	Ending(*Job)
	// HasIdleCores reports whether several goroutines may poll without holding up the CPU's tasks.
	HasIdleCores() bool
	// Ended reports enqueued jobs. An error means that the device is lost.
	Ended([]*Job, error)
}
