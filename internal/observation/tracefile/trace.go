// Package tracefile reads the files that a runtime records. docs/trace-format.md gives their format.
package tracefile

import (
	"strings"
	"time"
)

// Trace is a whole file. Times are from when recording began, and a task
// that was under way by then has negative ones before its Start.
type Trace struct {
	// Run is the run's UUID.
	Run     string
	Began   time.Time
	Workers int
	// Ranks is 0 or 1 unless the run was a cluster's.
	Rank, Ranks int
	// End is when recording stopped, or the latest time in a file that was cut short.
	End time.Duration
	// Dropped counts the events that the recorder had no room for.
	Dropped int64
	// Warnings say what is missing, such as the end of the file.
	Warnings []string

	// Lanes has the CPU's lanes first, and then those of each device together.
	Lanes    []Lane
	Codelets []string
	Data     []Data
	// The events are in order of their start.
	Tasks     []Task
	Transfers []Transfer
	Builds    []Build
	Evictions []Eviction
	Memory    []MemoryLevel
}

// LaneKind says what a lane stands for.
type LaneKind string

// A lane's events never overlap.
const (
	// Worker is a CPU worker. StandIn is a goroutine that has the place of one whose task is waiting. Spare is any other,
	// such as one that runs a cpu.Blocking task. An early recorder called them both Spare.
	Worker  LaneKind = "worker"
	StandIn LaneKind = "stand-in"
	Spare   LaneKind = "spare"
	Stream  LaneKind = "stream"
	Link    LaneKind = "link"
	// Compiler has a device's builds, Evictor its evictions, and Refused the tasks that never got past Submit.
	Compiler LaneKind = "build"
	Evictor  LaneKind = "memory"
	Refused  LaneKind = "refused"
)

// CPU is the device of workers, and Host is its memory at one end of a link.
const (
	CPU  = "cpu"
	Host = "host"
)

// IsHost reports whether a lane's Device or From is the host's memory, which in a merged trace has the name of its rank's CPU.
func IsHost(name string) bool { return name == Host || strings.HasSuffix(name, " "+CPU) }

// Lane is one row of a timeline.
type Lane struct {
	Name string
	Kind LaneKind
	// Device is "cpu" or a name such as "cuda0". For a link it is the destination, where the host is "host".
	Device string
	// From is a link's source.
	From string
	// Rank is 0 unless several ranks' traces have been merged. A message's lane has its receiver's.
	Rank int
}

// Data is some data, or a view of it.
type Data struct {
	Name string
	// Whole is the index of the data that a view is part of, or else its own.
	Whole int32
	Bytes int64
	// From and To bound its elements within the whole.
	From, To [3]int
}

// Task is a task that ran, or that ended without running, in which case it has no length and an Error.
type Task struct {
	// ID is unique among a rank's tasks.
	ID, Group uint64
	// Codelet and Lane are indices into Trace.Codelets and Trace.Lanes.
	Codelet, Lane                int32
	Submitted, Ready, Start, End time.Duration
	// After has the indices of its predecessors that are in the trace.
	After []int32
	// Reads and Writes are indices into Data. What it updates is in both.
	Reads, Writes []int32
	// Details is nil if it would be the zero value.
	*Details
}

// Details are the parts of a task's record that most CPU tasks lack.
type Details struct {
	Label, Error string
	// Why says how its device was chosen, and Line where it was submitted.
	Why, Line string
	// Predicted is 0 if there was no estimate.
	Predicted time.Duration
	// Range is a kernel's number of work-items in each dimension, and Block that of one group of them, unless the back end chose it.
	Range, Block []int
	// Cramped says why a kernel ran in far smaller groups than suit its device.
	Cramped string
	// Sampled says that its times were worked out from those of other tasks.
	Sampled bool
	// Cause is the ID of the task whose failure Error is, or 0, and Skipped says that it is not this task's. An early recorder wrote neither.
	Cause   uint64
	Skipped bool
	// Parent is the ID of the task that its group is nested in, or 0. Waits are its own, for the groups that are nested in it.
	Parent uint64
	Waits  []Wait
}

// Transfer is one copy between two memories.
type Transfer struct {
	// Data is -1 if the trace does not describe it, here and in an Eviction.
	Lane, Data int32
	Group      uint64
	Start, End time.Duration
	// Queued is how long before Start it was under way, behind earlier copies on its lane.
	Queued time.Duration
	Bytes  int64
	// Fingerprint is a hash of a sample of what was uploaded, or 0.
	Fingerprint uint64
	// Message is nil unless the copy is between ranks.
	Message *Message
}

// Message is what a transfer between ranks has besides.
type Message struct {
	// Send and Receive are indices into Trace.Tasks.
	Send, Receive int32
	// Estimated says that the ranks' clocks had to be corrected, so that its length is not a measurement.
	Estimated bool
}

// Build is the opening of a device, if need be, and the compiling or loading of one codelet's kernel.
type Build struct {
	Lane       int32
	Codelet    string
	Start, End time.Duration
	// Compiled is false if the program came from a cache.
	Compiled bool
	Error    string
}

// Eviction is a block that a device gave up.
type Eviction struct {
	Lane, Data int32
	At         time.Duration
	Bytes      int64
}

// MemoryLevel is what a device holds from some time on.
type MemoryLevel struct {
	Device string
	At     time.Duration
	Bytes  int64
}
