// Package clock is the one time base of the engine.
package clock

import (
	"time"
	_ "unsafe" // for go:linkname
)

// nanotime is Go's monotonic clock. Package time will not do, because inside testing/synctest
// its clock stands still while any goroutine runs, so a spin that it bounds never ends.
//
//go:linkname nanotime runtime.nanotime
func nanotime() int64

// The start of the process, on the monotonic clock and on the wall clock.
var (
	origin     = nanotime()
	originTime = time.Now()
)

// Now returns the monotonic time since the process started.
func Now() time.Duration { return time.Duration(nanotime() - origin) }

// Time returns the moment that a reading of Now stands for.
func Time(reading time.Duration) time.Time { return originTime.Add(reading) }

// Spin keeps the core busy for d, for waits too short to sleep through, and
// returns the time at which it stopped.
func Spin(d time.Duration) time.Duration {
	now := Now()
	end := now + d
	for now < end {
		now = Now()
	}
	return now
}
