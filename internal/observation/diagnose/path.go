package diagnose

import (
	"slices"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Path describes the critical path.
type Path struct {
	Tasks int `json:"tasks"`
	// Length is from its first task's submission to its last one's end. It is Running plus all of Waiting.
	Length  time.Duration `json:"length"`
	Running time.Duration `json:"running"`
	Waiting Times         `json:"waiting"`
	// Parallelism is the run time of all tasks over Running: more workers than this cannot all be kept busy.
	Parallelism float64 `json:"parallelism"`
	// Moves counts the steps from one device to another.
	Moves    int        `json:"moves"`
	Codelets []PathPart `json:"codelets"`
}

// PathPart is the critical path's tasks of one codelet on one device.
type PathPart struct {
	Name   string        `json:"name"`
	Device string        `json:"device"`
	Count  int           `json:"count"`
	Total  time.Duration `json:"total"`
}

// Step is a time in which a task ran on the critical path.
type Step struct {
	Task       int32
	Start, End time.Duration
}

// CriticalPath returns the tasks on the chain of dependencies with the most run time, as ascending indices into t.Tasks.
func CriticalPath(t *tracefile.Trace) []int32 {
	flat := flatten(t, FindParents(t))
	return flat.tasksOf(longestChain(flat.Trace))
}

func (f flatTrace) tasksOf(chain []int32) (tasks []int32) {
	for _, part := range chain {
		tasks = append(tasks, f.owner(part))
	}
	slices.Sort(tasks)
	return slices.Compact(tasks)
}

func (f flatTrace) stepsOf(chain []int32) (steps []Step) {
	for _, part := range chain {
		steps = append(steps, Step{f.owner(part), f.Tasks[part].Start, f.Tasks[part].End})
	}
	return steps
}

// longestChain is CriticalPath for a trace without nesting.
// It follows only predecessors that started earlier, so it ascends and a cycle does no harm.
func longestChain(t *tracefile.Trace) []int32 {
	length := make([]time.Duration, len(t.Tasks))
	via := make([]int32, len(t.Tasks))
	last := int32(-1)
	for i := range int32(len(t.Tasks)) {
		task := &t.Tasks[i]
		via[i] = -1
		for _, pred := range task.After {
			if pred < i && length[pred] >= length[i] {
				length[i], via[i] = length[pred], pred
			}
		}
		length[i] += task.End - task.Start
		if ran(task) && (last < 0 || length[i] >= length[last]) {
			last = i
		}
	}
	var chain []int32
	for ; last >= 0; last = via[last] {
		chain = append(chain, last)
	}
	slices.Reverse(chain)
	return chain
}

func describePath(flat flatTrace, chain []int32, start time.Duration, delays delays) Path {
	t, counted := flat.Trace, make([]bool, len(flat.Tasks))
	var (
		p        Path
		parts    rows[[2]string, PathPart]
		now      time.Duration
		previous string
	)
	// until moves along the path. Times that run backwards add nothing, so the parts sum to the length.
	until := func(end time.Duration) time.Duration {
		passed := max(0, end-now)
		now += passed
		p.Length += passed
		return passed
	}
	for n, i := range chain {
		task := &t.Tasks[i]
		name, device := t.Codelets[task.Codelet], DeviceOf(t, task)
		if n == 0 {
			now = max(start, min(task.Submitted, task.Start))
		} else if device != previous {
			p.Moves++
		}
		previous = device
		released, _ := Release(t, task)
		p.Waiting[NothingSubmitted] += until(min(task.Submitted, released))
		p.Waiting[Dependency] += until(released)
		for reason, delay := range delays.split(task, now, task.Start) {
			p.Waiting[reason] += delay
		}
		until(task.Start)
		took := until(task.End)
		p.Running += took
		part := parts.at([2]string{name, device})
		*part = PathPart{Name: name, Device: device, Count: part.Count, Total: part.Total + took}
		if owner := flat.owner(i); !counted[owner] {
			counted[owner] = true
			part.Count++
			p.Tasks++
		}
	}
	var work time.Duration
	for i := range t.Tasks {
		work += max(0, t.Tasks[i].End-max(t.Tasks[i].Start, start))
	}
	p.Parallelism = ratio(work, p.Running)
	p.Codelets = longestFirst(parts.list, func(p PathPart) time.Duration { return p.Total })
	return p
}
