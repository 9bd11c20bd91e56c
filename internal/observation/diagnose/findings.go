package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// What it takes to be worth a finding. Shares are of the run, unless they say otherwise.
const (
	// shortestRun is where waking the workers stops being most of what happens.
	shortestRun = time.Millisecond
	idleShare   = 0.25
	// A device with less than minorWork of all the work is idle because it is not needed,
	// and so is the CPU once a device is saturated.
	minorWork = 0.10
	saturated = 0.75

	bounceShare   = 0.10
	bounceReturns = 4

	// serial is the parallelism below which the work is one chain.
	serial = 1.5
	// tinyTask is where the cost of starting a task rivals its work.
	tinyTask = 10 * time.Microsecond
	// droppedShare is of the tasks.
	droppedShare = 0.01
)

type finding struct {
	text string
	// cost is the time that was lost, which orders the findings.
	cost time.Duration
}

// analyst turns a report's figures into findings.
type analyst struct {
	*Report
	trace *tracefile.Trace
	idle  *idleness
}

func findings(t *tracefile.Trace, r *Report, idle *idleness) []string {
	a := analyst{r, t, idle}
	texts := a.faults()
	if r.Span() < shortestRun {
		return texts
	}
	found := a.bounces()
	// Data that bounces is updated in turn, so it always makes a chain, and that is not a second problem.
	chainExplained := len(found) > 0 && 2*r.Path.Moves >= r.Path.Tasks-1
	found = append(found, a.cramped()...)
	for _, d := range idle.devices {
		for reason := range Reasons {
			share := ratio(d.Idle[reason], r.Span())
			if share < idleShare || !a.matters(d, reason) || reason == Dependency && chainExplained {
				continue
			}
			found = append(found, finding{fmt.Sprintf("%s idle %s: %s", d.Name, Percent(share), a.explain(d, reason)), d.Idle[reason]})
		}
	}
	for _, f := range longestFirst(found, func(f finding) time.Duration { return f.cost }) {
		texts = append(texts, f.text)
	}
	if compiling := a.compilingBefore(); ratio(compiling, r.End) >= idleShare {
		texts = append(texts, fmt.Sprintf("compiling took %s before the first task; the cache keeps the kernels for later runs", Brief(compiling)))
	}
	return texts
}

// compilingBefore is time that the idle reasons leave out, because the run had not begun.
func (a analyst) compilingBefore() time.Duration {
	var compiling intervalSet
	for _, b := range a.trace.Builds {
		if b.Compiled {
			compiling = append(compiling, interval{start: b.Start, end: b.End})
		}
	}
	return compiling.merged().before(a.Start)
}

// faults returns the findings about failures and dropped events, which come before any about speed.
func (a analyst) faults() []string {
	t, texts := a.trace, []string{}
	if float64(t.Dropped) > droppedShare*float64(a.Tasks) {
		texts = append(texts, fmt.Sprintf("the recorder dropped %s, so devices look more idle than they were", Counted(int(t.Dropped), "event")))
	}
	if a.Failed > 0 {
		// The one that ended first is a cause, where the others may be effects.
		var first *tracefile.Task
		for i := range t.Tasks {
			if task := &t.Tasks[i]; failed(task) && (first == nil || task.End < first.End) {
				first = task
			}
		}
		texts = append(texts, fmt.Sprintf("%s failed, starting with %s on %s: %s",
			Counted(a.Failed, "task"), t.Codelets[first.Codelet], DeviceOf(t, first), Excerpt(first.Error)))
	}
	if i := slices.IndexFunc(t.Builds, func(b tracefile.Build) bool { return b.Error != "" }); i >= 0 {
		b := t.Builds[i]
		texts = append(texts, fmt.Sprintf("%s did not build for %s: %s", b.Codelet, t.Lanes[b.Lane].Device, Excerpt(b.Error)))
	}
	return texts
}

func (a analyst) bounces() (found []finding) {
	for _, b := range a.Bouncing {
		if b.Returns >= bounceReturns && ratio(b.Waited, a.Span()) >= bounceShare {
			found = append(found, finding{fmt.Sprintf("%s bounces between %s: %s moved %s in %s; %s",
				b.Name, strings.Join(b.Between, " and "), Counted(b.Transfers, "transfer"), humanize.IBytes(uint64(b.Bytes)), Brief(b.Total), a.remedy(b.Between, b.Bytes)), b.Waited})
		}
	}
	return found
}

// remedy returns advice for data that bounces.
// It tells data that a device keeps evicting from data that tasks keep fetching elsewhere.
func (a analyst) remedy(between []string, moved int64) string {
	for _, d := range a.idle.devices {
		if slices.Contains(between, d.Name) && d.EvictedBytes > max(d.PeakBytes, moved/4) {
			return fmt.Sprintf("the memory of %s is too small, and it evicted %s", d.Name, humanize.IBytes(uint64(d.EvictedBytes)))
		}
	}
	return "keep the tasks that use it on one device"
}

// matters reports whether the run would gain from the device not being idle for that reason.
func (a analyst) matters(d *device, reason Reason) bool {
	var work float64
	for _, other := range a.idle.devices {
		if d.Name == tracefile.CPU && other != d && other.Utilisation >= saturated {
			return false
		}
		work += other.busy
	}
	switch {
	case d.Tasks == 0 || reason == Elsewhere:
		return false
	case reason == Transfer || reason == Building:
		return true
	}
	return d.busy >= minorWork*work
}

func (a analyst) explain(d *device, reason Reason) string {
	switch reason {
	case NothingSubmitted:
		return "nothing was submitted; the submitter is slow, or waits for results before it submits more"
	case Dependency:
		return a.explainDependencies(d)
	case Transfer:
		return a.explainTransfers(d)
	case Building:
		return "waiting for builds; Runtime.Prepare pays for them ahead of time, and the cache keeps them for later runs"
	case Queued:
		if mean := time.Duration(d.busy / float64(d.Tasks)); mean < tinyTask {
			return fmt.Sprintf("ready tasks were waiting to be started; they take only %s on average, so make them larger", Brief(mean))
		}
		return "ready tasks were waiting to be started; the machine may be busy with other work"
	default:
		return "every task had started, and the last ones were still running; split the long tasks, or start them sooner"
	}
}

func (a analyst) explainDependencies(d *device) string {
	p := a.Path
	chain := Counted(p.Tasks, "task")
	if len(p.Codelets) > 0 {
		chain += ", mostly " + p.Codelets[0].Name + ","
	}
	switch {
	case p.Tasks > 1 && p.Parallelism < serial:
		return fmt.Sprintf("a serial chain of %s is %s of the work%s", chain, Percent(1/max(1, p.Parallelism)), a.chainData())
	case p.Tasks > 1 && p.Parallelism < float64(d.slots):
		return fmt.Sprintf("the critical path of %s leaves work for only %.1f of %d workers", chain, p.Parallelism, d.slots)
	}
	return a.explainPredecessors(d)
}

// explainPredecessors explains waits in a graph that, taken whole, has enough independent tasks.
func (a analyst) explainPredecessors(d *device) string {
	t, waited := a.trace, map[string]float64{}
	var own, others time.Duration
	for _, g := range a.Gaps {
		if g.Reason != Dependency || g.Task < 0 || a.idle.lanes[g.Lane].device != d {
			continue
		}
		pred := &t.Tasks[g.Task]
		waited[t.Codelets[pred.Codelet]+" on "+t.Lanes[pred.Lane].Device] += float64(g.End - g.Start)
		if l := a.idle.lanes[pred.Lane]; l != nil && l.device == d {
			own += g.End - g.Start
		} else {
			others += g.End - g.Start
		}
	}
	text := "waiting for predecessors"
	if len(waited) > 0 {
		text += ", above all " + largest(waited)
	}
	if own > others {
		text += "; the graph has independent tasks, so submit those sooner, or raise Config.Window"
	}
	return text
}

// chainData names the data that is behind most of the critical path's steps, going by a sample.
func (a analyst) chainData() string {
	const samples = 100
	path, counts := a.CriticalPath, map[string]float64{}
	for i := 1; i < len(path); i += 1 + len(path)/samples {
		for _, d := range a.idle.conflicts.Behind(path[i-1], path[i]) {
			counts[a.trace.Data[d].Name]++
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "; they take turns with " + largest(counts)
}

func (a analyst) explainTransfers(d *device) string {
	// Each loan of a slice is data of its own, so go by name.
	byName := map[string]float64{}
	for whole, waited := range d.awaited {
		byName[a.trace.Data[whole].Name] += waited
	}
	text := "waiting for transfers"
	if len(byName) > 0 {
		name := largest(byName)
		text += " of " + name
		if byName[name] < 0.75*float64(d.Idle[Transfer]) {
			text += " and other data"
		}
	}
	if d.EvictedBytes > d.PeakBytes {
		text += fmt.Sprintf("; its memory is too small, and it evicted %s", humanize.IBytes(uint64(d.EvictedBytes)))
	}
	return text
}

func largest(amounts map[string]float64) string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(amounts)), func(a, b string) int { return cmp.Compare(amounts[a], amounts[b]) })
}
