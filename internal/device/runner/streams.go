package runner

import (
	"math/bits"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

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
	small           smallCopies
	parcels         parcelRings
	faults          faults
	frames, tables  [streamCount]growingBlock

	// started counts the jobs so far, and lastTiny those up to the latest tiny one on stream 0.
	started, lastTiny int
	tails             [streamCount]tail

	capture  capture
	branches branches
	// streak counts the brief jobs in a row since the device was last idle.
	streak int
	// sampled is when a job last left a capture to be timed. waitsUntil is when the capture stops waiting for its next job, or 0.
	sampled, waitsUntil time.Duration
}

// choose returns a stream that runs a job after its unfinished predecessors. enqueued counts the jobs that have not ended.
func (s *streams) choose(d *Device, job *Job, enqueued int) (chosen int, err error) {
	behind := s.behind(job)
	chosen = s.pick(d, job, enqueued)
	if err := s.open(d, chosen); err != nil {
		return 0, err
	}
	return chosen, s.order(behind, chosen)
}

// behind has a bit for each stream that a job must follow. It leaves the streams of the job's predecessors in s.predecessors.
func (s *streams) behind(job *Job) uint32 {
	behind := job.claim.Streams()
	s.predecessors = job.Task.Streams(s.predecessors[:0])
	for _, stream := range s.predecessors {
		behind |= 1 << stream.Index()
	}
	return behind
}

func (s *streams) order(behind uint32, chosen int) error {
	err := s.followUploads(chosen)
	for others := behind &^ (1 << chosen); others != 0 && err == nil; others &= others - 1 {
		err = s.link(bits.TrailingZeros32(others), chosen)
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
	event, err := device.RecordPolled(s.all[first])
	if err != nil {
		return err
	}
	b := s.batch()
	b.links = append(b.links, event)
	s.used[then] = true
	return s.all[then].Await(event)
}

func (s *streams) launch(job *Job, index int, kernel device.Kernel, launch *device.Launch) error {
	if !job.Timed {
		return s.all[index].Launch(kernel, launch)
	}
	timer, err := s.all[index].LaunchTimed(kernel, launch)
	if err == nil {
		job.timer = timer
	}
	return err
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
	s.small.forgetUploads()
	s.small.staging.close()
	s.parcels.inputs.close()
	s.parcels.outputs.close()
	s.faults.close()
}
