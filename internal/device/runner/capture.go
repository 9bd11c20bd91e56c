package runner

import (
	"slices"
	"time"

	"github.com/starling-go/starling/internal/device"
)

const (
	// MaxStretch is the most recorded tasks that are launched as one.
	MaxStretch = 128
	// captureDepth replaces maxDepth for such jobs, which run several times as fast.
	captureDepth = 6 * MaxStretch
	// captureStream takes every capture, so that one follows another with no event between them.
	captureStream = 0
	// minTimedCapture is the fewest jobs that two timing events are little beside.
	minTimedCapture = 32
)

// Replay says which recorded task a job is. The zero value is none.
type Replay struct {
	device.CaptureKey
	// Stretch is shared by the jobs of one replay that may be launched as one.
	Stretch uint64
}

// capture is the brief jobs of one stretch that the launcher has started in a row, and
// whose commands a stream is holding back. To everything else they are enqueued. That is
// safe because nobody can wait for one until its batch is sealed, which plays the capture first.
//
// Jobs come in the order of their submission, so a stretch makes the same commands each time.
type capture struct {
	// stream is nil unless the capture is open. first and owner are those of its first job.
	stream device.Capturer
	first  Replay
	owner  uint64
}

// captures reports whether a job can go on a capture.
func (l *launcher) captures(job *Job) bool {
	d := l.device
	return job.Replay.Stretch != 0 && job.Brief && d.info.Captures && !d.settings.Check && (job.Kernel == nil || job.Kernel.captures())
}

// mayReplay reports whether a capture can be opened.
func (l *launcher) mayReplay() bool {
	return l.replayed.Len() > 0 && l.needsRoom == nil && !l.fullAt(captureDepth)
}

// continueCapture adds a job to the open capture, or plays it.
func (l *launcher) continueCapture() {
	t := &l.streams.capture
	if l.needsRoom == nil {
		if job, found := l.replayed.PopIf(t.owner, func(job *Job) bool { return job.Replay.Stretch == t.first.Stretch }); found {
			l.replay(job)
			return
		}
	}
	l.streams.enqueuing.Lock()
	defer l.streams.enqueuing.Unlock()
	l.streams.seal(l.device)
}

// replay starts a job at once, so that no later one overtakes it, unless it needs copies.
func (l *launcher) replay(job *Job) {
	l.replaysTurn = false
	if l.fetching >= maxFetching && !l.isResident(job) {
		l.needsCopy.Push(job, job.Task)
	} else if l.load(job) {
		l.start(job, true)
	}
}

// chooseCapture is choose for a job that goes on the capture, which it opens if need be.
func (s *streams) chooseCapture(d *Device, job *Job) error {
	if s.capture.stream == nil {
		if err := s.open(d, captureStream); err != nil {
			return err
		}
		s.seal(d)
		s.capture = capture{s.all[captureStream].(device.Capturer), job.Replay, job.Task.Owner()}
	}
	job.Timed, job.Captured = false, true
	return s.order(s.behind(job), captureStream)
}

// play launches what the open capture holds, which is all of a batch.
func (s *streams) play(b *batch) {
	b.timer = s.capture.stream.Play(s.capture.first.CaptureKey, len(b.jobs) >= minTimedCapture || len(b.jobs) > 0 && b.jobs[0].Traced)
	s.capture = capture{}
}

// shareTime divides a capture's time among its jobs, by what each was expected to take.
func (d *Device) shareTime(b *batch, expected time.Duration) {
	if elapsed, err := b.timer.Elapsed(); d.note(err) == nil && expected > 0 {
		var end time.Duration
		if b.jobs[0].Traced {
			end = d.endOf(b.timer)
		}
		for _, job := range slices.Backward(b.jobs) {
			job.Run = time.Duration(float64(job.Run) * float64(elapsed) / float64(expected))
			job.Ended, end = end, max(0, end-job.Run)
		}
	}
	b.timer.Release()
	b.timer = nil
}
