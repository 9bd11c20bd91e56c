package fakedevice

import (
	"encoding/binary"
	"slices"

	"github.com/starling-go/starling/internal/device"
)

// capture is the commands that a stream holds back.
type capture struct {
	commands []heldCommand
	// count includes those that have been started early. If there are any, the capture is interrupted.
	count int
}

type heldCommand struct {
	op     Op
	run    func()
	failed *error
}

func (s *stream) Hold(failed *error) { s.holding = failed }

func (s *stream) HoldUpload(t device.Transfer, failed *error) {
	to := s.context.contents(t.Mem)[t.Offset:][:len(t.Host)]
	if err := s.start(Upload, func() { copy(to, t.Host) }); err != nil {
		*failed = err
	}
}

func (s *stream) Held() int { return s.held.count }

// accept asks the driver about each held command, and returns what runs those that it takes.
//
// That runs the latest command that is ready first, so that a missing edge shows at once.
func (s *stream) accept(order device.Branching) (run func()) {
	commands := s.held.commands
	s.held.commands = nil
	for i, c := range commands {
		if err := s.context.step(c.op); err != nil {
			*c.failed = err
			commands[i].run = func() {}
		}
	}
	predecessors := order.Predecessors(len(commands))
	return func() {
		done := make([]bool, len(commands))
		var runAfterPredecessors func(int)
		runAfterPredecessors = func(i int) {
			if done[i] {
				return
			}
			done[i] = true
			for _, before := range slices.Backward(predecessors[i]) {
				runAfterPredecessors(before)
			}
			commands[i].run()
		}
		for i := range slices.Backward(commands) {
			runAfterPredecessors(i)
		}
	}
}

// flush starts the held commands, one after another.
func (s *stream) flush() {
	if len(s.held.commands) > 0 {
		s.commands <- s.accept(device.Branching{})
	}
}

func (s *stream) interrupted() bool { return s.held.count != len(s.held.commands) }

func (s *stream) Play(order device.Branching, _ bool) device.Timer {
	if s.interrupted() {
		order = device.Branching{}
	}
	// These steps are only to be counted or stalled.
	if len(s.held.commands) > 0 {
		_ = s.context.step(Play)
	}
	if len(order.Branches) > 0 {
		_ = s.context.step(Branch)
	}
	s.commands <- s.accept(order)
	s.held = capture{}
	return nil
}

const wordBytes = 4

type turns struct {
	count   int
	ended   chan struct{}
	release func()
}

func (t *turns) Collect() int {
	<-t.ended
	t.release()
	return t.count
}

func (s *stream) Repeat(order device.Branching, until device.Condition, most int) device.Turns {
	if s.interrupted() || s.context.step(Repeat) != nil {
		return nil
	}
	run, stop := s.accept(order), s.context.contents(until.Stop)
	halt := make([]byte, wordBytes)
	if until.Halt != 0 {
		halt = s.context.contents(until.Halt)[:wordBytes]
	}
	s.held = capture{}
	t := &turns{ended: make(chan struct{}), release: s.context.driver.acquire()}
	s.commands <- func() {
		defer close(t.ended)
		for again := true; again; {
			run()
			t.count++
			again = t.count < most && binary.NativeEndian.Uint32(stop)|binary.NativeEndian.Uint32(halt) == 0
			clear(halt)
		}
	}
	return t
}
