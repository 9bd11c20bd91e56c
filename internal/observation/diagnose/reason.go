package diagnose

import (
	"encoding/json"
	"time"
)

// Reason says why a lane was idle. A device's tasks are those that went on to run there.
type Reason uint8

const (
	// NothingSubmitted means that every task submitted so far had started, and more were to come.
	NothingSubmitted Reason = iota
	// Dependency means that the device's tasks were waiting for their predecessors.
	Dependency
	// Transfer means that a ready task, or the program itself, was waiting during a copy, or that the next task's message was on its way.
	Transfer
	// Building means that the device, a ready task or the program was waiting for a driver to load or a kernel to build.
	Building
	// Queued means that a task was ready, and the runtime, the driver or the system had yet to start it.
	Queued
	// Elsewhere means that all the tasks that were waiting went on to run on other devices.
	Elsewhere
	// Nested means that no task was waiting to start, and some of the device's were waiting for their nested groups.
	Nested
	// Finishing means that the last task of all had started.
	Finishing
	// Reasons is the number of reasons.
	Reasons
)

func (r Reason) String() string {
	return [Reasons]string{"nothing submitted", "dependency", "transfer", "build", "queued", "placed elsewhere", "nested group", "finishing"}[r]
}

// Times has a time for each reason. In JSON it is an object with their names as keys.
type Times [Reasons]time.Duration

// MarshalJSON implements [json.Marshaler].
func (t Times) MarshalJSON() ([]byte, error) {
	named := map[string]time.Duration{}
	for r := range Reasons {
		named[r.String()] = t[r]
	}
	return json.Marshal(named)
}

// Gap is a time in which a worker or stream ran nothing. It ends where the reason changes for a thousandth
// of the run or more, and otherwise has the reason that took most of it.
type Gap struct {
	Lane       int32
	Start, End time.Duration
	Reason     Reason
	// Data is what was being copied, or what is behind the dependency. Task is the next to start
	// on the device, or for Dependency the predecessor that it waited longest for. Either may be -1.
	Data, Task int32
}
