package runner

import (
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// reap is the reaper's loop. It waits for each batch, frees its blocks, and reports the end of its jobs.
func (d *Device) reap() {
	var (
		claims []*coherence.Claim
		host   hostTimer
	)
	for b := range d.batches {
		late := d.hostTimed && allDone(b.fences)
		for _, fence := range b.fences {
			_ = d.await(fence) // Lost tells, below
		}
		d.activity.removeFirst()
		var expected time.Duration
		for i, job := range b.jobs {
			b.jobs[min(i+graph.Lookahead, len(b.jobs)-1)].prefetch()
			expected += job.Run
			d.readTimer(job)
			d.finishCall(job)
			d.finishGuard(job)
			if job.gatherErr != nil { // the view counts as valid, and any later job may have read it
				d.lose(job.gatherErr)
			}
			claims = append(claims, &job.claim)
		}
		d.store.ReleaseAll(claims)
		claims = claims[:0]
		if d.hostTimed {
			host.time(b, late)
		} else if b.timer != nil {
			d.shareTime(b)
		}
		b.finishLoop()
		b.fences, b.links = release(b.fences), release(b.links)
		d.inbox.ended(len(b.jobs), expected)
		d.settings.Executor.Ended(b.jobs, d.Lost())
		clear(b.jobs)
		b.jobs = b.jobs[:0]
		spareBatches.Put(b)
	}
}

// await waits for an event, and loses the device if that fails. It polls first,
// unless that would take a core from the device itself.
func (d *Device) await(event device.Event) error {
	var (
		done bool
		err  error
	)
	for end := clock.Now() + pollTime; !d.info.HostCPU && !done && err == nil && clock.Now() < end; {
		done, err = event.Done()
	}
	if !done && err == nil {
		err = event.Wait()
	}
	if err != nil {
		d.lose(err)
	}
	return d.Lost()
}

func (d *Device) readTimer(job *Job) {
	if job.timer == nil {
		return
	}
	timer := job.timer
	job.timer = nil
	defer timer.Release()
	if d.hostTimed {
		return
	}
	if elapsed, err := timer.Elapsed(); d.note(err) == nil {
		job.Run = elapsed
	} else {
		job.Timed = false
	}
	if job.Traced {
		job.Ended = d.endOf(timer)
	}
}

// endOf returns when a timer stopped, or 0 if the device cannot tell.
func (d *Device) endOf(timer device.Timer) time.Duration {
	if ended, err := timer.Ended(); d.note(err) == nil {
		return ended
	}
	return 0
}

func release(events []device.Event) []device.Event {
	for _, event := range events {
		event.Release()
	}
	clear(events)
	return events[:0]
}
