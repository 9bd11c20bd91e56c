package runner

import (
	"time"

	"github.com/starling-go/starling/internal/support/spin"
)

const (
	// pollTime is how long the launcher, the reaper or a copier polls before it sleeps. Waking a locked thread takes about as long.
	pollTime = 50 * time.Microsecond
	// watchTime is how long an idle launcher waits for its own batch, which spares waking the reaper.
	watchTime = 250 * time.Microsecond
)

// poll reports whether done comes true within pollTime. It does not wait if that would take a core from the device itself.
func (d *Device) poll(done func() bool) bool { return !d.info.HostCPU && spin.Until(pollTime, done) }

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
	s.handOver(d)
	if full || !d.poll(d.inbox.urgent.Load) {
		d.inbox.wait(full)
	}
}

// watch reports whether a batch, which may be nil, has ended before any mail came. The launcher may then
// reap it: batches end in order, and the reaper has none.
func (l *launcher) watch(b *batch) bool {
	d := l.device
	if b == nil || d.info.HostCPU || d.hostTimed || d.unreaped.Load() > 0 {
		return false
	}
	var expected time.Duration
	for _, job := range b.jobs {
		expected += job.Run
	}
	ended := false
	return expected < watchTime && spin.Until(watchTime, func() bool {
		ended = d.allHappened(b.fences)
		return ended || d.inbox.urgent.Load()
	}) && ended
}
