package fakedevice

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/clock"
)

// streamDepth is more than the pipeline ever enqueues.
const streamDepth = 1 << 14

type stream struct {
	context  *context
	commands chan func()
	stopped  chan struct{}
	release  func()

	holding *error
	held    capture
}

func (c *context) NewStream() (device.Stream, error) {
	if err := c.step(NewStream); err != nil {
		return nil, err
	}
	s := &stream{context: c, commands: make(chan func(), streamDepth), stopped: make(chan struct{}), release: c.driver.acquire()}
	go func() {
		defer close(s.stopped)
		for command := range s.commands {
			command()
		}
	}()
	return s, nil
}

func (s *stream) Close() {
	close(s.commands)
	<-s.stopped
	s.release()
}

func (s *stream) enqueue(op Op, command func()) error {
	if s.holding != nil {
		s.held.commands = append(s.held.commands, heldCommand{op, command, s.holding})
		s.held.count++
		return nil
	}
	s.flush()
	return s.start(op, command)
}

func (s *stream) start(op Op, command func()) error {
	err := s.context.step(op)
	if err == nil {
		s.commands <- command
	}
	return err
}

func (s *stream) Upload(dst device.Mem, offset int, src []byte) error {
	to := s.context.contents(dst)[offset:][:len(src)]
	return s.enqueue(Upload, func() { copy(to, src) })
}

func (s *stream) Download(dst []byte, src device.Mem, offset int) error {
	from := s.context.contents(src)[offset:][:len(dst)]
	return s.enqueue(Download, func() { copy(dst, from) })
}

func (s *stream) Copy(dst, src device.Place) error {
	op := Gather
	to := s.context.contents(dst.Mem)
	from := s.context.contents(src.Mem)
	if dst.Host != nil {
		op, to = Download, dst.Host
	} else if src.Host != nil {
		op, from = Upload, src.Host
	}
	return s.enqueue(op, func() {
		packed := make([]byte, src.Len())
		box.Pack(packed, from, src.Layout)
		box.Unpack(to, dst.Layout, packed)
	})
}

func (s *stream) Fill(dst device.Place, word uint32) error {
	to := s.context.contents(dst.Mem)
	return s.enqueue(Launch, func() {
		box.Unpack(to, dst.Layout, slices.Repeat(binary.NativeEndian.AppendUint32(nil, word), dst.Len()/4+1))
	})
}

func (s *stream) Clear(dst device.Mem, offset, bytes int) error {
	to := s.context.contents(dst)[offset:][:bytes]
	return s.enqueue(Clear, func() { clear(to) })
}

func (s *stream) Launch(k device.Kernel, l *device.Launch) error {
	return s.launch(k.(*entry), l, new(timer))
}

func (s *stream) LaunchTimed(k device.Kernel, l *device.Launch) (device.Timer, error) {
	t := new(timer)
	if err := s.launch(k.(*entry), l, t); err != nil {
		return nil, err
	}
	t.release = s.context.driver.acquire()
	return t, nil
}

func (s *stream) StartTimer() (device.Stopwatch, error) {
	w := &stopwatch{timer: timer{release: s.context.driver.acquire()}, stream: s}
	s.flush()
	s.commands <- func() { w.started = time.Now() }
	return w, nil
}

type stopwatch struct {
	timer
	stream  *stream
	started time.Time
}

func (w *stopwatch) Stop() error {
	w.stream.flush()
	w.stream.commands <- func() { w.stop(w.stream.context, w.started) }
	return nil
}

func (t *timer) stop(c *context, started time.Time) {
	t.ended = clock.Now()
	t.elapsed = c.driver.counted(time.Since(started))
	if c.driver.Took != nil {
		t.elapsed = c.driver.Took(c.index)
	}
}

func (s *stream) launch(k *entry, l *device.Launch, t *timer) error {
	c := s.context
	items := l.Range[0] * l.Range[1] * l.Range[2]
	args := make([][]byte, len(l.Args))
	for i, arg := range l.Args {
		args[i] = slices.Clone(arg.Value)
		if arg.Value == nil {
			args[i] = c.contents(arg.Mem)
		}
	}
	return s.enqueue(Launch, func() {
		start := time.Now()
		if err := c.step(Run); err != nil {
			c.lost.CompareAndSwap(nil, new(fmt.Errorf("%w: %w", device.ErrLost, err)))
			return
		}
		k.body(items, args)
		t.stop(c, start)
	})
}

func (s *stream) Record() (device.Event, error) {
	err, happened := s.context.step(Record), make(chan struct{})
	s.flush()
	s.commands <- func() { close(happened) }
	if err != nil {
		<-happened
		return nil, err
	}
	return &event{s.context, happened, s.context.driver.acquire()}, nil
}

func (s *stream) Await(e device.Event) error {
	s.commands <- func() { <-e.(*event).happened }
	return nil
}

type event struct {
	context  *context
	happened chan struct{}
	release  func()
}

func (e *event) Done() (bool, error) {
	select {
	case <-e.happened:
		return true, e.context.fault()
	default:
		return false, nil
	}
}

func (e *event) Wait() error {
	<-e.happened
	return e.context.fault()
}

func (e *event) Release() { e.release() }

type timer struct {
	elapsed, ended time.Duration
	release        func()
}

func (t *timer) Elapsed() (time.Duration, error) { return t.elapsed, nil }

func (t *timer) Ended() (time.Duration, error) { return t.ended, nil }

func (t *timer) Release() { t.release() }
