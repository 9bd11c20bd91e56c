package runner

import (
	"slices"
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

// hostTimer is the reaper's stand-in for a device's clock. Such a device runs its jobs on one
// stream, so a batch runs from its launch or the end of the batch before, until its own end.
type hostTimer struct {
	// ended is when the reaper saw the last batch end. late says that it had ended before the reaper looked.
	ended time.Duration
	late  bool
}

// time gives each job of a batch that has just been seen to end a share of the time that it took.
func (h *hostTimer) time(b *batch, late bool) {
	if b.timer != nil {
		b.timer.Release()
		b.timer = nil
	}
	before := *h
	*h = hostTimer{clock.Now(), late}
	if len(b.jobs) == 0 {
		return
	}
	launched := b.jobs[0].Launched
	shareSpan(b.jobs, h.ended-max(launched, before.ended))
	// A model keeps its fastest samples, so it must get none whose start may have been seen late.
	mayBeShort := launched < before.ended && before.late
	end := h.ended
	for _, job := range slices.Backward(b.jobs) {
		job.Timed = job.Timed && !mayBeShort
		job.Ended = end
		end -= job.Run
	}
}

// shareSpan divides a batch's time by what its jobs were expected to take. Only the last
// job can be one that is not brief. It then gets all that the brief ones leave.
func shareSpan(jobs []*Job, span time.Duration) {
	var expected time.Duration
	for _, job := range jobs {
		if job.Brief {
			expected += job.Run
		}
	}
	briefSpan := span
	if last := jobs[len(jobs)-1]; !last.Brief {
		briefSpan = min(expected, span/2)
		last.Run = span - briefSpan
	}
	for _, job := range jobs {
		if job.Brief && expected > 0 {
			job.Run = time.Duration(float64(job.Run) * float64(briefSpan) / float64(expected))
			job.Timed = job.Timed && briefSpan == span
		}
	}
}
