package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Bounce is data, with its views, that went back and forth between memories.
type Bounce struct {
	// Data is an index into Trace.Data.
	Data int32  `json:"-"`
	Name string `json:"name"`
	// Returns counts the copies to a memory that the data had been in, apart from each view's first, which may just bring a result home.
	Returns   int           `json:"returns"`
	Transfers int           `json:"transfers"`
	Bytes     int64         `json:"bytes"`
	Total     time.Duration `json:"total"`
	// Waited is how long the devices, taken together, stood idle for it.
	Waited  time.Duration `json:"waited"`
	Between []string      `json:"between"`

	// source is where its first return came from, and bothWays says that another has gone there.
	source   string
	bothWays bool
}

const mostBounces = 10

func bouncing(t *tracefile.Trace, idle *idleness) []Bounce {
	type viewCopies struct {
		data    int32
		visited []string
		returns int
		bytes   int64
	}
	var (
		views  rows[int32, viewCopies]
		wholes rows[int32, Bounce]
	)
	for _, x := range t.Transfers {
		if x.Data < 0 || withinDevice(&t.Lanes[x.Lane]) || x.Message != nil { // a message brings a value that its rank has never had
			continue
		}
		lane, whole := t.Lanes[x.Lane], t.Data[x.Data].Whole
		view := views.at(x.Data)
		row := wholes.at(whole)
		if slices.Contains(view.visited, lane.Device) {
			view.returns++
			row.source = cmp.Or(row.source, lane.From)
			row.bothWays = row.bothWays || lane.Device == row.source
		}
		view.data = x.Data
		view.bytes += x.Bytes
		view.visited = including(view.visited, lane.From, lane.Device)
		row.Data = whole
		row.Name = t.Data[whole].Name
		row.Between = including(row.Between, lane.From, lane.Device)
		row.Transfers++
		row.Bytes += x.Bytes
		row.Total += x.End - x.Start
	}
	for _, view := range views.list {
		d := t.Data[view.data]
		if d.Bytes > 0 {
			// Data that moves in pieces has made only as many trips as its bytes add up to.
			view.returns = min(view.returns, int(view.bytes/d.Bytes)-1)
		}
		wholes.at(d.Whole).Returns += max(0, view.returns-1)
	}
	list := slices.DeleteFunc(wholes.list, func(b Bounce) bool { return b.Returns == 0 })
	list = longestFirst(list, func(b Bounce) time.Duration { return b.Total })
	list = slices.Clone(list[:min(len(list), mostBounces)])
	for i := range list {
		for _, d := range idle.devices {
			list[i].Waited += time.Duration(d.awaited[list[i].Data])
		}
	}
	return list
}

// bounces returns the findings about data that goes back and forth, apart from some names that have one already.
func (a analyst) bounces(reported map[string]bool) (found []finding) {
	for _, b := range a.Bouncing {
		name := a.dataNames[b.Data]
		if b.Returns < leastRepeats || ratio(b.Waited, a.Span()) < dataShare || reported[name] || a.isResultOfTrips(b) {
			continue
		}
		found = append(found, finding{fmt.Sprintf("%s bounces between %s: %s moved %s in %s; %s", b.Name, strings.Join(b.Between, " and "),
			Counted(b.Transfers, "transfer"), humanize.IBytes(uint64(b.Bytes)), Brief(b.Total), a.remedy(b.Between, b.Bytes)), b.Waited, Lead{"data", name}})
	}
	// Data that bounces is updated in turn, so it always makes a chain, and that is not a second problem.
	if len(found) > 0 && 2*a.Path.Moves >= a.Path.Tasks-1 {
		for _, d := range a.idle.devices {
			d.explained[Dependency] = true
		}
	}
	return found
}

// isResultOfTrips reports whether data is only what the program reads in round trips that have a finding.
func (a analyst) isResultOfTrips(b Bounce) bool {
	madeTrips := func(name string) bool { return a.idle.named[name] != nil && a.idle.named[name].madeTrips }
	return !b.bothWays && b.Bytes/int64(b.Transfers) <= smallCopy && slices.ContainsFunc(b.Between, madeTrips)
}

// remedy returns advice for data that bounces.
// It tells data that a device keeps evicting from data that tasks keep fetching elsewhere.
func (a analyst) remedy(between []string, moved int64) string {
	for _, d := range a.idle.devices {
		if slices.Contains(between, d.Name) && d.EvictedBytes > max(d.PeakBytes, moved/4) {
			return fmt.Sprintf("the memory of %s is too small, and it evicted %s; %s", d.Name, humanize.IBytes(uint64(d.EvictedBytes)), evictionCure)
		}
	}
	return "keep the tasks that use it on one device"
}

func including(set []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(set, name) {
			set = append(set, name)
		}
	}
	return set
}
