package runner

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/spin"
)

const (
	// minCapture is the fewest jobs that a capture has, while they keep coming.
	minCapture = 128
	// firstCapture replaces it while the device is short of work.
	firstCapture = 8
	// MaxCapture is the most, unless it has many branches. It then has up to maxWideCapture.
	MaxCapture     = 2 * minCapture
	maxWideCapture = 2 * branchLength * (device.MaxBranches - 1)
	// captureDepth replaces maxDepth for such jobs, which run several times as fast.
	captureDepth = 3 * MaxCapture
	// sharedCapture is the length from which a capture takes no other round's job. Clients whose requests were all in one capture would wait
	// together and come back together, so the launcher and the device would take turns at being idle.
	sharedCapture = 16
	// captureStream takes every capture, so that one follows another with no event between them.
	captureStream = 0
	// minTimedCapture is the fewest jobs that two timing events are little beside.
	minTimedCapture = 32
	// minStreak is how many brief jobs in a row are launched at once, before the next is held back.
	// So a lone launch never waits, and brief jobs among long ones stay on the streams of their chains.
	minStreak = 4
	// patience is how long a capture waits for a submitter that is still at work. It is about the cost
	// of one launch, and grows by patienceEach for each job, because a capture that is cut short is unlikely to be known.
	patience     = 3 * time.Microsecond
	patienceEach = 50 * time.Nanosecond
	// sampleInterval is the least time between two jobs that end a capture only to be timed by themselves.
	sampleInterval = 50 * time.Millisecond
)

// capture is brief jobs that the launcher has started in a row, and whose commands
// a stream is holding back. To everything else they are enqueued on that stream. That is safe
// because nobody can wait for one until its batch is sealed, which plays the capture first.
//
// The stream recognises commands that it has played before. So a loop should be cut into the same captures
// on every turn, whatever its length, and wherever the first capture began. Jobs come in the order of their
// submission, and each has a fingerprint. Once a capture is long enough, it ends with the first
// job whose fingerprint is the least so far. A short loop is thus always cut at the same job. In a long
// one, two series of cuts soon meet, and agree from then on.
type capture struct {
	// stream is nil unless the capture is open.
	stream device.Capturer
	// owner is the round of its latest job.
	owner uint64
	// ahead counts the jobs that had not ended when it was opened.
	ahead int
	// first is the position of its first job in the batch.
	first, jobs int
	least       uint64
	// complete says that it takes no more jobs.
	complete bool
	// sharesGather says that the job in hand relies on what an unfinished job of the stream has prepared.
	sharesGather bool
	turn         turn
}

// captures reports whether a job may go on a capture. Only a replay's may if each job is to be timed by itself.
func (l *launcher) captures(job *Job) bool {
	d := l.device
	if !job.Brief || !d.info.Captures || d.settings.Check || job.Kernel != nil && !job.Kernel.captures() {
		return false
	}
	return job.Replayed || !job.Traced && !d.hostTimed
}

// mayReplay reports whether a capture can be opened.
func (l *launcher) mayReplay() bool {
	return l.replayed.Len() > 0 && l.needsRoom == nil && !l.fullAt(captureDepth)
}

// replaysGoFirst reports whether the next job comes from replayed rather than loaded. The two
// take turns, but a higher rank gets several turns in a row.
func (l *launcher) replaysGoFirst() bool {
	if !l.mayReplay() {
		return false
	}
	if l.loaded.Len() > 0 && l.overtakes < graph.FairShare {
		if order := l.replayed.TopRank().Compare(l.loaded.TopRank()); order != 0 {
			return order > 0
		}
	}
	return l.replaysTurn
}

// passTurn follows the choice of a job from replayed, or from loaded.
func (l *launcher) passTurn(fromReplayed bool, rivals int) {
	if fromReplayed == l.replaysTurn || rivals == 0 {
		l.overtakes = 0
	} else {
		l.overtakes++
	}
	l.replaysTurn = !fromReplayed
}

// continueCapture adds a job to the open capture, or plays it.
func (l *launcher) continueCapture() {
	c := &l.streams.capture
	if l.needsRoom == nil && !c.complete {
		if job, found := l.replayed.PopIf(c.owner, func(job *Job) bool { return job.Loop == c.turn.loop }); found {
			l.replay(job)
			return
		}
		if l.mayShareCapture() {
			l.shareCapture()
			return
		}
		if l.moreArrives() {
			return
		}
	}
	l.endCapture()
}

// mayShareCapture reports whether another group's job may follow those of the open capture, so that short requests are launched together.
func (l *launcher) mayShareCapture() bool {
	return l.streams.capture.turn.loop == nil && l.mayReplay() && l.replayed.Top().Loop == nil
}

// shareCapture adds the next job, which is another round's, to the open capture. If that is long enough, it launches the capture instead.
func (l *launcher) shareCapture() {
	c := &l.streams.capture
	if c.jobs >= sharedCapture {
		l.fence()
		return
	}
	job := l.replayed.Pop()
	c.owner = job.Task.Owner()
	l.replay(job)
}

// moreArrives waits briefly for mail, if there is nothing else to do and the capture is not a lone launch.
func (l *launcher) moreArrives() bool {
	wait := patience + time.Duration(l.streams.capture.jobs)*patienceEach
	if l.streams.capture.turn.loop != nil {
		wait = loopPatience
	} else if l.enqueued <= 1 || l.replayed.Len()+l.resident.Len()+l.needsCopy.Len()+l.loaded.Len() > 0 {
		return false
	}
	if l.streams.waitsUntil == 0 {
		l.streams.waitsUntil = clock.Now() + wait
	}
	left := l.streams.waitsUntil - clock.Now()
	return left > 0 && spin.Until(left, l.device.inbox.urgent.Load)
}

// endCapture plays the open capture. A short one shares its batch with later jobs.
func (l *launcher) endCapture() {
	s := &l.streams
	s.enqueuing.Lock()
	defer s.enqueuing.Unlock()
	b := s.batch()
	s.play(b)
	if b.timer != nil || b.turns != nil || len(b.jobs) >= maxBatch {
		s.seal(l.device)
	}
}

// replay starts a job at once, so that no later one overtakes it, unless it needs copies.
func (l *launcher) replay(job *Job) {
	l.passTurn(true, l.loaded.Len())
	if l.fetching >= maxFetching && !l.isResident(job) {
		l.needsCopy.Push(job, job.Task)
		return
	}
	if !l.load(job) {
		return
	}
	held := l.holds(job)
	if !held && l.streams.capture.stream != nil {
		l.endCapture()
	}
	l.start(job, held)
}

// holds reports whether a job that may go on a capture does.
func (l *launcher) holds(job *Job) bool {
	s := &l.streams
	if l.enqueued == 0 {
		s.streak = 0
	}
	switch {
	case job.Replayed:
		return true
	case s.streak < minStreak:
		return false
	case !job.Timed:
		return true
	}
	// The cost models learn nothing from a capture, and must find out if a kernel has become slow.
	now := clock.Now()
	if now < s.sampled+sampleInterval {
		return true
	}
	s.sampled = now
	return false
}

// chooseCapture is choose for a job that goes on the capture, which it opens if need be.
func (s *streams) chooseCapture(d *Device, job *Job, enqueued int) error {
	c := &s.capture
	if c.stream == nil {
		if err := s.open(d, captureStream); err != nil {
			return err
		}
		if err := s.faults.beginCapture(s.started - enqueued); err != nil {
			return err
		}
		*c = capture{stream: s.all[captureStream].(device.Capturer), owner: job.Task.Owner(), first: len(s.batch().jobs), least: math.MaxUint64}
		c.ahead = enqueued
		c.turn.loop = job.Loop
		s.branches.reset()
	}
	job.Timed = false
	job.Captured, job.Joins = true, c.jobs > 0
	c.sharesGather = job.claim.Streams()&(1<<captureStream) != 0
	return s.order(s.behind(job), captureStream)
}

// extendCapture records a job whose commands the stream has just been given.
func (s *streams) extendCapture(job *Job) {
	c := &s.capture
	c.jobs++
	s.waitsUntil = 0
	mayGoOn := s.branches.add(job, c.stream.Held(), c.sharesGather)
	enough := max(minCapture, s.branches.wanted())
	if c.turn.loop != nil {
		c.turn.add(job)
		c.complete = c.turn.whole(c.jobs)
	} else if own := fingerprint(job); own <= c.least {
		c.least = own
		c.complete = c.jobs >= enough
	}
	c.complete = c.complete || !mayGoOn || c.jobs >= 2*enough || s.keepsDeviceWaiting(job)
}

// keepsDeviceWaiting reports whether the open capture, which ends with a job, has grown long beside the work that the device has been given.
// So the captures after a rest start short, and each is at least twice as long as all the work ahead of it.
func (s *streams) keepsDeviceWaiting(job *Job) bool {
	c := &s.capture
	if c.jobs < firstCapture || bits.OnesCount(uint(c.jobs)) != 1 || c.turn.loop != nil || s.branches.opened > 0 {
		return false
	}
	if !job.tiny() {
		return c.jobs >= 2*c.ahead
	}
	// The device waits anyway for kernels that do next to nothing. It may keep up with other tiny
	// ones, so those that have ended since the rest count too, or their captures would stay short.
	meanRun := s.branches.serial / time.Duration(c.jobs)
	sinceRest := s.streak - c.jobs
	return meanRun >= emptyRun && c.jobs >= 2*max(c.ahead, sinceRest)
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is equal for jobs that give one kernel the same data.
func fingerprint(job *Job) uint64 {
	const odd = 0x9e3779b97f4a7c15
	sum := maphash.Comparable(fingerprintSeed, job.Kernel)
	for i := range job.Task.Uses {
		sum = (sum ^ job.claim.Address(i)) * odd
		sum ^= sum >> 32
	}
	return sum
}

// play launches what the open capture holds, which is the end of a batch.
func (s *streams) play(b *batch) {
	c, order := &s.capture, s.branches.worthwhile()
	b.captured = b.jobs[c.first:]
	if len(order.Branches) > 0 {
		s.tails[captureStream].beside = int(s.branches.serial/s.branches.parallel) - 1
	}
	b.turns = c.turn.repeat(c.stream, order, b.captured, s.faults.halt())
	if b.turns == nil {
		// The time of kernels that run side by side says little about each, but a trace needs some.
		traced := c.jobs > 0 && b.captured[0].Traced
		b.timer = c.stream.Play(order, traced || c.jobs >= minTimedCapture && len(order.Branches) == 0)
	}
	s.capture = capture{}
	s.waitsUntil = 0
}

// shareTime divides a capture's time among its jobs, by what each was expected to take.
func (d *Device) shareTime(b *batch) {
	var expected time.Duration
	for _, job := range b.captured {
		expected += job.Run
	}
	if elapsed, err := b.timer.Elapsed(); d.note(err) == nil && expected > 0 {
		var end time.Duration
		if b.captured[0].Traced {
			end = d.endOf(b.timer)
		}
		for _, job := range slices.Backward(b.captured) {
			job.Run = time.Duration(float64(job.Run) * float64(elapsed) / float64(expected))
			job.Ended, end = end, max(0, end-job.Run)
		}
	}
	b.timer.Release()
	b.timer = nil
}
