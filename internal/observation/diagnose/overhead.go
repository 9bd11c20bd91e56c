package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// overheads returns the findings about what it cost to get a device's tasks started, and marks the idleness that they explain.
func (a analyst) overheads(d *device) []finding {
	if !a.matters(d, Queued) {
		return nil
	}
	if d.isCPU {
		return a.smallTasks(d, 0)
	}
	trips := a.roundTrips(d)
	var accounted time.Duration
	for _, f := range trips {
		accounted += f.cost
	}
	return slices.Concat(trips, a.firstLaunches(d), a.packing(d), a.smallTasks(d, accounted+d.beforeFirsts))
}

// firstLaunches finds a device that stood idle while kernels that it had never run were ready.
func (a analyst) firstLaunches(d *device) []finding {
	if !a.isIdle(d, Queued) || d.beforeFirsts < max(shortestCompile, d.Idle[Queued]/2) {
		return nil
	}
	d.explained[Queued] = true
	return []finding{a.idleFinding(d, Queued, "kernels were slow to start the first time, as when a driver compiles at the first launch, "+
		"which Runtime.Prepare does not cover; launch each once beforehand, or trace a later run", Lead{"device", d.Name})}
}

// smallTasks finds tasks that do less work than it takes to start them. Some of the idle time may be accounted for already.
func (a analyst) smallTasks(d *device, accounted time.Duration) []finding {
	if len(d.tasks) < manyTasks {
		return nil
	}
	// Medians, because one task that the system interrupted can outweigh thousands.
	codelets := a.codeletsOn(d.Name)
	var work float64
	for _, c := range codelets {
		work += float64(c.Count) * float64(c.P50)
	}
	typical := time.Duration(work / float64(d.Tasks))
	tasks := time.Duration(len(d.tasks))
	lost := d.Idle[Queued] - accounted
	// A submitter that is this quick does nothing else, so it is not what is slow.
	flatOut := d.Idle[NothingSubmitted]/tasks < quickSubmission
	if flatOut {
		lost += d.Idle[NothingSubmitted]
	}
	limit := tinyTask
	text := "tasks are too small to pay for themselves on %s: %s, above all %s, take about %s each; give each tens of microseconds of work, as with larger tiles"
	if !d.isCPU {
		limit = briefKernel
		text = "%s is bound by launches: %s, above all %s, take about %s each; merge kernels, or give each more work, as with larger tiles"
		if typical < tinyTask && a.Span()/tasks < tinyTask { // the kernels of a graph share the time between them, and so leave no gaps
			lost += d.Busy
		}
	}
	if typical >= limit || ratio(lost, a.Span()) < idleShare {
		return nil
	}
	d.explained[Queued] = true
	d.explained[NothingSubmitted] = d.explained[NothingSubmitted] || flatOut
	commonest := slices.MaxFunc(codelets, func(x, y Codelet) int { return cmp.Compare(x.Count, y.Count) }).Name
	return []finding{{fmt.Sprintf(text, d.Name, Counted(d.Tasks, "task"), commonest, Brief(typical)), lost, Lead{"codelet", commonest}}}
}

// roundTrips finds a device that keeps running dry because its next kernel is not ready until a small result has reached the host.
// A trip costs the time from one kernel's end to the next one's start, less what the program and the CPU's tasks took in between.
func (a analyst) roundTrips(d *device) []finding {
	t := a.trace
	copies := a.copiesOf(d)
	var (
		trips        int
		cost, busyTo time.Duration
		results      = map[string]float64{}
	)
	for _, i := range d.tasks {
		task := &t.Tasks[i]
		var result *tracefile.Transfer
		var bytes int64
		for ; len(copies) > 0 && copies[0].End <= task.Start; copies = copies[1:] {
			if x := copies[0]; x.End >= busyTo {
				bytes += x.Bytes
				if t.Lanes[x.Lane].From == d.Name && x.End <= task.Ready && x.Data >= 0 {
					result = x
				}
			}
		}
		if result != nil && bytes <= smallCopy && !a.idle.isFirst[i] {
			trips++
			cost += result.End - busyTo + task.Start - min(task.Ready, task.Start)
			results[a.dataNames[result.Data]]++
		}
		busyTo = max(busyTo, task.End)
	}
	if trips < manyTrips || ratio(cost, a.Span()) < idleShare {
		return nil
	}
	d.madeTrips = true
	for _, reason := range []Reason{NothingSubmitted, Dependency, Transfer, Queued} {
		d.explained[reason] = true
	}
	result := largest(results)
	return []finding{{fmt.Sprintf("%s is bound by round trips: %d times it stopped until %s had reached the host, at %s a trip; "+
		"read results less often, keep the loop on the device with runtime.ReplayUntil, or run several requests at once",
		d.Name, trips, result, Brief(cost/time.Duration(trips))), cost, Lead{"data", result}}}
}

// copiesOf returns the transfers to and from a device, in order of their end.
func (a analyst) copiesOf(d *device) (copies []*tracefile.Transfer) {
	for i := range a.trace.Transfers {
		x := &a.trace.Transfers[i]
		if link := &a.trace.Lanes[x.Lane]; !withinDevice(link) && (link.From == d.Name || link.Device == d.Name) {
			copies = append(copies, x)
		}
	}
	slices.SortStableFunc(copies, func(x, y *tracefile.Transfer) int { return cmp.Compare(x.End, y.End) })
	return copies
}

// packing finds views that are gathered and scattered around kernels. Those copies are not timed, and show as gaps between the
// kernels, or are shared out among the kernels of a graph.
func (a analyst) packing(d *device) []finding {
	t, packed := a.trace, map[int32]bool{}
	var copies, sampled int
	var bytes, used float64
	for _, x := range t.Transfers {
		if link := &t.Lanes[x.Lane]; withinDevice(link) && link.Device == d.Name && x.Data >= 0 && t.Data[x.Data].Whole != x.Data {
			packed[x.Data] = true
			copies++
			bytes += float64(x.Bytes)
		}
	}
	if copies < manyCopies {
		return nil
	}
	users := map[string]float64{}
	for _, i := range d.tasks {
		task := &t.Tasks[i]
		for _, view := range slices.Concat(task.Reads, task.Writes) {
			used += float64(t.Data[view].Bytes)
			if packed[view] {
				users[t.Codelets[task.Codelet]] += float64(t.Data[view].Bytes)
			}
		}
		if task.Details != nil && task.Sampled {
			sampled++
		}
	}
	cost := d.Idle[Queued] - d.beforeFirsts
	if 2*sampled > len(d.tasks) {
		cost += d.Busy / 2
	}
	if len(users) == 0 || bytes < packedShare*used || ratio(cost, a.Span()) < dataShare {
		return nil
	}
	d.explained[Queued] = true
	codelet := largest(users)
	return []finding{{fmt.Sprintf("tiles are copied to be packed on %s, above all for %s: %s copies moved %s within the device; "+
		"make the kernel Strided, or give each tile a handle of its own",
		d.Name, codelet, humanize.Comma(int64(copies)), humanize.IBytes(uint64(bytes))), cost, Lead{"codelet", codelet}}}
}
