package diagnose

import (
	"slices"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Device is how a device spent the run. Busy and all of Idle add up to the report's span.
// The CPU's times are means over its workers. Any other device is busy while one of its streams is.
type Device struct {
	Name string `json:"name"`
	// Lanes counts its workers or streams. Tasks counts all of its tasks, and OffWorkers those of them that
	// took no worker's place, such as cpu.Blocking ones, and so are no part of Busy.
	Lanes       int           `json:"lanes"`
	Tasks       int           `json:"tasks"`
	OffWorkers  int           `json:"offWorkers"`
	Busy        time.Duration `json:"busy"`
	Utilisation float64       `json:"utilisation"`
	Idle        Times         `json:"idle"`

	PeakBytes    int64 `json:"peakBytes"`
	Evictions    int   `json:"evictions"`
	EvictedBytes int64 `json:"evictedBytes"`
}

// device is a Device during the sweep.
type device struct {
	Device
	isCPU bool
	rank  int
	lanes []*lane
	// slots is how many tasks it takes to keep the device busy.
	slots int
	// blocked, ready and running count the device's submitted tasks that have not ended.
	// paused counts those that wait for nested groups, which are not running meanwhile.
	blocked, ready, running, paused int
	// readyFirsts counts the ready tasks that are their codelet's first, and beforeFirsts is the time that it was Queued with one.
	readyFirsts  int
	beforeFirsts time.Duration
	// tasks are those that ran on its lanes, in order of their start. upcoming is the part that has yet to.
	tasks, upcoming []int32

	// busy and idle are summed over slots, and so might overflow an integer.
	busy float64
	idle [Reasons]float64
	// awaited is the part of its idle time that went on each whole's transfers.
	awaited map[int32]float64
	// forMessages is the part that went on messages, and waits are the parts that went on dependencies.
	forMessages float64
	waits       []wait

	// explained marks the reasons that a finding accounts for, and madeTrips says that one is about its round trips.
	explained [Reasons]bool
	madeTrips bool

	// elapsed is how long each reason has held for its idle lanes, and latest is what it last concerned.
	// A gap's reason is the one whose time grew most, which costs nothing for a lane that stays idle.
	elapsed Times
	latest  [Reasons]cause
	// lastCause is the last answer of gapCause, because a task with many predecessors may be behind many gaps.
	lastCause struct{ next, data, pred int32 }
}

type cause struct {
	reason     Reason
	data, next int32
	message    bool
}

func (s *idleness) findDevices() {
	t := s.trace
	s.lanes = make([]*lane, len(t.Lanes))
	named := map[string]*device{}
	s.named = named
	for i, l := range t.Lanes {
		if l.Kind != tracefile.Worker && l.Kind != tracefile.Stream {
			continue
		}
		d := named[l.Device]
		if d == nil {
			d = &device{Device: Device{Name: l.Device}, rank: l.Rank, slots: 1, awaited: map[int32]float64{}}
			d.lastCause.next = -1
			for r := range Reasons { // where a lane's tasks overlap, another's gap may have had no reason
				d.latest[r] = cause{reason: r, data: -1, next: -1}
			}
			named[l.Device] = d
			s.devices = append(s.devices, d)
		}
		s.lanes[i] = &lane{index: int32(i), device: d, since: s.start}
		d.lanes = append(d.lanes, s.lanes[i])
		d.Lanes = max(d.Lanes, len(d.lanes))
		if l.Kind == tracefile.Worker {
			d.Lanes = max(d.Lanes, t.Workers) // one that never ran may have no lane
			d.slots = d.Lanes
			d.isCPU = true
		}
	}
	for i, l := range t.Lanes {
		if d := named[l.Device]; d != nil && l.Kind == tracefile.StandIn {
			s.lanes[i] = &lane{index: int32(i), device: d, standsIn: true}
		}
	}
	for _, level := range t.Memory {
		if d := named[level.Device]; d != nil {
			d.PeakBytes = max(d.PeakBytes, level.Bytes)
		}
	}
	for _, e := range t.Evictions {
		if d := named[t.Lanes[e.Lane].Device]; d != nil {
			d.Evictions++
			d.EvictedBytes += e.Bytes
		}
	}
}

// accountFor accounts for a time in which nothing changes.
func (s *idleness) accountFor(d *device, from, to time.Duration) {
	length := to - from
	free := max(0, d.slots-d.running)
	d.busy += float64(length) * float64(d.slots-free)
	if d.running >= d.Lanes {
		return
	}
	c := s.explain(d, d.ready)
	if c.reason == Queued && d.ready < free {
		// One ready task accounts for one worker. The others have nothing to start.
		rest := s.explain(d, 0)
		d.charge(s.trace, c, from, to, d.ready)
		d.charge(s.trace, rest, from, to, free-d.ready)
		if free > 2*d.ready {
			c = rest
		}
	} else {
		d.charge(s.trace, c, from, to, free)
	}
	long := length >= (s.end-s.start)/gapResolution
	if long {
		s.cutGaps(d, from)
	}
	d.elapsed[c.reason] += length
	d.latest[c.reason] = c
	if long {
		s.cutGaps(d, to)
	}
}

func (d *device) charge(t *tracefile.Trace, c cause, from, to time.Duration, slots int) {
	lost := float64(to-from) * float64(slots)
	d.idle[c.reason] += lost
	switch {
	case lost == 0:
	case c.message:
		d.forMessages += lost
	case c.reason == Queued && d.readyFirsts > 0:
		d.beforeFirsts += to - from
	case c.reason == Dependency && c.next >= 0:
		if len(d.waits) == 0 || d.waits[len(d.waits)-1].next != c.next {
			d.waits = append(d.waits, wait{next: c.next, from: from})
		}
		w := &d.waits[len(d.waits)-1]
		w.to = to
		w.lost += lost
	}
	if c.data >= 0 {
		d.awaited[t.Data[c.data].Whole] += lost / float64(d.slots)
	}
}

// explain says what a device with so many ready tasks is waiting for.
func (s *idleness) explain(d *device, ready int) cause {
	c := cause{data: -1, next: -1}
	if len(d.upcoming) > 0 {
		c.next = d.upcoming[0]
	}
	// With no task waiting anywhere, a copy is one that the program asked for, as in Wait.
	if ready > 0 || s.waiting == 0 && d.running == 0 {
		if x := s.copyFor(d, c.next); x != nil {
			c.reason, c.data = Transfer, x.Data
			return c
		}
	}
	switch {
	case s.buildsFor(d, c.next, ready):
		c.reason = Building
	case ready > 0:
		c.reason = Queued
	case d.blocked > 0:
		c.reason = Dependency
		if x := s.messageFor(c.next); x != nil {
			c = cause{reason: Transfer, data: x.Data, next: c.next, message: true}
		}
	case s.waiting > d.ready:
		c.reason = Elsewhere
	case d.paused > 0:
		c.reason = Nested
	case s.unsubmitted > 0 && len(s.building) > 0:
		c.reason = Building // the program is in Prepare, or in a Submit that loads a driver
	case s.unsubmitted > 0:
		c.reason = NothingSubmitted
	default:
		c.reason = Finishing
	}
	return c
}

// copyFor picks a transfer under way that holds a device up, by preference one of the next task's data.
func (s *idleness) copyFor(d *device, next int32) (found *tracefile.Transfer) {
	t := s.trace
	for _, i := range s.copying {
		x := &t.Transfers[i]
		if x.Message != nil {
			continue
		}
		link := &t.Lanes[x.Lane]
		held := heldUpBy(link)
		own := slices.Contains(held[:], d.Name)
		// Data from another device may be on its way through the host.
		if (own || tracefile.IsHost(link.Device)) && next >= 0 && x.Data >= 0 && s.conflicts.Touches(t.Tasks[next].Reads, x.Data) {
			return x
		}
		if own && found == nil {
			found = x
		}
	}
	return found
}

// messageFor returns a message under way that brings a task's data, or nil.
func (s *idleness) messageFor(task int32) *tracefile.Transfer {
	for _, i := range s.copying {
		if x := &s.trace.Transfers[i]; x.Message != nil && task >= 0 && s.conflicts.Touches(s.trace.Tasks[task].Reads, x.Data) {
			return x
		}
	}
	return nil
}

// buildsFor reports whether the device is building, or its ready task may be waiting to see if another's build succeeds.
func (s *idleness) buildsFor(d *device, next int32, ready int) bool {
	t := s.trace
	for _, i := range s.building {
		b := &t.Builds[i]
		if t.Lanes[b.Lane].Device == d.Name || ready > 0 && b.Codelet == t.Codelets[t.Tasks[next].Codelet] {
			return true
		}
	}
	return false
}

// summary takes each device's tasks from the table of codelets, so that the two agree. It also returns how many are no device's.
func (s *idleness) summary(codelets []Codelet) (list []Device, noDevice int) {
	list = []Device{}
	for _, c := range codelets {
		if d := s.named[c.Device]; d != nil {
			d.Tasks += c.Count
		} else {
			noDevice += c.Count
		}
	}
	for _, d := range s.devices {
		d.Busy = time.Duration(d.busy / float64(d.slots))
		if d.isCPU {
			d.OffWorkers = d.Tasks - len(d.tasks)
		}
		d.Utilisation = ratio(d.Busy, s.end-s.start)
		for r, lost := range d.idle {
			d.Idle[r] = time.Duration(lost / float64(d.slots))
		}
		list = append(list, d.Device)
	}
	return list, noDevice
}
