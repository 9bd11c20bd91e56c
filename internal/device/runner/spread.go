package runner

import (
	"slices"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

const (
	// streamCount is the most streams that a device opens. Only kernels that leave most of it free ask for more than
	// baseStreams. Library functions stay on those, because each stream needs handles and a workspace of its own.
	streamCount = graph.MaxStreams
	baseStreams = 4
	// tinyRun is the time below which a kernel gains less from another stream than the events cost.
	tinyRun = 12 * time.Microsecond
	// emptyRun is as long as a kernel that does nothing may be measured at.
	emptyRun = 6 * time.Microsecond
)

// tail is the latest job on a stream.
type tail struct {
	task graph.Ref
	// number counts the device's jobs up to this one.
	number int
	tiny   bool
	// beside is how many more jobs run at once on its account than on baseStreams alone.
	beside int
}

// widthOf returns how many launches like this one the device could run at once. It is 0 for no launch.
func (d *Device) widthOf(launch *device.Launch) int {
	if launch == nil {
		return 0
	}
	if d.hostTimed {
		return 1
	}
	width := d.info.WorkItems
	for _, items := range launch.Range[:launch.Dims] {
		width /= max(1, items)
	}
	return max(1, width)
}

func (j *Job) tiny() bool { return j.Brief && j.Run < tinyRun }

// spreads reports whether the job is worth running beside others like it.
func (j *Job) spreads() bool { return j.width > 1 && !j.tiny() }

// pick returns the stream for a job whose predecessors' streams are in s.predecessors. A chain
// stays on one stream, where order is free, and independent work spreads out.
func (s *streams) pick(d *Device, job *Job, enqueued int) int {
	// Jobs end in the order in which they were enqueued.
	ended := s.started - enqueued
	switch {
	case enqueued == 0 || d.hostTimed:
		s.next = 0
		return 0
	case job.spreads():
		return s.pickAmong(min(max(baseStreams, job.width), streamCount), job, ended)
	case len(s.predecessors) > 0:
		first := s.predecessors[0].Index()
		// Tiny jobs gather on stream 0. The chains that they begin must not all stay there.
		crowded := first == 0 && s.lastTiny > ended && !job.tiny()
		if crowded || first >= baseStreams && job.CallsLibrary() {
			return s.pickAmong(baseStreams, job, ended)
		}
		return first
	case job.tiny() && (s.tails[0].tiny || s.tails[0].number <= ended):
		return 0
	}
	s.next = (s.next + 1) % baseStreams
	return s.next
}

// pickAmong returns one of the first streams: one that ends with a predecessor, or else one that is idle or has rested longest.
func (s *streams) pickAmong(count int, job *Job, ended int) int {
	preds := job.Task.LivePreds()
	for _, stream := range s.predecessors {
		if i := stream.Index(); i < count && slices.Contains(preds, s.tails[i].task) {
			return i
		}
	}
	oldest := 0
	for i, last := range s.tails[:count] {
		if last.number <= ended {
			return i
		}
		if last.number < s.tails[oldest].number {
			oldest = i
		}
	}
	if len(s.predecessors) > 0 {
		// There are more chains than streams. A chain keeps its stream, unless that has just been used.
		if i := s.predecessors[0].Index(); i < count && s.started-s.tails[i].number >= count/2 {
			return i
		}
	}
	return oldest
}

// note records a job whose commands are on a stream.
func (s *streams) note(job *Job, index int) {
	s.started++
	s.tails[index] = tail{task: job.Task.Ref(), number: s.started, tiny: job.tiny()}
	if index >= baseStreams-1 && job.spreads() {
		s.tails[index].beside = 1
	}
	if index == 0 && job.tiny() {
		s.lastTiny = s.started
	}
	if job.Brief && !job.CallsLibrary() {
		s.streak++
	} else {
		s.streak = 0
	}
	if job.Captured {
		s.extendCapture(job)
	}
}

// abreast returns how many of the enqueued jobs should be running at once, which is at least 1.
func (s *streams) abreast(enqueued int) int {
	count := 1
	for _, last := range &s.tails {
		if last.number > s.started-enqueued {
			count += last.beside
		}
	}
	return count
}
