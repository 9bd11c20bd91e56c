package runner

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// start enqueues a loaded job. A captured job has only just been loaded, so it is still wanted.
func (l *launcher) start(job *Job, captured bool) {
	if !captured && l.refusesUnwanted(job) {
		return
	}
	l.streams.enqueuing.Lock() // run unlocks it after a panic
	if err := l.launch(job, captured); err != nil {
		l.refuse(job, l.device.note(err))
	}
	l.sequence.reset()
	l.streams.enqueuing.Unlock()
}

// describe returns the largest launch of a job's kernels, or nil if the job launches none.
func (l *launcher) describe(job *Job) (*device.Launch, error) {
	if job.Commands != nil || job.Kernel.impl.Library != nil {
		return nil, nil
	}
	if job.program != nil {
		return l.describeTranslated(job)
	}
	if job.Kernel.impl.Hook == nil {
		l.arguments.ask(job)
		return l.bindLaunch(job, job.Kernel, &l.arguments, l.arguments.answers.Open())
	}
	l.setHooked(job)
	l.arguments.ask(job)
	l.setHooked(nil)
	return l.bindHooked(job)
}

func (l *launcher) setHooked(job *Job) {
	if job != nil {
		l.showLayouts(job)
	} else {
		hideLayouts(l.hooked)
	}
	l.hooked = job
	l.device.activity.call(job)
}

// launch enqueues all of a job's commands: the clearing of its blocks, the gathering of its views, and its own work.
func (l *launcher) launch(job *Job, captured bool) error {
	launch, err := l.describe(job)
	if err != nil {
		return err
	}
	d, stream := l.device, captureStream
	parcels := job.claim.HasParcels()
	if !job.claim.Fits() || needsPackedInputs(job) || parcels && !l.streams.parcels.fit(d, job.parcelRoom) {
		l.reserveAgain(job)
		return nil
	}
	if !d.settings.Executor.Begin(job) {
		l.refuse(job, nil)
		return nil
	}
	job.width = d.widthOf(launch)
	if captured {
		err = l.streams.chooseCapture(d, job, l.enqueued)
	} else {
		stream, err = l.streams.choose(d, job, l.enqueued)
	}
	if err == nil && parcels {
		err = l.streams.sendParcels(job, stream)
	}
	if err == nil {
		err = l.locate(job, stream)
	}
	if err == nil && job.program != nil {
		err = l.bindTranslated(job, stream)
	}
	if err != nil {
		return err
	}
	if captured {
		l.streams.capture.stream.Hold(&job.gatherErr)
		defer l.streams.capture.stream.Hold(nil)
	}
	exposed, err := job.claim.Clear(l.streams.all[stream], job.Commands != nil)
	gathered := false
	if err == nil {
		gathered, err = job.claim.Gather(l.streams.all[stream])
	}
	begun := exposed || gathered
	job.Stream = stream
	job.selfContained = !gathered && (!exposed || job.claim.OwnClears() > 0)
	if job.Traced || d.hostTimed {
		job.Launched = clock.Now()
		if launch != nil {
			job.Dims, job.Range = launch.Dims, launch.Range
			job.Group = launch.Group
		}
	}
	if err == nil && job.Prologue != nil {
		begun, err = true, job.Prologue(l.streams.all[stream], l.places)
	}
	// Held Commands stand in for the clearing of an exposed block. If they fail, only losing the device hides the leftovers.
	if captured && (job.Commands == nil || !exposed) {
		l.streams.capture.stream.Hold(&job.Err)
	}
	switch {
	case err != nil:
	case job.Commands != nil:
		err = job.Commands(l.streams.all[stream], l.places)
	case job.Kernel.impl.Library != nil:
		if d.settings.Check {
			err = l.beginCheck(job, stream)
		}
		if err == nil {
			err = l.call(job, stream)
		}
		if err == nil {
			return nil // endCall has enqueued it
		}
	case job.program != nil:
		err = l.launchTranslated(job, stream)
	case launch == nil: // an empty range, which still keeps its place in the stream
		job.Run, job.Timed = 0, false
	case d.settings.Check:
		err = l.launchChecked(job, stream)
	default:
		err = l.launchKernel(job, stream)
	}
	if err != nil {
		if begun || job.Commands != nil { // the job is about to give up the blocks that those commands use
			_ = l.drain(stream) // Lost tells
		}
		return err
	}
	if launch != nil {
		job.Cramped = launch.Cramped
	}
	l.enqueue(job, stream)
	return nil
}

// enqueue hands on a job whose commands are on a stream.
func (l *launcher) enqueue(job *Job, stream int) {
	d := l.device
	l.scatter(job, stream)
	job.claim.Enqueued(stream)
	l.streams.note(job, stream)
	l.enqueued++
	l.lead += job.Run
	if job.Err == nil {
		d.settings.Executor.Enqueued(job, graph.NewStream(d.settings.Index, stream))
	}
	l.streams.add(d, job, stream)
}
