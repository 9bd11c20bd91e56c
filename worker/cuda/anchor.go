package cuda

import (
	"time"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/support/clock"
)

// anchorLife keeps the driver's float32 milliseconds exact to well under a microsecond, and the clocks' drift small.
const anchorLife = time.Second

// anchor is an event whose time is known by both the device's clock and the host's.
type anchor struct {
	stream *driver.Stream
	event  *driver.Event
	at     time.Duration
}

// hostTime returns when an event happened.
func (a *anchor) hostTime(e *driver.Event) (time.Duration, error) {
	if a.at == 0 || clock.Now()-a.at > anchorLife {
		if err := a.renew(); err != nil {
			return 0, err
		}
	}
	since, err := e.Since(a.event)
	return a.at + since, err
}

// renew records the anchor's event again. Its host time is late by the few microseconds that the host takes to see an event.
func (a *anchor) renew() (err error) {
	a.at = 0
	if a.stream == nil {
		if a.stream, err = driver.NewStream(); err != nil {
			return err
		}
	}
	if a.event == nil {
		if a.event, err = driver.NewEvent(driver.ForTiming); err != nil {
			return err
		}
	}
	if err := a.stream.Record(a.event); err != nil {
		return err
	}
	if err := a.event.Wait(); err != nil {
		return err
	}
	a.at = clock.Now()
	return nil
}

func (a *anchor) close() {
	if a.event != nil {
		a.event.Destroy()
	}
	if a.stream != nil {
		a.stream.Destroy()
	}
}
