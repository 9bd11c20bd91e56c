package opencl

import (
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/internal/support/clock"
)

// stream is an in-order command queue. On a GPU it is two that take turns, because a launch
// on a queue that can time it costs NVIDIA's driver an eighth more.
type stream struct {
	context *context
	// queue takes the next command. It is one of the other two, which may be the same.
	queue, plain, profiled driver.Queue
	// exposed says that a library has been given profiled, which then takes every command.
	exposed bool
	// takesTurns says that the driver needs what turns.go does.
	takesTurns bool
	images     imagePool
}

func (c *context) NewStream() (device.Stream, error) {
	profiled, err := c.handle.NewQueue(true)
	if err != nil {
		return nil, err
	}
	plain := profiled
	if !c.device.CPU {
		if plain, err = c.handle.NewQueue(false); err != nil {
			profiled.Release()
			return nil, err
		}
	}
	return &stream{context: c, queue: plain, plain: plain, profiled: profiled, takesTurns: needsTurns(c.device)}, nil
}

// use sends later commands to one of the queues, behind those so far.
func (s *stream) use(queue driver.Queue) error {
	if queue == s.queue || s.exposed {
		return nil
	}
	soFar, err := s.Record()
	if err != nil {
		return err
	}
	defer soFar.Release()
	if err = queue.Barrier(soFar.(*event).Event); err == nil {
		s.queue = queue
	}
	return err
}

// expose falls back on waiting, for it cannot fail: the library is about to enqueue.
func (s *stream) expose() {
	if s.use(s.profiled) != nil {
		_ = s.queue.Finish() // a lost device shows again at the next call
	}
	s.queue, s.exposed = s.profiled, true
}

// Close waits for the commands, so that the staging memory that they use can be freed next.
func (s *stream) Close() {
	_ = s.queue.Finish() // fails only on a lost device
	if s.takesTurns {
		s.leaveTurns()
	}
	s.images.trim(0, 0)
	s.profiled.Release()
	if s.plain != s.profiled {
		s.plain.Release()
	}
}

func (s *stream) Upload(dst device.Mem, offset int, src []byte) error {
	if len(src) == 0 {
		return nil
	}
	if !s.context.staging.contain(src) {
		return errNotStaging
	}
	if err := s.queue.Write(driver.Buffer(dst), offset, src); err != nil {
		return fmt.Errorf("uploading %d bytes at offset %d: %w", len(src), offset, err)
	}
	return nil
}

func (s *stream) Download(dst []byte, src device.Mem, offset int) error {
	if len(dst) == 0 {
		return nil
	}
	if !s.context.staging.contain(dst) {
		return errNotStaging
	}
	if err := s.queue.Read(dst, driver.Buffer(src), offset); err != nil {
		return fmt.Errorf("downloading %d bytes at offset %d: %w", len(dst), offset, err)
	}
	return nil
}

func (s *stream) Copy(dst, src device.Place) error {
	for _, host := range [][]byte{dst.Host, src.Host} {
		if host != nil && !s.context.staging.contain(host) {
			return errNotStaging
		}
	}
	return s.queue.Copy(dst, src)
}

// Fill copies the first row to the others, because OpenCL fills only adjacent bytes.
func (s *stream) Fill(dst device.Place, word uint32) error {
	if err := s.fillRun(dst.Mem, dst.Offset, dst.Size[box.Columns], word); err != nil {
		return err
	}
	return device.Repeat(s, dst, box.Rows, 1)
}

func (s *stream) Clear(dst device.Mem, offset, bytes int) error {
	return s.fillRun(dst, offset, bytes, 0)
}

// fillReach is how far into a buffer a fill may go. NVIDIA's driver counts its patterns from the buffer's start in 31 bits.
const fillReach = 1 << 30

// fillRun fills adjacent bytes. It gets at those that are out of reach through sub-buffers.
func (s *stream) fillRun(block device.Mem, offset, bytes int, word uint32) (err error) {
	for end := offset + bytes; offset < end && err == nil; {
		origin := offset / fillReach * fillReach
		upTo := min(end, origin+fillReach)
		part := block
		if origin > 0 {
			if part, err = s.context.Part(block, origin, upTo-origin); err != nil {
				return err
			}
		}
		err = s.queue.Fill(driver.Buffer(part), offset-origin, upTo-offset, word)
		offset = upTo
	}
	return err
}

func (s *stream) Launch(k device.Kernel, l *device.Launch) error {
	if err := s.use(s.plain); err != nil {
		return err
	}
	_, err := k.(*function).launch(s, l, false)
	return err
}

func (s *stream) LaunchTimed(k device.Kernel, l *device.Launch) (device.Timer, error) {
	if err := s.use(s.profiled); err != nil {
		return nil, err
	}
	enqueued := clock.Now()
	t, err := k.(*function).launch(s, l, true)
	if err != nil {
		return nil, err
	}
	t.enqueued = enqueued
	return &t, nil
}

func (s *stream) Handles() (h device.Handles) {
	s.expose()
	h.Stream, h.Context, h.Device = s.queue.Handles(s.context.handle)
	return h
}

func (s *stream) StartTimer() (device.Stopwatch, error) {
	s.expose()
	start, err := s.queue.Marker()
	if err != nil {
		return nil, err
	}
	return &stopwatch{queue: s.queue, start: start}, nil
}

func (s *stream) Record() (device.Event, error) {
	marker, err := s.queue.Marker()
	if err == nil {
		if err = s.queue.Flush(); err == nil {
			return &event{Event: marker, driverSpins: !s.context.device.CPU}, nil
		}
		marker.Release()
	}
	_ = s.queue.Finish() // fails only on a lost device, which runs nothing more
	return nil, err
}

func (s *stream) Await(e device.Event) error { return s.queue.Barrier(e.(*event).Event) }
