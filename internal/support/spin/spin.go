// Package spin waits without sleeping. Waking a thread takes longer than a small kernel's round trip to a GPU.
package spin

import (
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

// Until calls done until it reports true or the time is up, and returns its last answer.
func Until(limit time.Duration, done func() bool) bool {
	end := clock.Now() + limit
	for !done() {
		if clock.Now() >= end {
			return false
		}
		pause()
	}
	return true
}
