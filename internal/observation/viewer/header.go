package viewer

import (
	"time"

	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
)

// header is the part of the payload that is in JSON.
type header struct {
	Name     string           `json:"name"`
	End      time.Duration    `json:"end"`
	Lanes    []lane           `json:"lanes"`
	Codelets []string         `json:"codelets"`
	Reasons  []string         `json:"reasons"`
	Report   *diagnose.Report `json:"report"`
	Leads    []diagnose.Lead  `json:"leads"`
	Strings  []string         `json:"strings"`
	Columns  columns          `json:"columns"`
}

type lane struct {
	Name   string             `json:"name"`
	Kind   tracefile.LaneKind `json:"kind"`
	Device string             `json:"device"`
	From   string             `json:"from"`
	Rank   int                `json:"rank"`
}

// newHeader adds a last lane, for the tasks that reached no device.
func newHeader(name string, trace *tracefile.Trace, report *diagnose.Report) header {
	h := header{Name: name, End: trace.End, Lanes: []lane{}, Codelets: append([]string{}, trace.Codelets...), Report: report, Leads: report.Leads}
	for _, l := range trace.Lanes {
		h.Lanes = append(h.Lanes, lane(l))
	}
	h.Lanes = append(h.Lanes, lane{Name: "never ran", Kind: tracefile.Refused, Device: "no device"})
	for reason := range diagnose.Reasons {
		h.Reasons = append(h.Reasons, reason.String())
	}
	return h
}
