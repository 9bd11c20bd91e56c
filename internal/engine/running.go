package engine

import (
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/starling-go/starling/internal/clock"
	"github.com/starling-go/starling/internal/fault"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/pipeline"
)

const (
	// grace is how long a cancelled group is waited for before its running tasks are named.
	grace = 100 * time.Millisecond
	// maxNamed bounds the waiting tasks that are named for each running one.
	maxNamed = 8
)

// Running mirrors runtime.RunningTask.
type Running struct {
	Codelet, Label, Device string
	For                    time.Duration
	Stack                  string
	Waiting                int
	Next                   []string
}

// Followers says which tasks wait for a running one.
func Followers(waiting int, next []string) string {
	switch names := strings.Join(next, ", "); {
	case waiting == 0:
		return "no task waits for it"
	case waiting > len(next):
		return fmt.Sprintf("waiting for it: %s and %d more", names, waiting-len(next))
	default:
		return "waiting for it: " + names
	}
}

// sighting is a running task, as it was a moment ago.
type sighting struct {
	Running
	// holdsUp says that the round that was asked about cannot end before the task.
	holdsUp bool
	// The rest are for a CPU task.
	executor   *executor
	task       *graph.Task
	goroutine  string
	takesPlace bool
}

// sight describes work that cannot end meanwhile, once for each name in it. asked may be nil.
func sight(work pipeline.Work, device string, asked *round) (seen []sighting) {
	common := sighting{Running: Running{Device: device, For: clock.Now() - work.Since}}
	own := len(work.Tasks)
	for t := range graph.Downstream(slices.Concat(work.Tasks, work.Behind)) {
		c := callOf(t)
		if common.holdsUp = common.holdsUp || c.round == asked; own > 0 {
			own--
		} else if common.Waiting++; common.Waiting <= maxNamed {
			common.Next = append(common.Next, nameOf(c.codelet.Name, t.Label))
		}
	}
	for _, t := range work.Tasks {
		s := common
		s.Codelet, s.Label = callOf(t).codelet.Name, t.Label
		if !slices.ContainsFunc(seen, func(other sighting) bool { return other.Codelet == s.Codelet && other.Label == s.Label }) {
			seen = append(seen, s)
		}
	}
	return seen
}

func nameOf(codelet, label string) string {
	if label == "" {
		return codelet
	}
	return fmt.Sprintf("%s %q", codelet, label)
}

// sight keeps the running task from ending in the way that openScope does.
func (e *executor) sight(goroutine string, asked *round) []sighting {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.nested.Store(true)
	t := e.running.Load()
	if t == nil {
		return nil
	}
	seen := sight(pipeline.Work{Tasks: []*graph.Task{t}, Since: e.now}, cpuName, asked)
	s := &seen[0]
	s.executor, s.task, s.goroutine, s.takesPlace = e, t, goroutine, e.blocked == 0
	return seen
}

// sightings has the longest-running first.
func (rt *Runtime) sightings(asked *round) (seen []sighting) {
	rt.linkAll()
	for goroutine, value := range executors.Range {
		if e := value.(*executor); e.rt == rt {
			seen = append(seen, e.sight(goroutine.(string), asked)...)
		}
	}
	rt.fleet.Inspect(func(device string, work pipeline.Work) { seen = append(seen, sight(work, device, asked)...) })
	slices.SortStableFunc(seen, func(a, b sighting) int { return int(b.For - a.For) })
	return seen
}

// withStacks stops the whole process for a moment, if there is a CPU task.
func withStacks(seen []sighting) (running []Running) {
	var dump strings.Builder
	for _, s := range seen {
		if s.executor != nil && dump.Len() == 0 {
			const asInAPanic = 2
			_ = pprof.Lookup("goroutine").WriteTo(&dump, asInAPanic) // memory cannot fail
		}
		for stack := range strings.SplitSeq(dump.String(), "\n\n") {
			if s.executor != nil && strings.HasPrefix(stack, s.goroutine) && s.executor.running.Load() == s.task {
				s.Stack = strings.Clone(stack)
			}
		}
		running = append(running, s.Running)
	}
	return running
}

// Running describes the tasks that have started and not ended.
func (rt *Runtime) Running() []Running { return withStacks(rt.sightings(nil)) }

// waitsForSideline reports whether the round cannot end before some task gets a place there.
func (r *round) waitsForSideline() (waits bool) {
	r.group.rt.sideline.Inspect(func(waiting []*graph.Task) {
		for t := range graph.Downstream(waiting) {
			waits = waits || callOf(t).round == r
		}
	})
	return waits
}

// culprits are the running tasks that keep a round from ending. Even a cancelled task needs a place, to end it.
func (r *round) culprits() []sighting {
	rt := r.group.rt
	var awaited, onWorkers, onSideline []sighting
	for _, s := range rt.sightings(r) {
		switch {
		case s.holdsUp:
			awaited = append(awaited, s)
		case s.takesPlace && s.executor.worker != nil:
			onWorkers = append(onWorkers, s)
		case s.takesPlace:
			onSideline = append(onSideline, s)
		}
	}
	switch {
	case len(awaited) > 0:
		return awaited
	case r.waitsForSideline():
		return onSideline
	case len(onWorkers) >= rt.config.Workers:
		return onWorkers
	}
	return nil
}

// nameOverdue reports the culprits of a cancelled round.
func (r *round) nameOverdue() {
	rt, culprits := r.group.rt, r.culprits()
	if len(culprits) == 0 {
		return
	}
	if !r.overdue.Swap(true) {
		for _, s := range culprits {
			err := fmt.Errorf("%w, and the task was still running after %v; %s", r.group.cancellation(), s.For.Round(time.Millisecond), Followers(s.Waiting, s.Next))
			r.failures.add(nil, rt.describe(s.Codelet, s.Label, s.Device, err))
		}
	}
	if report := rt.config.Overdue; report != nil {
		for _, running := range withStacks(culprits) {
			if abort := fault.Contain("Config.Overdue", func() { report(running) }); abort != nil {
				r.group.book.Warn(abort.Error())
			}
		}
	}
}
