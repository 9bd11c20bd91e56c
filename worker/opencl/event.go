package opencl

import (
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/internal/support/clock"
)

// event is a marker in a stream that has been flushed, so it happens without further calls.
type event struct {
	driver.Event
	// driverSpins is set for a GPU, whose driver would occupy a core for the whole wait.
	driverSpins bool
}

func (e *event) Wait() error {
	if !e.driverSpins {
		return e.Event.Wait()
	}
	return device.Poll(e)
}

// timer is a command, and the host's time when it was enqueued. That ties the device's clock to the host's.
type timer struct {
	driver.Event
	enqueued time.Duration
	// rest is the second launch of a range that is split.
	rest  driver.Event
	split bool
}

func (t *timer) Elapsed() (time.Duration, error) { return t.withRest(t.Event.Elapsed()) }

// withRest extends a time that ends with the first command to the end of the second.
func (t *timer) withRest(first time.Duration, err error) (time.Duration, error) {
	if err != nil || !t.split {
		return first, err
	}
	more, err := t.rest.Since(t.Event)
	return first + more, err
}

func (t *timer) Release() {
	t.Event.Release()
	if t.split {
		t.rest.Release()
	}
}

func (t *timer) Ended() (time.Duration, error) {
	turnaround, err := t.withRest(t.Turnaround())
	return t.enqueued + turnaround, err
}

// stopwatch times a library's work between two markers, because a library does not give out the events of all its commands.
type stopwatch struct {
	queue   driver.Queue
	start   driver.Event
	end     timer
	stopped bool
}

func (w *stopwatch) Stop() (err error) {
	w.end.enqueued = clock.Now()
	w.end.Event, err = w.queue.Marker()
	w.stopped = err == nil
	return err
}

func (w *stopwatch) Elapsed() (time.Duration, error) { return w.end.Since(w.start) }

func (w *stopwatch) Ended() (time.Duration, error) { return w.end.Ended() }

func (w *stopwatch) Release() {
	w.start.Release()
	if w.stopped {
		w.end.Release()
	}
}
