package cuda

import (
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

type stream struct {
	context *context
	// queue is reached through direct, unless nothing can be held.
	queue *driver.Stream

	batch driver.Batch

	holding *error
	held    capture
	// heldSoFar counts the commands of the capture, and capturing says that one is open.
	// interrupted says that some of it has been started, or that a command has passed it by.
	heldSoFar              int
	capturing, interrupted bool

	// uploads go ahead of the held commands.
	uploads []heldUpload

	graphs graphCache
	chains [chainLengths]chain
	sides  [sideQueues]*driver.Stream
	loops  loops
	movers [len(moverKinds)]*function
}

func (s *stream) Upload(dst device.Mem, offset int, src []byte) error {
	if len(src) == 0 {
		return nil
	}
	return s.direct().Upload(uintptr(dst)+uintptr(offset), src)
}

func (s *stream) Download(dst []byte, src device.Mem, offset int) error {
	if len(dst) == 0 {
		return nil
	}
	return s.direct().Download(dst, uintptr(src)+uintptr(offset))
}

func (s *stream) Copy(dst, src device.Place) error {
	if tooWide(dst, src) {
		return byRows(dst, src, s.Copy)
	}
	if dst.Host != nil || src.Host != nil {
		return s.direct().Copy(dst, src)
	}
	if moved, err := s.move(dst, src, 0); moved {
		return err
	}
	if s.holding == nil {
		return s.direct().Copy(dst, src)
	}
	s.hold(driver.CopyNode(dst, src), nil, dst.Mem+device.Mem(dst.Offset), src.Mem+device.Mem(src.Offset))
	return nil
}

func (s *stream) Fill(dst device.Place, word uint32) error {
	if tooWide(dst, dst) {
		return byRows(dst, dst, func(row, _ device.Place) error { return s.Fill(row, word) })
	}
	if moved, err := s.move(dst, device.Place{}, word); moved {
		return err
	}
	node := driver.PlaneFillNode(dst, word)
	if s.holding == nil {
		return s.direct().Run(&node)
	}
	s.hold(node, nil, dst.Mem+device.Mem(dst.Offset))
	return nil
}

func (s *stream) Clear(dst device.Mem, offset, bytes int) error {
	if moved, err := s.move(device.Run(dst, offset, bytes), device.Place{}, 0); moved {
		return err
	}
	node := driver.ClearNode(uintptr(dst)+uintptr(offset), bytes)
	if s.holding == nil {
		return s.direct().Run(&node)
	}
	s.hold(node, nil, dst+device.Mem(offset))
	return nil
}

func (s *stream) Launch(k device.Kernel, l *device.Launch) error {
	f := k.(*function).variantFor(l)
	atOnce := s.holding == nil || f.cooperation != compile.Independent || l.Cluster != [3]int{} // a graph's nodes are ordinary launches
	if atOnce {
		s.direct()
	}
	if err := f.prepare(s, l); err != nil {
		return err
	}
	if atOnce {
		return f.enqueue(s.queue)
	}
	s.hold(driver.KernelNode(f.handle, f.shape.grid, f.shape.block, f.request.shared, f.params.pointers), f)
	for i := range l.Args {
		s.held.blocks.add(uint64(l.Args[i].Mem))
	}
	return nil
}

func (s *stream) LaunchTimed(k device.Kernel, l *device.Launch) (device.Timer, error) {
	// Prepared first, so that an idle device does not count the host's time.
	f := k.(*function).variantFor(l)
	s.direct()
	if err := f.prepare(s, l); err != nil {
		return nil, err
	}
	t, err := s.context.newTimer()
	if err != nil {
		return nil, err
	}
	if err = s.queue.Record(t.start); err == nil {
		err = f.enqueue(s.queue)
	}
	if err == nil {
		err = s.queue.Record(t.end)
	}
	if err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

func (s *stream) Handles() device.Handles {
	primary, gpu := s.context.primary.Handles()
	return device.Handles{Stream: s.direct().Handle(), Context: primary, Device: gpu}
}

func (s *stream) StartTimer() (device.Stopwatch, error) {
	s.direct()
	t, err := s.startTimer()
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (s *stream) startTimer() (*timer, error) {
	t, err := s.context.newTimer()
	if err != nil {
		return nil, err
	}
	if err := s.queue.Record(t.start); err != nil {
		t.Release()
		return nil, err
	}
	t.queue = s.queue
	return t, nil
}

func (s *stream) Record() (device.Event, error) { return s.record(&s.context.events) }

func (s *stream) RecordPolled() (device.Event, error) { return s.record(&s.context.polledEvents) }

func (s *stream) record(from *eventPool) (device.Event, error) {
	queue := s.direct()
	e, err := from.get()
	if err == nil {
		if err = queue.Record(e.Event); err == nil {
			return e, nil
		}
		e.Release()
	}
	_ = queue.Finish() // fails only on a lost device, which runs nothing more
	return nil, err
}

// Await leaves the held commands held. They then wait too, which is safe because the event is behind none of them.
func (s *stream) Await(e device.Event) error { return s.queue.Await(e.(*event).Event) }

func (s *stream) Close() {
	s.graphs.close()
	for i := range s.chains {
		s.chains[i].Destroy()
	}
	s.loops.close()
	for _, side := range s.sides {
		if side != nil {
			side.Destroy()
		}
	}
	s.queue.Destroy()
}
