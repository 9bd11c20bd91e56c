package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// wait is the time that a device lost to dependencies, between two moments, while one task was its next.
type wait struct {
	next     int32
	from, to time.Duration
	lost     float64
}

// running stands beside the reasons for which a task had not started.
const running = Reasons

// holdup is a codelet's tasks on one device, in one state.
type holdup struct {
	device  string
	codelet int32
	state   Reason
	// own says that they are tasks of the device that waited.
	own bool
}

// blame is how much of a device's waiting went on each holdup.
type blame map[holdup]float64

// blameFor follows each wait back through the predecessors that were really waited for, and notes what each was doing meanwhile.
// The last of a chain is what releases the device, but may be a tiny part of what held it up.
func (a analyst) blameFor(d *device) blame {
	t, found := a.trace, blame{}
	steps := 2 * len(t.Tasks) // a device's waits are disjoint, so only impossible times need more
	for _, w := range d.waits {
		weight := w.lost / float64(w.to-w.from)
		within := func(at time.Duration) time.Duration { return min(max(at, w.from), w.to) }
		later := w.next
		released, i := Release(t, &t.Tasks[later])
		for ; released > w.from && i >= 0 && i < later && steps > 0; steps-- {
			task := &t.Tasks[i]
			later = i
			released, i = Release(t, task)
			times := a.delays.split(task, within(released), within(task.Start))
			if i < 0 {
				times[NothingSubmitted] = within(released) - w.from
			}
			device, lane := DeviceOf(t, task), a.idle.lanes[task.Lane]
			for state, length := range append(times[:], within(task.End)-within(task.Start)) {
				if length > 0 {
					found[holdup{device, task.Codelet, lane.likely(Reason(state)), lane != nil && lane.device == d}] += weight * float64(length)
				}
			}
		}
	}
	return found
}

// likely corrects the state of a task on a lane, which may be nil. On a device that copies and builds seldom left idle,
// a task that waited during one was behind other tasks.
func (l *lane) likely(state Reason) Reason {
	if l != nil && (state == Transfer || state == Building) && 2*l.device.Idle[state] < l.device.Busy {
		return Queued
	}
	return state
}

// worst returns the device with most of the blame, its state with most, and the codelet with most of that. There must be some.
func (b blame) worst() holdup {
	candidates := slices.SortedFunc(maps.Keys(b), func(x, y holdup) int {
		return cmp.Or(cmp.Compare(x.device, y.device), cmp.Compare(x.state, y.state), cmp.Compare(x.codelet, y.codelet))
	})
	for _, key := range []func(holdup) holdup{
		func(h holdup) holdup { return holdup{device: h.device, own: h.own} },
		func(h holdup) holdup { return holdup{state: h.state} },
		func(h holdup) holdup { return h },
	} {
		sums := blame{}
		for _, h := range candidates {
			sums[key(h)] += b[h]
		}
		best := key(slices.MaxFunc(candidates, func(x, y holdup) int { return cmp.Compare(sums[key(x)], sums[key(y)]) }))
		candidates = slices.DeleteFunc(candidates, func(h holdup) bool { return key(h) != best })
	}
	return candidates[0]
}

// dependencies returns the findings about devices that waited for predecessors, unless that follows from another finding.
func (a analyst) dependencies() (found []finding) {
	chainNamed := false
	for _, d := range a.idle.devices {
		if !a.isIdle(d, Dependency) {
			continue
		}
		blamed := a.blameFor(d)
		if len(blamed) == 0 {
			found = append(found, a.idleFinding(d, Dependency, "waiting for predecessors; submit other work to overlap with them", Lead{}))
			continue
		}
		h := blamed.worst()
		other := a.idle.named[h.device]
		switch {
		case !h.own && h.state != running && other != nil && other.explained[h.state]:
		case a.Path.Tasks < 2 || a.Path.Parallelism >= serial || !h.own && h.state != running:
			text, codelet := a.explainHoldup(d, h)
			found = append(found, a.idleFinding(d, Dependency, text, Lead{"codelet", codelet}))
		case !chainNamed:
			chainNamed = true
			text := fmt.Sprintf("a serial chain of %s is %s of the work%s; make %s faster, or split the data so that tasks can overlap",
				a.chain(), Percent(1/max(1, a.Path.Parallelism)), a.chainData(), a.Path.Codelets[0].Name)
			found = append(found, a.idleFinding(d, Dependency, text, Lead{"is", "critical"}))
		}
	}
	return found
}

// explainHoldup also returns the codelet to look at.
func (a analyst) explainHoldup(d *device, h holdup) (text, codelet string) {
	codelet = a.trace.Codelets[h.codelet]
	switch {
	case h.own && a.Path.Tasks > 1 && a.Path.Parallelism < narrow*float64(d.slots):
		codelet = a.Path.Codelets[0].Name
		text = fmt.Sprintf("the critical path of %s leaves work for only %.1f of %d workers; split %s into smaller tasks, or submit independent work",
			a.chain(), a.Path.Parallelism, d.slots, codelet)
	case h.own:
		text = fmt.Sprintf("waiting for predecessors, above all %s on %s; the graph has independent tasks, so submit those sooner, or raise Config.Window", codelet, h.device)
	case codelet == tracefile.ReceiveCodelet:
		text = "waiting for messages from other ranks; " + messageCure
	case h.state == running:
		text = fmt.Sprintf("waiting for predecessors, above all %s on %s, which took %s in all; make %[1]s faster, or submit other work to overlap with it",
			codelet, h.device, Brief(a.totalOf(codelet, h.device)))
	case h.state == Queued:
		longest := a.codeletsOn(h.device)[0]
		codelet = longest.Name
		text = fmt.Sprintf("waiting for predecessors that queue on %s, where %s took most time, %s; make %[2]s faster, or raise the Priority of the tasks that %[4]s needs",
			h.device, codelet, Brief(longest.Total), d.Name)
	case h.state == Transfer:
		text = fmt.Sprintf("waiting for %s on %s, which waited for its data; %s", codelet, h.device, transferCure)
	case h.state == Building:
		text = fmt.Sprintf("waiting for %s on %s, which waited for a build; %s", codelet, h.device, buildCure)
	default:
		text = fmt.Sprintf("waiting for %s on %s, which had not been submitted; look at what the program was doing there", codelet, h.device)
	}
	return text, codelet
}

// chain describes the critical path, which must have a task.
func (a analyst) chain() string {
	p := a.Path
	if longest := p.Codelets[0]; 2*longest.Total < p.Running {
		return fmt.Sprintf("%s, of which %s takes longest,", Counted(p.Tasks, "task"), longest.Name)
	}
	return fmt.Sprintf("%s, mostly %s,", Counted(p.Tasks, "task"), p.Codelets[0].Name)
}

// chainData names the data that is behind most of the critical path's steps, going by a sample.
func (a analyst) chainData() string {
	const samples = 100
	path, counts := a.CriticalPath, map[string]float64{}
	var steps float64
	for i := 1; i < len(path); i += 1 + len(path)/samples {
		steps++
		for _, d := range a.idle.conflicts.Behind(path[i-1], path[i]) {
			counts[a.trace.Data[d].Name]++
		}
	}
	if len(counts) == 0 || 2*counts[largest(counts)] < steps {
		return ""
	}
	return "; they take turns with " + largest(counts)
}
