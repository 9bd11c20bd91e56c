package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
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

	// Copies that could be avoided must cost dataShare, and come leastRepeats times more than they need to.
	dataShare    = 0.10
	leastRepeats = 4
	// packedShare is of the bytes that a device's kernels use.
	packedShare = 0.25
	manyCopies  = 16

	// serial is the parallelism below which the work is one chain, and narrow is the share of the workers below which it is too little.
	serial = 1.5
	narrow = 0.8

	// tinyTask and briefKernel are where the cost of starting one rivals its work.
	tinyTask        = 10 * time.Microsecond
	briefKernel     = 50 * time.Microsecond
	quickSubmission = 20 * time.Microsecond
	manyTasks       = 100
	// smallCopy is the bytes below which a round trip's time is latency.
	smallCopy = 256 << 10
	manyTrips = 10

	shortestCompile = 10 * time.Millisecond
	// droppedShare is of the tasks.
	droppedShare = 0.01
)

// The cures that several findings share.
const (
	buildCure    = "Runtime.Prepare pays for builds ahead of time, and the cache keeps them for later runs"
	transferCure = "move less data, or start it sooner with runtime.Prefetch"
	evictionCure = "raise its limit, or finish with some data before going on to more"
	messageCure  = "choose owners so that less is sent, or submit work that does not need the messages"
)

// Lead is a term of the viewer's search, which picks out what a finding is about. The zero value is none.
type Lead struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type finding struct {
	text string
	// cost is the time that was lost, which orders the findings.
	cost time.Duration
	lead Lead
}

// analyst turns a report's figures into findings.
type analyst struct {
	*Report
	trace     *tracefile.Trace
	idle      *idleness
	delays    delays
	dataNames []string
}

// findings looks for particular causes first. Each marks the idleness that it explains, so that no problem is reported twice.
func (a analyst) findings() []finding {
	if a.Span() < shortestRun {
		return a.faults()
	}
	found := append(a.blocks(), a.stragglers()...)
	for _, d := range slices.Backward(a.idle.devices) { // a CPU comes before its devices, whose findings may account for its idleness
		found = append(found, a.overheads(d)...)
	}
	uploads, repeated := a.repeatedUploads()
	found = slices.Concat(found, uploads, a.bounces(repeated), a.idleDevices())
	found = append(found, a.dependencies()...)
	found = longestFirst(found, func(f finding) time.Duration { return f.cost })
	if compiling := a.compilingBefore(); ratio(compiling, a.End) >= idleShare {
		found = append(found, finding{text: fmt.Sprintf("compiling took %s before the first task; the cache keeps the kernels for later runs", Brief(compiling))})
	}
	return append(a.faults(), found...)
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

// idleDevices returns the findings for every reason but dependencies, which may follow from these.
func (a analyst) idleDevices() (found []finding) {
	for _, d := range a.idle.devices {
		for reason := range Reasons {
			if reason != Dependency && a.isIdle(d, reason) {
				text, lead := a.explain(d, reason)
				found = append(found, a.idleFinding(d, reason, text, lead))
				d.explained[reason] = true
			}
		}
	}
	return found
}

// isIdle reports whether a device's idleness for a reason is worth a finding, and has none yet.
func (a analyst) isIdle(d *device, reason Reason) bool {
	return ratio(d.Idle[reason], a.Span()) >= idleShare && !d.explained[reason] && a.matters(d, reason)
}

func (a analyst) idleFinding(d *device, reason Reason, text string, lead Lead) finding {
	return finding{fmt.Sprintf("%s idle %s: %s", d.Name, Percent(ratio(d.Idle[reason], a.Span())), text), d.Idle[reason], lead}
}

// matters reports whether the run would gain from the device not being idle for that reason.
func (a analyst) matters(d *device, reason Reason) bool {
	var work float64
	for _, other := range a.idle.devices {
		if d.isCPU && !other.isCPU && other.rank == d.rank && (other.Utilisation >= saturated || other.madeTrips) {
			return false
		}
		work += other.busy
	}
	switch {
	case len(d.tasks) == 0 || reason == Elsewhere:
		return false
	case reason == Transfer || reason == Building:
		return true
	}
	return d.busy >= minorWork*work
}

func (a analyst) explain(d *device, reason Reason) (string, Lead) {
	switch reason {
	case NothingSubmitted:
		return "nothing was submitted; the submitter is slow, or waits for results before it submits more; move its work into tasks, and wait later", Lead{}
	case Transfer:
		return a.explainTransfers(d)
	case Building:
		return "waiting for builds; " + buildCure, Lead{}
	case Queued:
		return "ready tasks were waiting to be started; the machine may be busy with other work", Lead{}
	case Nested:
		return "tasks were waiting for their nested groups, which had nothing else to start; give those groups more tasks that can run at once, or make their longest faster", Lead{"is", "critical"}
	default:
		return "every task had started, and the last ones were still running; split the long tasks, or start them sooner", Lead{"device", d.Name}
	}
}

func (a analyst) explainTransfers(d *device) (text string, lead Lead) {
	byName := map[string]float64{}
	for whole, waited := range d.awaited {
		byName[a.dataNames[whole]] += waited
	}
	text = "waiting for transfers"
	if len(byName) > 0 {
		lead = Lead{"data", largest(byName)}
		text += " of " + lead.Value
		if byName[lead.Value] < 0.75*float64(d.Idle[Transfer]) {
			text += " and other data"
		}
	}
	switch {
	case d.EvictedBytes > d.PeakBytes:
		return fmt.Sprintf("%s; its memory is too small, and it evicted %s; %s", text, humanize.IBytes(uint64(d.EvictedBytes)), evictionCure), lead
	case 2*d.forMessages > d.idle[Transfer]:
		return text + " from other ranks; " + messageCure, lead
	}
	return text + "; " + transferCure, lead
}

// codeletsOn returns a device's rows of the table, longest first.
func (r *Report) codeletsOn(device string) []Codelet {
	return slices.DeleteFunc(slices.Clone(r.Codelets), func(c Codelet) bool { return c.Device != device })
}

func (r *Report) totalOf(codelet, device string) time.Duration {
	return r.Codelets[slices.IndexFunc(r.Codelets, func(c Codelet) bool { return c.Name == codelet && c.Device == device })].Total
}

func largest(amounts map[string]float64) string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(amounts)), func(a, b string) int { return cmp.Compare(amounts[a], amounts[b]) })
}
