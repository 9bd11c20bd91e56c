package browser

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// nestedTrace has a task of the group "stream" that fails because one of its two children did, and a task of a group with no name.
func nestedTrace() *tracefile.Trace {
	return &tracefile.Trace{
		Workers: 2,
		End:     1000 * µs,
		Lanes: []tracefile.Lane{
			{Name: "cpu 0", Kind: tracefile.Worker, Device: "cpu"},
			{Name: "cpu 1", Kind: tracefile.Worker, Device: "cpu"},
			{Name: "cpu stand-in", Kind: tracefile.StandIn, Device: "cpu"},
		},
		Codelets: []string{"outer", "inner"},
		Tasks: []tracefile.Task{
			{ID: 1, Group: 1, End: 1000 * µs, Details: &tracefile.Details{
				Label: "stream: item 13", Error: "bad leaf", Cause: 1, Waits: []tracefile.Wait{{From: 100 * µs, To: 900 * µs}},
			}},
			{ID: 2, Group: 2, Codelet: 1, Lane: 1, Submitted: 50 * µs, Start: 50 * µs, End: 300 * µs, Details: &tracefile.Details{Label: "stream", Parent: 1}},
			{ID: 3, Group: 2, Codelet: 1, Lane: 2, Submitted: 100 * µs, Start: 100 * µs, End: 900 * µs, Details: &tracefile.Details{
				Label: "big item 13", Error: "bad leaf", Cause: 3, Parent: 1,
			}},
		},
	}
}

func TestNestedAndNamedGroups(t *testing.T) {
	p := openTab(startBrowser(t), t, saved(t, pageOf(t, "nested", nestedTrace())), laptop)
	p.click(p.at("critical path", 500))
	p.says("#details h2", "inner")
	p.press(".parent button")
	p.says("#details", "outer", "200 µs working, 800 µs waiting for nested groups")
	p.says(".children button", "id 3", "failed")
	for query, want := range map[string]string{
		`label="item 13"`:         "0",
		`label="stream: item 13"`: "0",
		`label:"item 13"`:         "0,2",
		"group:stream":            "0",
		"group:STR":               "0",
		"group=stream":            "0",
		"group:2":                 "1,2",
		`label="item 1"`:          "",
	} {
		p.search(query + kb.Escape)
		p.expect(`String(filter.found)`, want)
	}
	p.search(`label="item 1"` + kb.Escape)
	p.expect(`byId("hint").textContent`, `Did you mean label:"item 1"?`)
}
