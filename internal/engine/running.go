package engine

import (
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// maxNamed bounds the waiting tasks that are named for each running one.
const maxNamed = 8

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

// runningFilter says which running tasks are wanted.
type runningFilter struct {
	// only, if not nil, is the round whose tasks they are.
	only *round
	// late are rounds that the tasks may hold up.
	late map[*round]bool
}

func (q runningFilter) wants(t *graph.Task) bool { return q.only == nil || callOf(t).round == q.only }

// runningTask is a running task, as it was a moment ago.
type runningTask struct {
	Running
	// own are those of the waiting tasks that are in the only round that was asked about.
	own followers
	// holdsUp says that a late round cannot retire before the task ends.
	holdsUp bool
	// The remaining fields are set only for a CPU task.
	executor   *cpuExecutor
	started    uint64
	goroutine  string
	takesPlace bool
}

// followers counts the tasks that wait for a running one, and names the first few.
type followers struct {
	count int
	names []string
}

func (f *followers) add(t *graph.Task) {
	f.count++
	if f.count <= maxNamed {
		f.names = append(f.names, nameOf(callOf(t).name, t.Label))
	}
}

// describeRunning describes work that cannot end meanwhile, once for each name in it.
func (q runningFilter) describeRunning(work runner.Work, device string) (seen []runningTask) {
	if !slices.ContainsFunc(work.Tasks, q.wants) {
		return nil
	}
	common := runningTask{Running: Running{Device: device, For: clock.Now() - work.Since}}
	var all followers
	running := len(work.Tasks)
	for t := range graph.Downstream(slices.Concat(work.Tasks, work.Behind)) {
		r := callOf(t).round
		common.holdsUp = common.holdsUp || q.late[r]
		if running > 0 {
			running--
			continue
		}
		all.add(t)
		if r == q.only {
			common.own.add(t)
		}
	}
	common.Waiting, common.Next = all.count, all.names
	for _, t := range work.Tasks {
		s := common
		s.Codelet, s.Label = callOf(t).name, t.Label
		if q.wants(t) && !slices.ContainsFunc(seen, func(other runningTask) bool { return other.Codelet == s.Codelet && other.Label == s.Label }) {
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

// describeRunning describes the executor's task.
func (e *cpuExecutor) describeRunning(goroutine string, q runningFilter) []runningTask {
	e.mu.Lock()
	defer e.mu.Unlock()
	t := e.holdTask()
	if t == nil || !q.wants(t) {
		return nil
	}
	seen := q.describeRunning(runner.Work{Tasks: []*graph.Task{t}, Since: e.now}, cpuName)
	s := &seen[0]
	s.executor = e
	s.started = e.started
	s.goroutine = goroutine
	s.takesPlace = e.blocked.Load() == 0 && !e.lending.Load()
	return seen
}

// findRunning returns the running tasks that pass a filter, the longest-running first.
func (rt *Runtime) findRunning(q runningFilter) (seen []runningTask) {
	rt.linkAll()
	for goroutine, value := range executors.Range {
		if e := value.(*cpuExecutor); e.rt == rt {
			seen = append(seen, e.describeRunning(goroutine.(string), q)...)
		}
	}
	rt.devices.Inspect(func(device string, work runner.Work) { seen = append(seen, q.describeRunning(work, device)...) })
	slices.SortStableFunc(seen, func(a, b runningTask) int { return int(b.For - a.For) })
	return seen
}

// withStacks gives each CPU task its stack. If there is one, that stops the whole process for a moment.
func withStacks(seen []runningTask) (running []Running) {
	var dump strings.Builder
	for _, s := range seen {
		if s.executor != nil && dump.Len() == 0 {
			const asInAPanic = 2
			_ = pprof.Lookup("goroutine").WriteTo(&dump, asInAPanic) // memory cannot fail
		}
		for stack := range strings.SplitSeq(dump.String(), "\n\n") {
			if s.executor != nil && strings.HasPrefix(stack, s.goroutine) && s.executor.running.Load() == s.started {
				s.Stack = strings.Clone(stack)
			}
		}
		running = append(running, s.Running)
	}
	return running
}

// Running describes the tasks that have started and not ended.
func (rt *Runtime) Running() []Running { return withStacks(rt.findRunning(runningFilter{})) }
