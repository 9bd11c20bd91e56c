package runner

import (
	"cmp"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
)

// calling is a job whose library function is running.
type calling struct {
	job       *Job
	stream    int
	stopwatch device.Stopwatch // nil unless the job is timed
}

// call hands a stream to a job's function, and fails only before that. Whatever the
// function does next, it may have enqueued writes: so the job counts as enqueued, keeps
// its blocks until its fence, and is never tried on another device.
func (l *launcher) call(job *Job, stream int) (err error) {
	call := l.streams.call(l.device, stream)
	if err := l.guardCall(job, stream); err != nil {
		return l.dropGuard(job, stream, err)
	}
	var stopwatch device.Stopwatch
	if job.Timed {
		if stopwatch, err = call.Stream().StartTimer(); err != nil {
			return l.dropGuard(job, stream, err)
		}
	}
	call.SetTenant(job.Tenant)
	for i, use := range job.Task.Uses {
		call.Bind(libcall.Block{Handle: use.Ref.Handle, Mem: job.guard.substitute(job.claim.First(i), l.mems[i])})
	}
	call.SetTables(l)
	l.calling = calling{job, stream, stopwatch}
	l.device.activity.call(job)
	l.showLayouts(job)
	l.endCall(job.Kernel.impl.Library.Run(call, job.Task.Args))
	return nil
}

// endCall enqueues the job of a function that has returned err, or has ended in a panic or a Goexit.
func (l *launcher) endCall(err error) {
	d := l.device
	c := l.calling
	job := c.job
	l.calling = calling{}
	hideLayouts(job)
	for use := 0; use < len(job.Task.Uses) && err == nil; use++ {
		err = l.checkAsked(job, use)
	}
	d.activity.call(nil)
	if c.stopwatch != nil {
		if d.note(c.stopwatch.Stop()) == nil {
			job.timer = c.stopwatch
		} else {
			c.stopwatch.Release()
		}
	}
	var failed error
	job.outcome, failed = l.streams.calls[c.stream].End(err == nil)
	job.Timed = job.timer != nil && !job.outcome.FirstUse
	err = cmp.Or(err, d.note(failed), d.note(l.compareCopies(job, c.stream)))
	if d.settings.Check {
		err = cmp.Or(err, l.endCheck(job, c.stream))
	}
	job.Err = err
	l.enqueue(job, c.stream)
}

// finishCall reads the status of a library call whose commands have run.
func (d *Device) finishCall(job *Job) {
	if status, meaning := job.outcome.Collect(d.context); status != 0 && job.Err == nil {
		job.Err = &codelet.StatusError{Status: status, Err: meaning}
	}
}
