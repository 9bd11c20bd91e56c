package tracefile

import (
	"cmp"
	"slices"
	"time"
)

// Wait is a time in which a task waited for a nested group. From and To count from the task's Start.
type Wait struct{ From, To time.Duration }

// NestedWaits returns the task's waits, which are in order, apart and within its run.
func (t *Task) NestedWaits() []Wait {
	if t.Details == nil {
		return nil
	}
	return t.Waits
}

// Work returns the task's run time, less its waits for nested groups.
func (t *Task) Work() time.Duration {
	work := t.End - t.Start
	for _, w := range t.NestedWaits() {
		work -= w.To - w.From
	}
	return work
}

// setWaits takes waits whose times are the trace's. Those of several goroutines may overlap.
func (t *Task) setWaits(recorded []Wait) {
	slices.SortFunc(recorded, func(a, b Wait) int { return cmp.Compare(a.From, b.From) })
	var waits []Wait
	for _, w := range recorded {
		w = Wait{max(w.From, t.Start) - t.Start, min(w.To, t.End) - t.Start}
		switch last := len(waits) - 1; {
		case w.To <= w.From:
		case last >= 0 && w.From <= waits[last].To:
			waits[last].To = max(waits[last].To, w.To)
		default:
			waits = append(waits, w)
		}
	}
	if t.Details == nil {
		t.Details = new(Details)
	}
	t.Waits = waits
}
