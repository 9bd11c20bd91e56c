package runner

import (
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/support/clock"
)

const (
	// The pause of a check grows from the first of these until it outweighs the driver's own delays.
	shortestPause = time.Millisecond
	longestPause  = 100 * time.Millisecond
	maxChecks     = 5
	// A clock may be off by this fraction.
	driftDivisor = 8
)

// keepsTime reports whether a device's clock runs at the host's rate. What it counts across a pause
// must be no less than the pause, and no more than the whole call. A busy machine only widens
// those bounds, so it cannot make a good clock look bad.
func keepsTime(context device.Clocked) bool {
	pause := shortestPause
	for check := range maxChecks {
		var least time.Duration
		called := clock.Now()
		counted, err := context.TimeAcross(func() {
			paused := clock.Now()
			time.Sleep(pause)
			least = clock.Now() - paused
		})
		most := clock.Now() - called
		if err != nil || counted < least-least/driftDivisor || counted > most+most/driftDivisor {
			return false
		}
		if most <= 2*least {
			break
		}
		if check > 0 { // the first may have waited for the driver to start
			pause = min(2*(most-least), longestPause)
		}
	}
	return true
}

func (d *Device) checkClock() {
	if context, can := d.context.(device.Clocked); can {
		d.hostTimed = !keepsTime(context)
	}
}

// HostTimed reports whether the device's clock failed its check, so that the host times its jobs.
func (d *Device) HostTimed() bool { return d.hostTimed }
