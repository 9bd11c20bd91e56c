package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Datum is all the data that has one name, with its views.
type Datum struct {
	Name string `json:"name"`
	// Handles counts the data with that name, and Size is the largest's.
	Handles int   `json:"handles"`
	Size    int64 `json:"size"`
	// Copies, Bytes and Total are of the transfers between memories. Packed counts the copies within a device.
	Copies int           `json:"copies"`
	Bytes  int64         `json:"bytes"`
	Total  time.Duration `json:"total"`
	Packed int           `json:"packed"`
	// Waited is how long the devices, taken together, stood idle for it.
	Waited time.Duration `json:"waited"`
}

// unnamed matches what the recorder calls data that has no name: its shape, its type and its number.
var unnamed = regexp.MustCompile(`^(\[\d+\].*)#\d+$`)

// NamesOfData returns the name of each of a trace's Data in the table. Each loan of a slice is data of its own,
// so a view goes by the name of its whole, and data with no name by its shape and type.
func NamesOfData(t *tracefile.Trace) []string {
	names := make([]string, len(t.Data))
	for i, d := range t.Data {
		names[i] = t.Data[d.Whole].Name
		if match := unnamed.FindStringSubmatch(names[i]); match != nil {
			names[i] = "unnamed " + match[1]
		}
	}
	return names
}

func withinDevice(link *tracefile.Lane) bool { return link.From == link.Device }

// dataTable has the data that moved most bytes first.
func dataTable(t *tracefile.Trace, names []string, idle *idleness) []Datum {
	table := rows[string, Datum]{list: []Datum{}}
	for i, d := range t.Data {
		row := table.at(names[i])
		row.Name = names[i]
		row.Size = max(row.Size, d.Bytes)
		if int(d.Whole) == i {
			row.Handles++
		}
	}
	for _, x := range t.Transfers {
		if x.Data < 0 {
			continue
		}
		row := table.at(names[x.Data])
		if withinDevice(&t.Lanes[x.Lane]) {
			row.Packed++
			continue
		}
		row.Copies++
		row.Bytes += x.Bytes
		row.Total += x.End - x.Start
	}
	for _, d := range idle.devices {
		for whole, waited := range d.awaited {
			table.at(names[whole]).Waited += time.Duration(waited)
		}
	}
	slices.SortStableFunc(table.list, func(a, b Datum) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Packed, a.Packed)) })
	return table.list
}
