package runner

import (
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

const (
	streamCount = 4
	// maxBatch is how many short kernels share one event.
	maxBatch = 64
)

// batch is jobs whose end the reaper learns at once.
type batch struct {
	jobs []*Job
	// fences mark the end of the jobs, and links order one stream behind another.
	fences, links []device.Event
	// timer, if not nil, is for all the jobs, which were a capture.
	timer device.Timer
}

var spareBatches = sync.Pool{New: func() any { return new(batch) }}

// streams are a device's kernel streams, and the batch being filled.
type streams struct {
	// The launcher holds enqueuing while it enqueues, and so does a build that prepares a stream for
	// a library. warmingUp guards the last stream instead. Nobody holds both.
	enqueuing, warmingUp sync.Mutex
	all                  [streamCount + 1]device.Stream
	calls                [streamCount + 1]*libcall.Call

	// Only the launcher uses these.
	used            [streamCount]bool // since the last fence
	next            int
	predecessors    []graph.Stream
	filling, sealed *batch
	capture         capture
}

func (s *streams) batch() *batch {
	if s.filling == nil {
		s.filling = spareBatches.Get().(*batch)
	}
	return s.filling
}

// choose returns a stream that runs a job after its unfinished predecessors. A
// chain stays on one stream, where order is free, and independent work spreads out.
func (s *streams) choose(d *Device, job *Job, idle bool) (chosen int, err error) {
	behind := s.behind(job)
	if len(s.predecessors) > 0 {
		return s.predecessors[0].Index(), s.order(behind, s.predecessors[0].Index())
	}
	s.next = (s.next + 1) % streamCount
	if idle || d.hostTimed {
		s.next = 0
	}
	if err := s.open(d, s.next); err != nil {
		return 0, err
	}
	return s.next, s.order(behind, s.next)
}

// behind has a bit for each stream that a job must follow. It leaves the streams of the job's predecessors in s.predecessors.
func (s *streams) behind(job *Job) uint8 {
	behind := job.claim.Streams()
	s.predecessors = job.Task.Streams(s.predecessors[:0])
	for _, stream := range s.predecessors {
		behind |= 1 << stream.Index()
	}
	return behind
}

func (s *streams) order(behind uint8, chosen int) (err error) {
	for other := 0; other < streamCount && err == nil; other++ {
		if behind&(1<<other) != 0 && other != chosen {
			err = s.link(other, chosen)
		}
	}
	return err
}

func (s *streams) open(d *Device, index int) error {
	if s.all[index] != nil {
		return nil
	}
	stream, err := d.context.NewStream()
	if err == nil {
		s.all[index] = stream
	}
	return err
}

// call returns an open stream as library functions see it.
func (s *streams) call(d *Device, index int) *libcall.Call {
	if s.calls[index] == nil {
		s.calls[index] = libcall.New(d.context, s.all[index].(device.Exposed), d.info.MaxAlloc, statusSlots)
	}
	return s.calls[index]
}

func (s *streams) link(first, then int) error {
	event, err := s.all[first].Record()
	if err != nil {
		return err
	}
	b := s.batch()
	b.links = append(b.links, event)
	s.used[then] = true
	return s.all[then].Await(event)
}

func (s *streams) launch(job *Job, index int, launch *device.Launch) error {
	if !job.Timed {
		return s.all[index].Launch(job.Kernel.compiled, launch)
	}
	timer, err := s.all[index].LaunchTimed(job.Kernel.compiled, launch)
	if err == nil {
		job.timer = timer
	}
	return err
}

// add puts an enqueued job in the batch. A job that may be long ends the batch, so that its end is reported at once.
func (s *streams) add(d *Device, job *Job, index int) {
	b := s.batch()
	b.jobs = append(b.jobs, job)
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
	for i, used := range s.used {
		if !used {
			continue
		}
		if event, err := s.all[i].Record(); err != nil {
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

func (s *streams) close() {
	for i, stream := range s.all {
		if s.calls[i] != nil {
			s.calls[i].Close()
		}
		if stream != nil {
			stream.Close()
		}
	}
}
