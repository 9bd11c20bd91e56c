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

// CriticalPath returns the chain of dependencies with the most run time, as indices into t.Tasks.
// It follows only predecessors that started earlier, so it ascends and a cycle does no harm.
func CriticalPath(t *tracefile.Trace) []int32 {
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

func describePath(t *tracefile.Trace, chain []int32, start time.Duration, delays delays) Path {
	p := Path{Tasks: len(chain)}
	var (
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
		*part = PathPart{Name: name, Device: device, Count: part.Count + 1, Total: part.Total + took}
	}
	var work time.Duration
	for i := range t.Tasks {
		work += max(0, t.Tasks[i].End-max(t.Tasks[i].Start, start))
	}
	p.Parallelism = ratio(work, p.Running)
	p.Codelets = longestFirst(parts.list, func(p PathPart) time.Duration { return p.Total })
	return p
}
