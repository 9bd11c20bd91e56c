package diagnose

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

const (
	// A straggler takes stragglerFactor times its codelet's median, of which there must be enough tasks to tell.
	stragglerFactor = 10
	fewestPeers     = 5
	// shortestStraggler is more than a busy system usually keeps a task from its core.
	shortestStraggler = 100 * time.Millisecond
)

// stragglers finds the tasks on the critical path that held the run up by taking far longer than their like.
func (a analyst) stragglers() (found []finding) {
	t := a.trace
	for _, i := range a.CriticalPath {
		task := &t.Tasks[i]
		took := task.Work()
		if took < shortestStraggler || ratio(took, a.Span()) < idleShare {
			continue
		}
		name, device := t.Codelets[task.Codelet], DeviceOf(t, task)
		peers := a.Codelets[slices.IndexFunc(a.Codelets, func(c Codelet) bool { return c.Name == name && c.Device == device })]
		if peers.Count < fewestPeers || took/stragglerFactor < peers.P50 {
			continue
		}
		if d := a.idle.named[device]; d != nil {
			for _, reason := range []Reason{NothingSubmitted, Dependency, Nested, Finishing} {
				d.explained[reason] = d.explained[reason] || d.Idle[reason] <= took
			}
		}
		id := searchableID(t, task)
		which := "id " + id
		if task.Details != nil && task.Label != "" {
			which = fmt.Sprintf(`"%s", %s`, Excerpt(task.Label), which)
		}
		text := fmt.Sprintf("one task of %s on %s (%s) took %s, which is %s of the run, while their median is %s; "+
			"find out what held it up, or split it if it has more to do", name, device, which, Brief(took), Percent(ratio(took, a.Span())), Brief(peers.P50))
		found = append(found, finding{text, took, Lead{"id", id}})
	}
	return found
}

// searchableID is a task's ID as the viewer's search takes it.
func searchableID(t *tracefile.Trace, task *tracefile.Task) string {
	if rank := t.Lanes[task.Lane].Rank; rank != 0 {
		return fmt.Sprint(task.ID, "@", rank)
	}
	return strconv.FormatUint(task.ID, 10)
}
