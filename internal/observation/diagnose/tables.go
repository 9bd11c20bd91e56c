package diagnose

import (
	"slices"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Codelet is one codelet's tasks on one device. The times leave out tasks that never ran, and waits for nested groups.
type Codelet struct {
	Name    string        `json:"name"`
	Device  string        `json:"device"`
	Count   int           `json:"count"`
	Failed  int           `json:"failed"`
	Skipped int           `json:"skipped"`
	Sampled int           `json:"sampled"`
	Total   time.Duration `json:"total"`
	P50     time.Duration `json:"p50"`
	P99     time.Duration `json:"p99"`
	Max     time.Duration `json:"max"`
	// Predicted and Actual are totals over the tasks that had a prediction.
	Predicted time.Duration `json:"predicted"`
	Actual    time.Duration `json:"actual"`
}

func codelets(t *tracefile.Trace, skips Skips) []Codelet {
	type key struct {
		codelet int32
		device  string
	}
	type tally struct {
		Codelet
		times []time.Duration
	}
	var tallies rows[key, tally]
	for i := range t.Tasks {
		task := &t.Tasks[i]
		device := DeviceOf(t, task)
		row := tallies.at(key{task.Codelet, device})
		row.Name, row.Device = t.Codelets[task.Codelet], device
		row.Count++
		if _, skipped := skips[int32(i)]; skipped {
			row.Skipped++
		} else if hasError(task) {
			row.Failed++
		}
		if !ran(task) {
			continue
		}
		took := task.Work()
		row.Total += took
		row.times = append(row.times, took)
		if task.Details != nil && task.Sampled {
			row.Sampled++
		}
		if task.Details != nil && task.Predicted > 0 {
			row.Predicted += task.Predicted
			row.Actual += took
		}
	}
	var list []Codelet
	for _, row := range tallies.list {
		if n := len(row.times); n > 0 {
			slices.Sort(row.times)
			row.P50, row.P99 = row.times[n-1-n/2], row.times[n-1-n/100]
			row.Max = row.times[n-1]
		}
		list = append(list, row.Codelet)
	}
	return longestFirst(list, func(c Codelet) time.Duration { return c.Total })
}

// Link is the traffic from one memory to another.
type Link struct {
	From  string        `json:"from"`
	To    string        `json:"to"`
	Count int           `json:"count"`
	Bytes int64         `json:"bytes"`
	Total time.Duration `json:"total"`
	// Busy counts once the time in which several copies were under way.
	Busy time.Duration `json:"busy"`
}

func links(t *tracefile.Trace) []Link {
	var table rows[[2]string, Link]
	busyUntil := map[[2]string]time.Duration{}
	for _, x := range t.Transfers {
		lane := t.Lanes[x.Lane]
		key := [2]string{lane.From, lane.Device}
		row := table.at(key)
		row.From, row.To = lane.From, lane.Device
		row.Count++
		row.Bytes += x.Bytes
		row.Total += x.End - x.Start
		row.Busy += max(0, x.End-max(x.Start, busyUntil[key]))
		busyUntil[key] = max(busyUntil[key], x.End)
	}
	return longestFirst(table.list, func(l Link) time.Duration { return l.Busy })
}

// Build is the builds of one codelet for one device.
type Build struct {
	Codelet  string        `json:"codelet"`
	Device   string        `json:"device"`
	Count    int           `json:"count"`
	Compiled int           `json:"compiled"`
	Failed   int           `json:"failed"`
	Total    time.Duration `json:"total"`
}

func builds(t *tracefile.Trace) []Build {
	var table rows[[2]string, Build]
	for _, b := range t.Builds {
		device := t.Lanes[b.Lane].Device
		row := table.at([2]string{b.Codelet, device})
		row.Codelet, row.Device = b.Codelet, device
		row.Count++
		row.Total += b.End - b.Start
		if b.Compiled {
			row.Compiled++
		}
		if b.Error != "" {
			row.Failed++
		}
	}
	return longestFirst(table.list, func(b Build) time.Duration { return b.Total })
}
