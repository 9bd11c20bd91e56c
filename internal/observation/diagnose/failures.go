package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Skips maps each task that was skipped to the one whose failure that was for, or to -1 if it was cancelled or the trace lacks its cause.
// Both are indices into the trace's tasks. Any other task with an error has failed.
type Skips map[int32]int32

// FindSkips tells the causes among the tasks with errors from their effects.
func FindSkips(t *tracefile.Trace) Skips {
	f := failureFinder{trace: t, skips: Skips{}, byID: map[taskID]int32{}, byText: map[string]int32{}}
	for i := range int32(len(t.Tasks)) {
		task := &t.Tasks[i]
		if !hasError(task) {
			continue
		}
		f.byID[taskID{t.Lanes[task.Lane].Rank, task.ID}] = i
		cause, skipped := f.causeOf(i)
		if root, indirect := f.skips[cause]; indirect { // a receive, which its own rank takes for the cause
			cause = root
		}
		if skipped {
			f.skips[i] = cause
		} else {
			f.byText[errorText(task)] = i
		}
	}
	return f.skips
}

type taskID struct {
	rank int
	id   uint64
}

// failureFinder visits the tasks with errors in order of their start, so it meets a cause before its effects.
type failureFinder struct {
	trace *tracefile.Trace
	skips Skips
	byID  map[taskID]int32
	// byText has the latest task to have failed with each error.
	byText map[string]int32
}

func (f *failureFinder) causeOf(i int32) (cause int32, skipped bool) {
	t, task := f.trace, &f.trace.Tasks[i]
	if send := sendOf(t, task); send >= 0 && send < i && hasError(&t.Tasks[send]) {
		return send, true
	}
	if !task.Skipped && task.Cause == 0 {
		return f.inferCause(i)
	}
	if cause, found := f.byID[taskID{t.Lanes[task.Lane].Rank, task.Cause}]; found && cause != i {
		return cause, task.Skipped
	}
	return -1, task.Skipped
}

// inferCause goes by the text, for a trace that does not name causes. A skipped task has its cause's error.
func (f *failureFinder) inferCause(i int32) (cause int32, skipped bool) {
	t, task := f.trace, &f.trace.Tasks[i]
	text := errorText(task)
	if ran(task) && t.Lanes[task.Lane].Kind != tracefile.Stream { // a kernel may have been enqueued before its predecessor failed
		return -1, false
	}
	for _, pred := range task.After {
		if other := &t.Tasks[pred]; pred < i && hasError(other) && errorText(other) == text {
			return pred, true
		}
	}
	if ran(task) {
		return -1, false
	}
	if earlier, found := f.byText[text]; found && t.Tasks[earlier].Codelet != task.Codelet {
		return earlier, true
	}
	return -1, strings.Contains(text, "context canceled") || strings.Contains(text, "context deadline exceeded")
}

func errorText(task *tracefile.Task) string { return strings.TrimPrefix(task.Error, "did not run: ") }

// faults returns the findings about failures and dropped events, which come before any about speed.
func (a analyst) faults() (found []finding) {
	t := a.trace
	if float64(t.Dropped) > droppedShare*float64(a.Tasks) {
		found = append(found, finding{text: fmt.Sprintf("the recorder dropped %s, so devices look more idle than they were", Counted(int(t.Dropped), "event"))})
	}
	found = append(found, a.failures()...)
	if i := slices.IndexFunc(t.Builds, func(b tracefile.Build) bool { return b.Error != "" }); i >= 0 {
		b := t.Builds[i]
		found = append(found, finding{text: fmt.Sprintf("%s did not build for %s: %s", b.Codelet, t.Lanes[b.Lane].Device, Excerpt(b.Error))})
	}
	return found
}

// failures names the first task to fail, and the first to be skipped for no failure that is in the trace.
func (a analyst) failures() (found []finding) {
	t := a.trace
	var failed, cancelled *tracefile.Task
	var effects int
	for i := range int32(len(t.Tasks)) {
		task := &t.Tasks[i]
		if !hasError(task) {
			continue
		}
		switch cause, skipped := a.Skips[i]; {
		case !skipped && (failed == nil || task.End < failed.End):
			failed = task
		case skipped && cause >= 0:
			effects++
		case skipped && cancelled == nil:
			cancelled = task
		}
	}
	if failed != nil {
		text := Counted(a.Failed, "task") + " failed"
		if effects > 0 {
			text += ", and " + Counted(effects, "task") + " skipped as a result"
		}
		text += fmt.Sprintf(", starting with %s on %s: %s", t.Codelets[failed.Codelet], DeviceOf(t, failed), Excerpt(errorText(failed)))
		found = append(found, finding{text: text, lead: Lead{"is", "failed"}})
	}
	if cancelled != nil {
		text := fmt.Sprintf("%s skipped for a cancellation, or a failure outside this trace: %s", Counted(a.Skipped-effects, "task"), Excerpt(errorText(cancelled)))
		found = append(found, finding{text: text, lead: Lead{"is", "skipped"}})
	}
	return found
}
