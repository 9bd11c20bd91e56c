package driver

import "time"

const (
	eventExecutionStatus = 0x11D3
	profilingQueued      = 0x1280
	profilingStart       = 0x1282
	profilingEnd         = 0x1283
)

// Event is the end of a command. There are no callbacks: drivers run them on
// the caller's thread, and PoCL runs none for a command whose dependency failed.
type Event struct{ object }

// Release drops the event. Commands that wait for it still do.
func (e Event) Release() { e.release(api.releaseEvent) }

// Done reports whether the command has ended. Every error wraps device.ErrLost.
func (e Event) Done() (bool, error) {
	f := newFrame()
	defer f.release()
	s := f.call(e.object, api.getEventInfo, e.id, eventExecutionStatus, 4, address(&f.execution), 0)
	switch {
	case s != success:
		return true, s.eventErr("clGetEventInfo")
	case f.execution < success:
		return true, f.execution.eventErr("a command failed")
	case f.execution > success: // queued, submitted or running
		return false, nil
	}
	// By the specification only a wait makes the command's writes visible. It returns at once.
	return true, e.wait().eventErr("clWaitForEvents")
}

// Wait returns when the command has ended. GPU drivers spin meanwhile. Every error wraps device.ErrLost.
func (e Event) Wait() error {
	s := e.wait()
	if s != success {
		if _, cause := e.Done(); cause != nil {
			return cause
		}
	}
	return s.eventErr("clWaitForEvents")
}

func (e Event) wait() status {
	f := newFrame()
	defer f.release()
	f.handle = e.id
	s := f.call(e.object, api.waitForEvents, 1, address(&f.handle))
	flushOutput()
	return s
}

// Elapsed waits for the command, and returns how long it ran by the device's clock.
func (e Event) Elapsed() (time.Duration, error) {
	if err := e.Wait(); err != nil {
		return 0, err
	}
	start, err := e.timestamp(profilingStart)
	if err != nil {
		return 0, err
	}
	end, err := e.timestamp(profilingEnd)
	if err != nil {
		return 0, err
	}
	return max(0, time.Duration(end-start)), nil
}

// Turnaround returns how long after it was enqueued a command ended, which it must have.
func (e Event) Turnaround() (time.Duration, error) {
	queued, err := e.timestamp(profilingQueued)
	if err != nil {
		return 0, err
	}
	end, err := e.timestamp(profilingEnd)
	return max(0, time.Duration(end-queued)), err
}

// Since waits for the command, and returns how long after an earlier one of its queue it ended.
func (e Event) Since(earlier Event) (time.Duration, error) {
	if err := e.Wait(); err != nil {
		return 0, err
	}
	start, err := earlier.timestamp(profilingEnd)
	if err != nil {
		return 0, err
	}
	end, err := e.timestamp(profilingEnd)
	return max(0, time.Duration(end-start)), err
}

func (e Event) timestamp(which uintptr) (uint64, error) {
	f := newFrame()
	defer f.release()
	s := f.call(e.object, api.getEventProfilingInfo, e.id, which, 8, address(&f.nanoseconds), 0)
	return f.nanoseconds, s.commandErr("clGetEventProfilingInfo")
}
