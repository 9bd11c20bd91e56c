package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// OpenRun reads one file, or merges those of a run's ranks.
func OpenRun(paths ...string) (*Trace, error) {
	ranks := make([]*Trace, len(paths))
	var events int64
	for i, path := range paths {
		var err error
		ranks[i], err = Open(path)
		if err != nil {
			return nil, err
		}
		events += int64(len(ranks[i].Tasks) + len(ranks[i].Transfers))
		if err := standardLimits.checkEvents(events, 0); err != nil {
			return nil, fmt.Errorf("the run is %w, or give fewer ranks", err)
		}
		if ranks[i].Run != ranks[0].Run {
			return nil, fmt.Errorf("%s and %s are of different runs: give one trace, or those of one run's ranks", paths[0], path)
		}
	}
	t, err := merge(ranks)
	if err == nil && len(paths) < t.Ranks {
		t.Warnings = append(t.Warnings, fmt.Sprintf("the run had %d ranks, and this is only %d of them", t.Ranks, len(paths)))
	}
	return t, err
}

// merge joins the ranks' traces into one, and changes them in doing so. Each device's name gets its rank as a prefix.
func merge(ranks []*Trace) (*Trace, error) {
	switch len(ranks) {
	case 0:
		return nil, errors.New("there is no trace to read")
	case 1:
		return ranks[0], nil
	}
	slices.SortFunc(ranks, func(a, b *Trace) int { return cmp.Compare(a.Rank, b.Rank) })
	correction := align(ranks)
	first := slices.MinFunc(ranks, func(a, b *Trace) int { return a.Began.Compare(b.Began) })
	t := &Trace{Run: first.Run, Began: first.Began, Workers: first.Workers, Ranks: first.Ranks}
	for i, r := range ranks {
		if i > 0 && r.Rank == ranks[i-1].Rank {
			return nil, fmt.Errorf("two of the traces are of rank %d", r.Rank)
		}
		if r.Began.Sub(t.Began) > 24*time.Hour {
			return nil, errors.New("the ranks' traces began more than a day apart: check their hosts' clocks")
		}
		t.Codelets = append(t.Codelets, r.Codelets...)
	}
	slices.Sort(t.Codelets)
	t.Codelets = slices.Compact(t.Codelets)
	for _, r := range ranks {
		t.appendRank(r)
	}
	if correction > 0 {
		t.warn(fmt.Sprintf("the ranks' clocks disagree, and were moved by up to %v, so the times of messages are estimates", correction.Round(time.Microsecond)))
	}
	t.sortTasks()
	t.joinMessages(correction > 0)
	t.sortEvents()
	return t, nil
}

// appendRank adds one rank's events to a merged trace.
func (t *Trace) appendRank(r *Trace) {
	prefix, delay := fmt.Sprint("rank", r.Rank, " "), r.Began.Sub(t.Began)
	lanes := int32(len(t.Lanes))
	data := int32(len(t.Data))
	tasks := int32(len(t.Tasks))
	named := func(device string) string {
		if device == Host {
			device = CPU
		}
		return prefix + device
	}
	moved := func(index int32) int32 {
		if index < 0 {
			return index
		}
		return index + data
	}
	t.Workers = min(t.Workers, r.Workers)
	t.End = max(t.End, r.End+delay)
	t.Dropped += r.Dropped
	for _, warning := range r.Warnings {
		t.Warnings = append(t.Warnings, fmt.Sprintf("rank %d: %s", r.Rank, warning))
	}
	for _, l := range r.Lanes {
		l.Name = prefix + l.Name
		l.Rank = r.Rank
		l.Device = named(l.Device)
		if l.Kind == Link {
			l.From = named(l.From)
		}
		t.Lanes = append(t.Lanes, l)
	}
	for _, d := range r.Data {
		d.Whole += data
		t.Data = append(t.Data, d)
	}
	for _, task := range r.Tasks {
		codelet, _ := slices.BinarySearch(t.Codelets, r.Codelets[task.Codelet])
		task.Codelet = int32(codelet)
		task.Lane += lanes
		task.Submitted += delay
		task.Ready += delay
		task.Start += delay
		task.End += delay
		shift(task.After, tasks)
		shift(task.Reads, data)
		shift(task.Writes, data)
		t.Tasks = append(t.Tasks, task)
	}
	for _, x := range r.Transfers {
		x.Lane += lanes
		x.Data = moved(x.Data)
		x.Start += delay
		x.End += delay
		t.Transfers = append(t.Transfers, x)
	}
	for _, b := range r.Builds {
		b.Lane += lanes
		b.Start += delay
		b.End += delay
		t.Builds = append(t.Builds, b)
	}
	for _, e := range r.Evictions {
		e.Lane += lanes
		e.Data = moved(e.Data)
		e.At += delay
		t.Evictions = append(t.Evictions, e)
	}
	for _, level := range r.Memory {
		level.Device = named(level.Device)
		level.At += delay
		t.Memory = append(t.Memory, level)
	}
}

func shift(indices []int32, by int32) {
	for i := range indices {
		indices[i] += by
	}
}

func (t *Trace) sortTasks() {
	order := make([]int32, len(t.Tasks))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(t.Tasks[a].Start, t.Tasks[b].Start) })
	sorted, moved := make([]Task, len(order)), make([]int32, len(order))
	for i, old := range order {
		sorted[i], moved[old] = t.Tasks[old], int32(i)
	}
	for _, task := range sorted {
		for i, old := range task.After {
			task.After[i] = moved[old]
		}
	}
	t.Tasks = sorted
}
