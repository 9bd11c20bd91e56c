package device

import (
	"time"

	"golang.org/x/sys/unix"
)

// pause sleeps the thread, because an idle Go process rounds time.Sleep up to a millisecond.
func pause(d time.Duration) {
	length := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&length, nil) // a signal only makes the next poll early
}
