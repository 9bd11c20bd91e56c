package device

import "time"

// Clocked is a Context that lets the clock of its Timers be compared with the host's.
type Clocked interface {
	// TimeAcross runs a trivial command, waits for it, calls pause, and runs another.
	// It returns the time between the commands, by the device's clock.
	TimeAcross(pause func()) (time.Duration, error)
}
