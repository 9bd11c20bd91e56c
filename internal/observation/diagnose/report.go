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
	// Leads has an entry for each finding.
	Leads []Lead `json:"-"`

	// Start is the first submission or transfer, and End is the end of the last task or transfer.
	Start time.Duration `json:"start"`
	End   time.Duration `json:"end"`
	Tasks int           `json:"tasks"`
	// Failed counts the causes and Skipped their effects, which Skips links. NoDevice counts the tasks that are in no row of Devices.
	Failed   int   `json:"failed"`
	Skipped  int   `json:"skipped"`
	NoDevice int   `json:"noDevice"`
	Skips    Skips `json:"-"`
	// Parents is empty for a run without nested groups.
	Parents Parents `json:"-"`

	// Devices are in the order of their lanes. Data has the most bytes first, and the other tables the most time.
	Devices  []Device  `json:"devices"`
	Codelets []Codelet `json:"codelets"`
	Links    []Link    `json:"links"`
	Data     []Datum   `json:"data"`
	Builds   []Build   `json:"builds"`
	Bouncing []Bounce  `json:"bouncing"`

	// CriticalPath is the chain of dependencies with the most run time, as indices into the trace's tasks, in order of their start.
	// Steps are the times at which they ran as part of it, first to last. A task that has nested groups may have several.
	CriticalPath []int32 `json:"-"`
	Steps        []Step  `json:"-"`
	Path         Path    `json:"criticalPath"`

	// Gaps are the idle times of worker and stream lanes between Start and End, by lane and then by time.
	Gaps []Gap `json:"-"`
}

// Span is the time from Start to End.
func (r *Report) Span() time.Duration { return r.End - r.Start }

// Analyse returns the report for a trace. It takes time about in proportion to the trace's events, and does not change the trace.
func Analyse(t *tracefile.Trace) *Report {
	r := &Report{Run: t.Run, Warnings: append([]string{}, t.Warnings...), Findings: []string{}, Tasks: len(t.Tasks)}
	r.Start, r.End = extent(t)
	a := analyst{Report: r, trace: t}
	var tables sync.WaitGroup
	tables.Go(func() {
		a.delays = findDelays(t)
		a.dataNames = NamesOfData(t)
		r.Skips = FindSkips(t)
		r.Codelets = codelets(t, r.Skips)
		r.Links = links(t)
		r.Builds = builds(t)
		r.Parents = FindParents(t)
		flat := flatten(t, r.Parents)
		chain := longestChain(flat.Trace)
		r.CriticalPath, r.Steps = flat.tasksOf(chain), flat.stepsOf(chain)
		r.Path = describePath(flat, chain, r.Start, a.delays)
	})
	a.idle = sweep(t, r.Start, r.End)
	tables.Wait()
	r.Devices, r.NoDevice = a.idle.summary(r.Codelets)
	r.Gaps = a.idle.gaps()
	r.Data = dataTable(t, a.dataNames, a.idle)
	r.Bouncing = bouncing(t, a.idle)
	for _, c := range r.Codelets {
		r.Failed += c.Failed
		r.Skipped += c.Skipped
	}
	for _, f := range a.findings() {
		r.Findings = append(r.Findings, f.text)
		r.Leads = append(r.Leads, f.lead)
	}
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

func hasError(t *tracefile.Task) bool { return t.Details != nil && t.Error != "" }

func ran(t *tracefile.Task) bool { return t.End > t.Start || !hasError(t) }

// Reached reports whether a task got to a device. One that ended before that is only kept on a lane of the CPU's.
func Reached(t *tracefile.Trace, task *tracefile.Task) bool {
	return ran(task) || t.Lanes[task.Lane].Kind == tracefile.Stream
}

// DeviceOf names where a task ran.
func DeviceOf(t *tracefile.Trace, task *tracefile.Task) string {
	lane := &t.Lanes[task.Lane]
	if Reached(t, task) {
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
