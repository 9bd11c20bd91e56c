package runner

import (
	goruntime "runtime"
	"time"

	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/spin"
)

const (
	// pollTime is how long the launcher, the reaper or a copier polls before it sleeps. Waking a locked thread takes about as long.
	pollTime = 50 * time.Microsecond
	// busyPollTime replaces it while work keeps coming. Many clients that take turns leave longer gaps than one does.
	busyPollTime = 500 * time.Microsecond
	// SpareCores is the fewest cores at which long polling does not hold the program up. It is twice what a waiter, a launcher and a reaper take.
	SpareCores = 6
	// watchTime is how long an idle launcher waits for its own batch, which spares waking the reaper.
	watchTime = 250 * time.Microsecond
	// tailTime is the most work that may be left when the reaper begins to poll, and rouseTime when it rouses the others.
	tailTime  = 2 * time.Millisecond
	rouseTime = 300 * time.Microsecond
	// LongPollTime replaces watchTime, tailTime and rouseTime while the host has idle cores. Run times are not known well enough to wake up
	// just in time, so the launcher, the reaper and a waiter poll through this much of a device's work. Waking them adds little to a longer stretch.
	LongPollTime = 5 * time.Millisecond
)

// pollTimes are the watchTime, tailTime and rouseTime that hold for the moment.
type pollTimes struct{ watch, tail, rouse time.Duration }

func (d *Device) pollTimes() pollTimes {
	if d.settings.Executor.HasIdleCores() {
		return pollTimes{LongPollTime, LongPollTime, LongPollTime}
	}
	return pollTimes{watchTime, tailTime, rouseTime}
}

// poll reports whether done comes true within pollTime. It does not wait if that would take a core from the device itself.
func (d *Device) poll(done func() bool) bool { return !d.info.HostCPU && spin.Until(pollTime, done) }

// pace is what a goroutine has learnt of the gaps in its work.
type pace struct{ busy bool }

// poll is Device.poll for the goroutine's next work.
func (p *pace) poll(d *Device, arrived func() bool) bool {
	return d.poll(arrived) || p.pollOn(d, arrived)
}

// pollOn follows a Device.poll that was in vain.
func (p *pace) pollOn(d *Device, arrived func() bool) bool {
	return p.busy && !d.info.HostCPU && spin.Until(busyPollTime-pollTime, arrived)
}

// sleep calls wait, which returns with that work.
func (p *pace) sleep(wait func()) {
	since := clock.Now()
	wait()
	p.busy = clock.Now()-since < busyPollTime && goruntime.GOMAXPROCS(0) >= SpareCores
}

// idle is the launcher's turn when it has nothing to do. It returns when that may have changed.
func (l *launcher) idle() {
	d, s := l.device, &l.streams
	full := l.loaded.Len() > 0 || l.replayed.Len() > 0 && l.needsRoom == nil
	s.enqueuing.Lock()
	s.seal(d)
	s.enqueuing.Unlock()
	d.settings.Executor.Idle()
	if !full && l.watch(s.sealed) {
		d.reap(s.sealed)
		s.sealed = nil
	}
	d.drained.Store(!full)
	s.handOver(d)
	if full {
		d.inbox.wait(true)
	} else if !l.pollInbox() {
		l.pace.sleep(func() { d.inbox.wait(false) })
	}
	d.drained.Store(false)
}

// pollInbox reports whether mail came soon, or soon after the device's work has ended if it is about to.
func (l *launcher) pollInbox() bool {
	d := l.device
	for {
		ending := d.ending.Load()
		if l.pace.poll(d, d.inbox.urgent.Load) {
			return true
		}
		if !ending || d.info.HostCPU {
			return false
		}
	}
}

// watch reports whether a batch, which may be nil, has ended before any mail came. The launcher may then
// reap it: batches end in order, and the reaper has none.
func (l *launcher) watch(b *batch) bool {
	d := l.device
	if b == nil || d.info.HostCPU || d.hostTimed || d.unreaped.Load() > 0 {
		return false
	}
	limit := d.pollTimes().watch
	if b.expected >= limit {
		return false
	}
	d.activity.add(b)
	defer d.activity.removeFirst()
	ended := false
	spin.Until(limit, func() bool {
		ended = d.allHappened(b.fences)
		return ended || d.inbox.urgent.Load()
	})
	return ended
}

// pollTail reports whether a batch has ended while the reaper polled for it.
//
// When a program waits for a longer stretch of work, the reaper, the waiter and then the launcher would wake one after
// another, and each can take 100 µs. So near the expected end of all the work the reaper stays awake, and rouses the other two.
func (d *Device) pollTail(b *batch, p pace) bool {
	ended := func() bool { return d.allHappened(b.fences) }
	if d.poll(ended) {
		return true
	}
	left, times := time.Duration(d.backlog.Load()), d.pollTimes()
	if d.info.HostCPU || left > times.tail || len(b.jobs) == 0 || !d.drained.Load() && !d.ending.Load() {
		return b.expected < busyPollTime && p.pollOn(d, ended)
	}
	if left > times.rouse && spin.Until(left-times.rouse, ended) {
		return true
	}
	if !d.ending.Swap(true) {
		d.settings.Executor.Ending(b.jobs[len(b.jobs)-1])
		d.inbox.rouse()
	}
	return spin.Until(max(rouseTime, min(left, times.rouse))+left/2, ended)
}
