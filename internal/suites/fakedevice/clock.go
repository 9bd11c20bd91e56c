package fakedevice

import (
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

// counted returns what the device's clock makes of a true time.
func (d *Driver) counted(elapsed time.Duration) time.Duration {
	if d.Clock == nil {
		return elapsed
	}
	return d.Clock(elapsed)
}

// TimeAcross takes no step, so a test that counts steps need not allow for it.
func (c *context) TimeAcross(pause func()) (time.Duration, error) {
	start := clock.Now()
	pause()
	return c.driver.counted(clock.Now() - start), nil
}
