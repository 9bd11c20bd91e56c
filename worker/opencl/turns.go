package opencl

import (
	"maps"
	"strings"
	"sync"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// Before version 6, PoCL ends the process if two launches of one kernel overlap, and differ in their ranges or offsets:
// it miscounts the users of the kernel's code. That code is shared by every context, so there the launches of kernels with
// one name take turns in the whole process. A stream that takes over a kernel first follows the one that launched it last.

// turns has the stream that last launched a kernel of each name.
var turns struct {
	mu   sync.Mutex
	last map[string]*stream
}

func needsTurns(d *driver.Device) bool {
	major, _, _ := strings.Cut(d.DriverVersion, ".")
	return d.Platform == driver.PoCL && d.CPU && len(major) == 1 && major < "6"
}

// launchInTurn enqueues a kernel behind every earlier launch of one with its name.
func (s *stream) launchInTurn(f *function, grid driver.Grid, withEvent bool) (driver.Event, error) {
	turns.mu.Lock()
	defer turns.mu.Unlock()
	if last := turns.last[f.kernel.Name]; last != nil && last != s {
		if err := s.follow(last); err != nil {
			return driver.Event{}, err
		}
	}
	if turns.last == nil {
		turns.last = map[string]*stream{}
	}
	turns.last[f.kernel.Name] = s
	return s.queue.Launch(f.handle, grid, withEvent)
}

// follow puts later commands behind those of another stream on a CPU, where profiled is the only queue.
func (s *stream) follow(other *stream) error {
	if other.context != s.context { // only the host can wait across contexts
		_ = other.profiled.Finish() // fails only on a lost device, which runs nothing more
		return nil
	}
	soFar, err := other.profiled.Marker()
	if err != nil {
		return err
	}
	defer soFar.Release()
	if err := other.profiled.Flush(); err != nil {
		return err
	}
	return s.queue.Barrier(soFar)
}

// leaveTurns forgets a stream whose commands have ended.
func (s *stream) leaveTurns() {
	turns.mu.Lock()
	defer turns.mu.Unlock()
	maps.DeleteFunc(turns.last, func(_ string, last *stream) bool { return last == s })
}
