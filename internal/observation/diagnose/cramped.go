package diagnose

import (
	"fmt"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// crampedShare is of the run.
const crampedShare = 0.05

// cramped returns a finding for each codelet and device whose kernels spent long in groups that were far too small.
func (a analyst) cramped() (found []finding) {
	type key struct {
		codelet int32
		device  string
	}
	type sum struct {
		key
		first *tracefile.Task
		tasks int
		run   time.Duration
	}
	var sums []*sum
	byKey := map[key]*sum{}
	for i := range a.trace.Tasks {
		task := &a.trace.Tasks[i]
		if task.Details == nil || task.Cramped == "" {
			continue
		}
		k := key{task.Codelet, DeviceOf(a.trace, task)}
		if byKey[k] == nil {
			byKey[k] = &sum{key: k, first: task}
			sums = append(sums, byKey[k])
		}
		byKey[k].tasks++
		byKey[k].run += task.End - task.Start
	}
	for _, s := range sums {
		if ratio(s.run, a.Span()) >= crampedShare {
			found = append(found, finding{fmt.Sprintf("%s on %s took %s for %s with an awkward range, such as %v: %s; "+
				"set GroupSize in a launch hook, and check the index in the kernel",
				a.trace.Codelets[s.codelet], s.device, Brief(s.run), Counted(s.tasks, "task"), s.first.Range, Excerpt(s.first.Cramped)), s.run})
		}
	}
	return found
}
