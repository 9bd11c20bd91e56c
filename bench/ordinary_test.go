package main

import (
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/bench/internal/child"
)

// The ordinary suites need a GPU, but their rows take any device. Both sides check their own results.
func TestOrdinaryProgramsOnPoCL(t *testing.T) { measureAll(t, ordinaryRows(pocl)) }

func TestGoKernelsOnPoCL(t *testing.T) { measureAll(t, deviceKernelRows(pocl)) }

func measureAll(t *testing.T, rows func(settings) []row) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	dir := t.TempDir()
	s := settings{cores: 1, runs: 1, size: 0.001, limit: 5 * time.Minute, peers: dir, json: filepath.Join(dir, "results.json"), rows: regexp.MustCompile("")}
	var out strings.Builder
	if err := compare(t.Context(), s, self, []suite{{name: "pocl", rows: rows}}, log.New(&out, "", 0)); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	saved, err := load(s.json)
	must(t, err)
	for _, r := range saved.Suites[0].Rows {
		for _, side := range r.Sides {
			if !side.measured() {
				absent(t, side.Skipped)
			}
			if side.median() <= 0 {
				t.Errorf("%s: %s gave %v", r.Title, side.Name, side.Samples)
			}
		}
	}
}

func TestRowsAreChosenByTitleOrProgram(t *testing.T) {
	out, err := bench(t, "-size", "0.001", "-peers", t.TempDir(), "-markdown", "-rows", "window|^readwhole", "views")
	if err != nil || strings.Count(out, "| µs a task |") != 2 || !strings.Contains(out, "| a sliding window") {
		t.Errorf("got %v:\n%s", err, out)
	}
}

func TestAFailedProgramFailsOnlyItsOwnRows(t *testing.T) {
	o := outcome{samples: []child.Sample{
		{Figures: map[string]float64{"good": 2}},
		{Failures: map[string]string{"bad": "element 3 is wrong"}},
		{Figures: map[string]float64{"good": 4}},
	}}
	for figure, want := range map[string]string{"good": "", "bad": "element 3 is wrong", "missing": "it printed no missing"} {
		s := side{figure: figure}
		s.fill(o, nil)
		if s.Failed != want || s.measured() != (want == "") {
			t.Errorf("%s gave %+v", figure, s)
		}
	}
}

func TestTable(t *testing.T) {
	ours, hand := side{Name: "ours", Samples: []float64{6}}, side{Name: "hand", Samples: []float64{4}}
	got := suiteResult{Name: "s", Rows: []row{
		{Title: "one", Unit: "µs", Sides: []side{ours, hand}, Targets: []target{costsAtMost(1.2, "hand")}},
		{Title: "two", Unit: "µs", Sides: []side{ours, {Name: "other", Skipped: "install it"}}, Targets: []target{atMost(8)}},
	}}.table(1)
	const want = "\n| `s` | Unit | ours | hand | Ratio | other | Ratio | Aim |" + `
|---|---|---|---|---|---|---|---|
| one | µs | 6 | 4 | 1.5× |  |  | at most 1.2×: MISSED (1.5×) |
| two | µs | 6 |  |  | skipped |  | at most 8: met (6) |

- other: skipped: install it`
	if got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}
