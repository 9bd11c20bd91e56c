package telemetry

import (
	"log/slog"
	"sync"

	"github.com/starling-go/starling/internal/support/fault"
)

// maxLogged is how many warnings are remembered, so as not to repeat them. Past it they are all forgotten.
const maxLogged = 1024

// NewLog returns a function that logs each warning of a run once, or nil for a nil logger.
func NewLog(logger *slog.Logger, run string) func(warning string) {
	if logger == nil {
		return nil
	}
	var mu sync.Mutex
	logged := map[string]bool{}
	isNew := func(warning string) bool {
		mu.Lock()
		defer mu.Unlock()
		if logged[warning] {
			return false
		}
		if len(logged) == maxLogged {
			clear(logged)
		}
		logged[warning] = true
		return true
	}
	return func(warning string) {
		if isNew(warning) {
			_ = fault.Contain("the logger", func() { logger.Warn("starling: "+warning, string(runKey), run) }) // there is nowhere left to report it
		}
	}
}
