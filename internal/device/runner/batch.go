package runner

import (
	"sync"
	"time"

	"github.com/starling-go/starling/internal/device"
)

// maxBatch is how many short kernels share one event.
const maxBatch = 64

// batch is jobs whose end the reaper learns at once.
type batch struct {
	jobs []*Job
	// expected is the sum of their expected run times.
	expected time.Duration
	// fences mark the end of the jobs, and links order one stream behind another.
	fences, links []device.Event
	// captured are the last of the jobs. timer and turns are for them, and may be nil.
	captured []*Job
	timer    device.Timer
	turns    device.Turns
	// downloads follow the jobs. stagedUpTo, if not 0, is how much of the staging ring is free once the batch has run.
	downloads  []earlyDownload
	stagedUpTo int64
	// inputsUpTo and outputsUpTo are the same for the rings of parcels. Both are 0 if the batch has none.
	inputsUpTo, outputsUpTo int64
}

var spareBatches = sync.Pool{New: func() any { return new(batch) }}

func (s *streams) batch() *batch {
	if s.filling == nil {
		s.filling = spareBatches.Get().(*batch)
	}
	return s.filling
}

// add puts an enqueued job in the batch. A job that may be long ends the batch, so that its end is reported at once.
func (s *streams) add(d *Device, job *Job, index int) {
	b := s.batch()
	b.jobs = append(b.jobs, job)
	b.expected += job.Run
	s.used[index] = true
	switch {
	case s.capture.stream != nil:
	case !job.Brief:
		s.fence(d)
	case len(b.jobs) == maxBatch:
		s.seal(d)
	}
}

// fence hands every job so far to the reaper.
func (s *streams) fence(d *Device) {
	s.seal(d)
	s.handOver(d)
}

func (s *streams) handOver(d *Device) {
	if s.sealed != nil {
		d.activity.add(s.sealed)
		d.backlog.Add(int64(s.sealed.expected))
		d.unreaped.Add(1)
		d.batches <- s.sealed
		s.sealed = nil
	}
}

// seal ends the batch, and hands over the one before it. By then that has
// usually run, so the reaper need not poll a driver that the launcher is busy in.
func (s *streams) seal(d *Device) {
	if s.capture.stream != nil {
		s.play(s.batch())
	}
	b := s.filling
	if b == nil {
		return
	}
	s.downloadParcels(d, b)
	s.downloadEarly(d, b)
	s.faults.download(d)
	for i, used := range s.used {
		if !used {
			continue
		}
		if event, err := b.recordFence(s.all[i]); err != nil {
			d.lose(err) // nothing can confirm these jobs now
		} else {
			b.fences = append(b.fences, event)
		}
	}
	s.handOver(d)
	s.sealed = b
	s.filling = nil
	s.used = [streamCount]bool{}
}

// isBrief reports whether the batch is expected to end while the launcher or the reaper polls for it.
func (b *batch) isBrief() bool {
	return b.expected < watchTime && b.turns == nil && len(b.jobs) > 0 && b.jobs[len(b.jobs)-1].Brief
}

func (b *batch) recordFence(s device.Stream) (device.Event, error) {
	if b.isBrief() {
		return device.RecordPolled(s)
	}
	return s.Record()
}
