package driver

import (
	"time"
	"unsafe"
)

// EventFlags say what an event is for.
type EventFlags uintptr

const (
	eventBlockingSync  EventFlags = 0x1
	eventDisableTiming EventFlags = 0x2

	// ForWaiting puts a waiting thread to sleep, where the default would spin.
	ForWaiting = eventBlockingSync | eventDisableTiming
	// ForPolling raises no interrupt, so a thread that waits for it spins.
	ForPolling = eventDisableTiming
	// ForTiming takes a timestamp, which makes recording three times as slow.
	ForTiming EventFlags = 0
)

// Event is a point in a stream. Any number of goroutines may poll it or wait for it.
type Event struct {
	handle [1]uintptr // an array, so that it serves as an argument list without allocating
}

// NewEvent returns an event that has not been recorded.
func NewEvent(flags EventFlags) (*Event, error) {
	e := new(Event)
	if err := check("cuEventCreate", cuEventCreate.Call(uintptr(unsafe.Pointer(&e.handle)), uintptr(flags))); err != nil {
		return nil, err
	}
	return e, nil
}

// Destroy frees the event, whether or not it has happened.
func (e *Event) Destroy() { cuEventDestroy.Call(e.handle[:]...) }

// Done reports whether the event has happened.
func (e *Event) Done() (bool, error) {
	result := cuEventQuery.Call(e.handle[:]...)
	if Status(result) == notReady {
		return false, nil
	}
	return Status(result) == 0, lost("cuEventQuery", result)
}

// Wait returns once the event has happened.
func (e *Event) Wait() error {
	return lost("cuEventSynchronize", cuEventSynchronize.Call(e.handle[:]...))
}

// Since returns the time between two events ForTiming, which have both happened.
func (e *Event) Since(start *Event) (time.Duration, error) {
	var milliseconds float32
	result := cuEventElapsedTime.Call(uintptr(unsafe.Pointer(&milliseconds)), start.handle[0], e.handle[0])
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), check("cuEventElapsedTime", result)
}
