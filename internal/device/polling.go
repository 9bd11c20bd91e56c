package device

import (
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

// A Poller is a Stream that also has events which only polling can wait for. An event that can wake a sleeping
// thread interrupts a core when it happens. In a virtual machine, a launcher that polled such events was seen to stall for 30 µs at each.
type Poller interface {
	// RecordPolled is Record for such an event.
	RecordPolled() (Event, error)
}

// RecordPolled is a stream's Record, for an event that is expected soon, or that only other streams wait for.
func RecordPolled(s Stream) (Event, error) {
	if poller, is := s.(Poller); is {
		return poller.RecordPolled()
	}
	return s.Record()
}

const (
	// spinTime covers a short kernel, which ends sooner than a thread can sleep and wake.
	spinTime = 100 * time.Microsecond
	// A pause is this fraction of the wait so far, which bounds how late the wait ends.
	pauseDivisor = 16
	longestPause = time.Millisecond
)

// Poll waits for an event whose driver would occupy a core for the whole wait.
func Poll(e Event) error {
	start := clock.Now()
	for {
		if done, err := e.Done(); done || err != nil {
			return err
		}
		if waited := clock.Now() - start; waited > spinTime {
			pause(min(waited/pauseDivisor, longestPause))
		}
	}
}
