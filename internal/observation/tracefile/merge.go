package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The two tasks of a message between ranks have these codelets, and one label.
const sendCodelet, receiveCodelet = "cluster.Send", "cluster.Receive"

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
	align(ranks)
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
	t.joinMessages()
	t.sortTasks()
	t.sortEvents()
	return t, nil
}

// align trusts the hosts' clocks, but moves a rank later until no message reaches it before it was sent.
func align(ranks []*Trace) {
	type end struct {
		rank *Trace
		at   time.Duration
	}
	ends := func(codelet string) map[string]end {
		found := map[string]end{}
		for _, r := range ranks {
			for i := range r.Tasks {
				if task := &r.Tasks[i]; task.Details != nil && r.Codelets[task.Codelet] == codelet && task.Error == "" {
					found[task.Label] = end{r, task.End}
				}
			}
		}
		return found
	}
	// leads has the least by which a receiver must have begun after a sender.
	sends, leads := ends(sendCodelet), map[[2]*Trace]time.Duration{}
	for label, received := range ends(receiveCodelet) {
		if sent, found := sends[label]; found {
			pair := [2]*Trace{sent.rank, received.rank}
			lead := sent.at - received.at + 1
			if known, found := leads[pair]; !found || lead > known {
				leads[pair] = lead
			}
		}
	}
	for range ranks { // enough for any chain of ranks, and clocks that drift may never agree
		moved := false
		for _, from := range ranks {
			for _, to := range ranks {
				if lead, found := leads[[2]*Trace{from, to}]; found && to.Began.Before(from.Began.Add(lead)) {
					to.Began, moved = from.Began.Add(lead), true
				}
			}
		}
		if !moved {
			return
		}
	}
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

// joinMessages makes each receive follow its send, and adds a transfer between them.
// A lane's events may not overlap, so a message starts no earlier than the one before it arrived.
func (t *Trace) joinMessages() {
	sends := map[string]int32{}
	var receives []*Task
	for i := range t.Tasks {
		switch task := &t.Tasks[i]; {
		case task.Details == nil:
		case t.Codelets[task.Codelet] == sendCodelet:
			sends[task.Label] = int32(i)
		case t.Codelets[task.Codelet] == receiveCodelet:
			receives = append(receives, task)
		}
	}
	slices.SortFunc(receives, func(a, b *Task) int { return cmp.Compare(a.End, b.End) })
	lanes, arrived := map[Lane]int32{}, map[Lane]time.Duration{}
	for _, receive := range receives {
		sent, found := sends[receive.Label]
		if !found {
			continue
		}
		receive.After = append(receive.After, sent)
		if receive.Error != "" || len(receive.Writes) == 0 {
			continue
		}
		link := Lane{Kind: Link, From: t.Lanes[t.Tasks[sent].Lane].Device, Device: t.Lanes[receive.Lane].Device}
		link.Name = strings.TrimSuffix(link.From, " "+CPU) + " → " + strings.TrimSuffix(link.Device, " "+CPU)
		if _, known := lanes[link]; !known {
			lanes[link] = int32(len(t.Lanes))
			t.Lanes = append(t.Lanes, link)
		}
		t.Transfers = append(t.Transfers, Transfer{
			Lane: lanes[link], Data: receive.Writes[0], Group: receive.Group, Bytes: t.Data[receive.Writes[0]].Bytes,
			Start: min(max(t.Tasks[sent].End, arrived[link]), receive.End), End: receive.End,
		})
		arrived[link] = receive.End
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
