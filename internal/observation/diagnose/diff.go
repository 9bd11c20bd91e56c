package diagnose

import (
	"fmt"
	"time"
)

// Diff is how a second run differs from a first. Each table has what grew most first.
type Diff struct {
	// Findings say what got slower, most important first.
	Findings []string `json:"findings"`
	Run      Change   `json:"run"`
	Path     Change   `json:"criticalPath"`
	Codelets []Change `json:"codelets"`
	Links    []Change `json:"links"`
	Builds   []Change `json:"builds"`
	Idle     []Change `json:"idle"`
}

// Change is one row of both runs. Name is a codelet, a link's source or a reason.
type Change struct {
	Name   string `json:"name,omitempty"`
	Device string `json:"device,omitempty"`
	Before Amount `json:"before"`
	After  Amount `json:"after"`
}

// Amount is a row's time in one run, and what it counts, if anything.
type Amount struct {
	Time  time.Duration `json:"time"`
	Count int           `json:"count,omitempty"`
	Bytes int64         `json:"bytes,omitempty"`
}

// Growth returns the change in time, which is negative if the second run took less.
func (c Change) Growth() time.Duration { return c.After.Time - c.Before.Time }

// noise is the share of its own time, and of the first run's, by which something must grow to be a finding.
const noise = 0.05

// Compare matches the rows of two reports by name.
func Compare(before, after *Report) *Diff {
	d := new(Diff)
	var codelets, links, builds, idle rows[[2]string, Change]
	for run, r := range []*Report{before, after} {
		side := func(c *Change) *Amount { return [...]*Amount{&c.Before, &c.After}[run] }
		set := func(table *rows[[2]string, Change], name, device string, a Amount) {
			row := table.at([2]string{name, device})
			row.Name = name
			row.Device = device
			*side(row) = a
		}
		*side(&d.Run) = Amount{Time: r.Span(), Count: r.Tasks}
		*side(&d.Path) = Amount{Time: r.Path.Running, Count: r.Path.Tasks}
		for _, c := range r.Codelets {
			set(&codelets, c.Name, c.Device, Amount{Time: c.Total, Count: c.Count})
		}
		for _, l := range r.Links {
			set(&links, l.From, l.To, Amount{Time: l.Busy, Count: l.Count, Bytes: l.Bytes})
		}
		for _, b := range r.Builds {
			set(&builds, b.Codelet, b.Device, Amount{Time: b.Total, Count: b.Count})
		}
		for _, device := range r.Devices {
			for reason := range Reasons {
				if device.Tasks > device.OffWorkers && device.Idle[reason] > 0 {
					set(&idle, reason.String(), device.Name, Amount{Time: device.Idle[reason]})
				}
			}
		}
	}
	d.Codelets = longestFirst(codelets.list, Change.Growth)
	d.Links = longestFirst(links.list, Change.Growth)
	d.Builds = longestFirst(builds.list, Change.Growth)
	d.Idle = longestFirst(idle.list, Change.Growth)
	d.Findings = d.slower(after)
	return d
}

func (d *Diff) slower(after *Report) []string {
	texts := []string{}
	grew := func(c Change, cost time.Duration) bool {
		return float64(c.Growth()) > noise*float64(c.Before.Time) && float64(cost) > noise*float64(d.Run.Before.Time)
	}
	if grew(d.Run, d.Run.Growth()) {
		texts = append(texts, fmt.Sprintf("the run took %s, up from %s", Brief(d.Run.After.Time), Brief(d.Run.Before.Time)))
	}
	var found []finding
	note := func(c Change, sharedBy int, what, noun string) {
		cost := c.Growth() / time.Duration(sharedBy)
		if !grew(c, cost) {
			return
		}
		text := fmt.Sprintf("%s: %s, up from %s", what, Brief(c.After.Time), Brief(c.Before.Time))
		if c.After.Count != c.Before.Count {
			text += fmt.Sprintf(", for %s instead of %d", Counted(c.After.Count, noun), c.Before.Count)
		}
		found = append(found, finding{text: text, cost: cost})
	}
	for _, c := range d.Codelets {
		note(c, after.parallelTasks(c.Device), c.Name+" on "+c.Device, "task")
	}
	for _, c := range d.Links {
		note(c, 1, "transfers from "+c.Name+" to "+c.Device, "transfer")
	}
	for _, c := range d.Builds {
		note(c, 1, "building "+c.Name+" for "+c.Device, "build")
	}
	for _, c := range d.Idle {
		if c.Name != Elsewhere.String() {
			note(c, 1, c.Device+" idle ("+c.Name+")", "")
		}
	}
	const most = 5
	for _, f := range longestFirst(found, func(f finding) time.Duration { return f.cost })[:min(len(found), most)] {
		texts = append(texts, f.text)
	}
	return texts
}

// parallelTasks is how many tasks a device ran at once on average, and at least 1. It turns their time into the run's.
func (r *Report) parallelTasks(device string) int {
	var work time.Duration
	for _, c := range r.codeletsOn(device) {
		work += c.Total
	}
	return max(1, int(ratio(work, r.Span())))
}
