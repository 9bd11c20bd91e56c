package transport

import (
	"time"

	"golang.org/x/sys/unix"
)

// shortSleep is a sleep that Go does not round up to a millisecond.
func shortSleep(d time.Duration) {
	_ = unix.Nanosleep(new(unix.NsecToTimespec(d.Nanoseconds())), nil) // a signal only makes the next poll early
}
