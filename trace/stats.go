// Package trace describes what a runtime did.
package trace

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// Stats is a snapshot of the counters of a runtime or a group. It is exact for
// every group that has been waited for. Each list is sorted by name.
type Stats struct {
	_ struct{}
	// Submitted counts the calls of codelets, replayed or not, and leaves out operations such as Fill. Each is counted
	// again when it ends: as Succeeded, as Failed, or as Skipped because of another's failure or a cancellation.
	Submitted, Succeeded, Failed, Skipped int64
	// Tasks has a row for each codelet and device, Links for each direction between two memories, and Builds for each device.
	Tasks  []TaskStats
	Links  []LinkStats
	Builds []BuildStats
	// Memories lists the devices that have had to make room.
	Memories []MemoryStats
	// Warnings are problems that failed no task, each given once: a kernel that
	// did not build on one device while another could run the codelet, a disk cache
	// or saved models that cannot be used, or a copy or fold that had to take a slower
	// way. Only the first 32 are kept.
	Warnings []string
}

// TaskStats sums the tasks of one codelet that ran on one device, failed or not.
type TaskStats struct {
	_ struct{}
	// Count tasks of Codelet ran on Device.
	Codelet, Device string
	Count           int64
	// Run is the total time spent running. On a device it comes from device
	// events; kernels under 100 µs are sampled, and the rest charged what the
	// samples took.
	Run time.Duration
	// Queue is the total time from being free to run until starting, or until
	// being enqueued on a device. It includes waiting for transfers and builds.
	Queue time.Duration
}

// LinkStats sums the copies from one memory to another. The host's is "host". From and To
// are the same for the copies within a device, which pack views for kernels that do not take strides.
type LinkStats struct {
	_ struct{}
	// From and To are "host", devices, or ranks.
	From, To string
	// Copies counts those that have ended, and Bytes their contents.
	Copies, Bytes int64
}

// MemoryStats describes the memory of one device.
type MemoryStats struct {
	_ struct{}
	// Device is a name such as "cuda0".
	Device string
	// Evictions counts the blocks freed to make room. Their write-backs are among the copies.
	Evictions int64
}

// BuildStats describes the kernel cache of one device.
type BuildStats struct {
	_ struct{}
	// Device is a name such as "cuda0".
	Device string
	// Builds counts the programs compiled, which took Time in all.
	Builds int64
	Time   time.Duration
	// Loads counts the programs that came from the disk cache instead.
	Loads int64
	// Hits counts the tasks that ran without a build of their own.
	Hits int64
}

// String formats the statistics as tables.
func (s Stats) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { _, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) } // memory cannot fail
	row("CODELET", "DEVICE", "TASKS", "RUN", "MEAN RUN", "MEAN QUEUE")
	for _, t := range s.Tasks {
		n := time.Duration(max(1, t.Count))
		row(plain(t.Codelet), t.Device, count(t.Count), duration(t.Run), duration(t.Run/n), duration(t.Queue/n))
	}
	if len(s.Links) > 0 {
		row("\nLINK", "COPIES", "BYTES")
	}
	for _, l := range s.Links {
		row(l.From+" -> "+l.To, count(l.Copies), size(l.Bytes))
	}
	if len(s.Builds) > 0 {
		row("\nDEVICE", "BUILDS", "BUILD TIME", "FROM DISK", "CACHE HITS")
	}
	for _, b := range s.Builds {
		row(b.Device, count(b.Builds), duration(b.Time), count(b.Loads), count(b.Hits))
	}
	if len(s.Memories) > 0 {
		row("\nDEVICE", "EVICTIONS")
	}
	for _, m := range s.Memories {
		row(m.Device, count(m.Evictions))
	}
	_ = table.Flush()
	if s.Succeeded != s.Submitted {
		fmt.Fprintf(&out, "\nof %d tasks, %d succeeded, %d failed and %d were skipped\n", s.Submitted, s.Succeeded, s.Failed, s.Skipped)
	}
	for _, warning := range s.Warnings {
		out.WriteString("\nwarning: " + warning + "\n")
	}
	return out.String()
}

// plain quotes a name whose characters would break the table or drive the terminal.
func plain(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

func count(n int64) string { return strconv.FormatInt(n, 10) }

// duration keeps three significant digits.
func duration(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

func size(bytes int64) string {
	if bytes < 1024 {
		return count(bytes) + " B"
	}
	value, units := float64(bytes)/1024, "KMGTPE"
	for value >= 1024 {
		value, units = value/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", value, units[0])
}
