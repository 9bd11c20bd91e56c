package transport

import (
	"time"

	"golang.org/x/sys/unix"
)

// nap is a sleep that Go does not round up to a millisecond.
func nap(d time.Duration) {
	_ = unix.Nanosleep(new(unix.NsecToTimespec(d.Nanoseconds())), nil) // a signal only makes the next poll early
}
