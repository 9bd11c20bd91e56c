package diagnose

import (
	"slices"
	"time"
)

// gapResolution bounds how often a gap is cut. Otherwise each idle lane would have one for every task that ran beside it.
const gapResolution = 1000

// lane is a worker, a stand-in or a stream during the sweep.
type lane struct {
	index   int32
	device  *device
	running int
	// standsIn says that its tasks have a worker's place. It has no gaps, and is not among its device's lanes.
	standsIn bool
	// since is when its open gap began, and elapsed is the device's at that time.
	since   time.Duration
	elapsed Times
	gaps    []Gap
}

func (s *idleness) releaseTask(l *lane, task int32, _ time.Duration) {
	d := l.device
	d.blocked--
	d.ready++
	if s.isFirst[task] {
		d.readyFirsts++
	}
}

func (s *idleness) startTask(l *lane, task int32, at time.Duration) {
	if l.running == 0 && !l.standsIn {
		s.cutGap(l, at)
	}
	d := l.device
	l.running++
	d.running++
	d.ready--
	d.upcoming = d.upcoming[1:]
	if s.isFirst[task] {
		d.readyFirsts--
	}
}

func (l *lane) endTask(_ int32, at time.Duration) {
	l.running--
	l.device.running--
	l.since, l.elapsed = at, l.device.elapsed
}

func (l *lane) pauseTask(int32, time.Duration) {
	l.device.running--
	l.device.paused++
}

func (l *lane) resumeTask(int32, time.Duration) {
	l.device.running++
	l.device.paused--
}

func (s *idleness) cutGaps(d *device, at time.Duration) {
	for _, l := range d.lanes {
		if l.running == 0 {
			s.cutGap(l, at)
		}
	}
}

// cutGap ends an idle lane's gap, and opens another.
func (s *idleness) cutGap(l *lane, at time.Duration) {
	if at <= l.since {
		return
	}
	d := l.device
	gap := Gap{Lane: l.index, Start: l.since, End: at}
	for r := range Reasons {
		if d.elapsed[r]-l.elapsed[r] > d.elapsed[gap.Reason]-l.elapsed[gap.Reason] {
			gap.Reason = r
		}
	}
	wasIdle := d.elapsed != l.elapsed // or else stand-ins had every place
	l.since, l.elapsed = at, d.elapsed
	if !wasIdle {
		return
	}
	gap.Data, gap.Task = s.gapCause(d, d.latest[gap.Reason])
	if n := len(l.gaps); n > 0 {
		if last := &l.gaps[n-1]; last.End == gap.Start && last.Reason == gap.Reason && last.Data == gap.Data {
			last.End, last.Task = gap.End, gap.Task
			return
		}
	}
	l.gaps = append(l.gaps, gap)
}

// gapCause returns the Data and Task of a gap with a cause.
func (s *idleness) gapCause(d *device, c cause) (data, task int32) {
	if c.reason != Dependency || c.next < 0 {
		return c.data, c.next
	}
	b := &d.lastCause
	if b.next != c.next {
		b.next, b.data = c.next, -1
		_, b.pred = Release(s.trace, &s.trace.Tasks[c.next])
		if b.pred >= 0 {
			if behind := s.conflicts.Behind(b.pred, c.next); len(behind) > 0 {
				b.data = behind[0]
			}
		}
	}
	return b.data, b.pred
}

func (s *idleness) gaps() []Gap {
	var lists [][]Gap
	for _, l := range s.lanes {
		if l != nil {
			lists = append(lists, l.gaps)
		}
	}
	return slices.Concat(lists...)
}
