package runner

import (
	"slices"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// reaping is the state of whoever reaps a batch, which is one goroutine at a time.
type reaping struct {
	claims []*coherence.Claim
	host   hostTimer
	// late says that the batch had ended before it was waited for. It is kept only for a device that the host times.
	late bool
}

// runReaper is the reaper's loop.
func (d *Device) runReaper() {
	var p pace
	for b := d.nextBatch(&p); b != nil; b = d.nextBatch(&p) {
		d.reaping.late = d.hostTimed && d.allHappened(b.fences)
		if !d.pollTail(b, p) {
			d.ending.Store(false)
			for _, fence := range b.fences {
				d.sleepUntil(fence)
			}
		}
		d.activity.removeFirst()
		left := time.Duration(d.backlog.Add(-int64(b.expected)))
		d.reap(b)
		unreaped := d.unreaped.Add(-1)
		if unreaped == 0 || left > d.pollTimes().rouse {
			d.ending.Store(false)
		}
	}
}

// nextBatch returns nil when the launcher has ended.
func (d *Device) nextBatch(p *pace) (b *batch) {
	if p.poll(d, func() bool { return d.unreaped.Load() > 0 }) {
		return <-d.batches
	}
	p.sleep(func() { b = <-d.batches })
	return b
}

// reap frees the blocks of a batch that has run, and reports the end of its jobs.
func (d *Device) reap(b *batch) {
	r := &d.reaping
	for i, job := range b.jobs {
		b.jobs[min(i+graph.Lookahead, len(b.jobs)-1)].prefetch()
		d.readTimer(job)
		d.finishCall(job)
		d.finishGuard(job)
		d.finishFault(job)
		if job.gatherErr != nil { // the view counts as valid, and any later job may have read it
			d.lose(job.gatherErr)
		}
		r.claims = append(r.claims, &job.claim)
	}
	d.unpackParcels(b)
	d.deliver(b)
	d.store.ReleaseAll(r.claims)
	r.claims = r.claims[:0]
	if d.hostTimed {
		r.host.time(b, r.late)
	} else if b.timer != nil {
		d.shareTime(b)
	}
	b.finishLoop()
	b.fences, b.links = release(b.fences), release(b.links)
	d.inbox.ended(len(b.jobs), b.expected)
	b.expected = 0
	d.settings.Executor.Ended(b.jobs, d.Lost())
	clear(b.jobs)
	b.jobs = b.jobs[:0]
	spareBatches.Put(b)
}

// await waits for an event, and loses the device if that fails.
func (d *Device) await(event device.Event) error {
	if !d.poll(func() bool { return d.happened(event) }) {
		d.sleepUntil(event)
	}
	return d.Lost()
}

// sleepUntil waits for an event with no polling, and loses the device if that fails.
func (d *Device) sleepUntil(event device.Event) {
	if err := event.Wait(); err != nil {
		d.lose(err)
	}
}

// happened reports whether waiting for an event would return at once. It loses the device if the event has failed.
func (d *Device) happened(event device.Event) bool {
	done, err := event.Done()
	if err != nil {
		d.lose(err)
	}
	return done || err != nil
}

func (d *Device) allHappened(events []device.Event) bool {
	return !slices.ContainsFunc(events, func(event device.Event) bool { return !d.happened(event) })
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
