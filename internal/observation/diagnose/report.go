// Package diagnose works out from a trace where a run's time went. docs/trace-tool.md defines each figure.
package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Report is what a trace shows. Names in it are users' text, unescaped. In JSON, times are nanoseconds.
type Report struct {
	Run      string   `json:"run"`
	Warnings []string `json:"warnings"`
	// Findings are the problems in plain words, most important first. A healthy run has none.
	Findings []string `json:"findings"`

	// Start is the first submission or transfer, and End is the end of the last task or transfer.
	Start  time.Duration `json:"start"`
	End    time.Duration `json:"end"`
	Tasks  int           `json:"tasks"`
	Failed int           `json:"failed"`

	// Devices are in the order of their lanes. The other tables have the most time first.
	Devices  []Device  `json:"devices"`
	Codelets []Codelet `json:"codelets"`
	Links    []Link    `json:"links"`
	Builds   []Build   `json:"builds"`
	Bouncing []Bounce  `json:"bouncing"`

	// CriticalPath is the chain of dependencies with the most run time, as indices into the trace's tasks, first to last.
	CriticalPath []int32 `json:"-"`
	Path         Path    `json:"criticalPath"`

	// Gaps are the idle times of worker and stream lanes between Start and End, by lane and then by time.
	Gaps []Gap `json:"-"`
}

// Span is the time from Start to End.
func (r *Report) Span() time.Duration { return r.End - r.Start }

// Analyse returns the report for a trace. It takes time about in proportion to the trace's events, and does not change the trace.
func Analyse(t *tracefile.Trace) *Report {
	r := &Report{Run: t.Run, Warnings: append([]string{}, t.Warnings...), Tasks: len(t.Tasks)}
	r.Start, r.End = extent(t)
	var tables sync.WaitGroup
	tables.Go(func() {
		r.Codelets = codelets(t)
		r.Links = links(t)
		r.Builds = builds(t)
		r.CriticalPath = CriticalPath(t)
		r.Path = describePath(t, r.CriticalPath, r.Start)
	})
	idle := sweep(t, r.Start, r.End)
	tables.Wait()
	r.Devices = idle.summary()
	r.Gaps = idle.gaps()
	r.Bouncing = bouncing(t, idle)
	for _, c := range r.Codelets {
		r.Failed += c.Failed
	}
	r.Findings = findings(t, r, idle)
	return r
}

func extent(t *tracefile.Trace) (start, end time.Duration) {
	start = t.End
	for i := range t.Tasks {
		task := &t.Tasks[i]
		start, end = min(start, task.Submitted, task.Start), max(end, task.End)
	}
	for _, x := range t.Transfers {
		start, end = min(start, x.Start), max(end, x.End)
	}
	return min(max(start, 0), end), end
}

func failed(t *tracefile.Task) bool { return t.Details != nil && t.Error != "" }

func ran(t *tracefile.Task) bool { return t.End > t.Start || !failed(t) }

// DeviceOf names where a task ran. One that ended before it reached a device is only kept on a lane of the CPU's.
func DeviceOf(t *tracefile.Trace, task *tracefile.Task) string {
	lane := &t.Lanes[task.Lane]
	if ran(task) || lane.Kind == tracefile.Stream {
		return lane.Device
	}
	return strings.TrimSuffix(lane.Device, "cpu") + "no device" // behind its rank, if it has one
}

// ratio returns part divided by whole, or 0 if whole is 0.
func ratio[T ~int | ~int64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// rows builds a table whose rows are in the order that their keys first came.
type rows[K comparable, R any] struct {
	index map[K]int
	list  []R
}

// at returns the key's row, which is valid until the next call.
func (t *rows[K, R]) at(key K) *R {
	i, found := t.index[key]
	if !found {
		if t.index == nil {
			t.index = map[K]int{}
		}
		i = len(t.list)
		t.index[key] = i
		t.list = append(t.list, *new(R))
	}
	return &t.list[i]
}

// longestFirst sorts a table, and makes an empty one [] in JSON.
func longestFirst[R any](list []R, length func(R) time.Duration) []R {
	if list == nil {
		return []R{}
	}
	slices.SortStableFunc(list, func(a, b R) int { return cmp.Compare(length(b), length(a)) })
	return list
}
