package diagnose

import (
	"slices"
	"time"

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
		if x.Data < 0 || t.Lanes[x.Lane].From == t.Lanes[x.Lane].Device { // a copy within a device takes the data nowhere
			continue
		}
		lane, whole := t.Lanes[x.Lane], t.Data[x.Data].Whole
		view := views.at(x.Data)
		if slices.Contains(view.visited, lane.Device) {
			view.returns++
		}
		view.data = x.Data
		view.bytes += x.Bytes
		view.visited = including(view.visited, lane.From, lane.Device)
		row := wholes.at(whole)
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

func including(set []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(set, name) {
			set = append(set, name)
		}
	}
	return set
}
