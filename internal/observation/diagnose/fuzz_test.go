package diagnose

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/observation/tracefile/tracetest"
)

func FuzzAnalyse(f *testing.F) {
	tracetest.Fuzz(f, func(t *testing.T, trace *tracefile.Trace) {
		r := Analyse(trace)
		encoded, err := json.Marshal(r)
		if err != nil {
			t.Fatal(err)
		}
		require := func(holds bool, what string) {
			if !holds {
				t.Helper()
				t.Fatalf("it is not true that %s: %s", what, encoded)
			}
		}
		sum := func(times Times) (total float64) {
			for _, part := range times {
				require(part >= 0, "no wait is negative")
				total += float64(part)
			}
			return total
		}
		near := func(a, b float64) bool { return math.Abs(a-b) <= float64(Reasons+1)+1e-9*b }
		for _, d := range r.Devices {
			require(near(float64(d.Busy)+sum(d.Idle), float64(r.Span())), "busy and idle times make up the run")
		}
		require(near(float64(r.Path.Running)+sum(r.Path.Waiting), float64(r.Path.Length)), "the path's parts make up its length")
		for i := 1; i < len(r.CriticalPath); i++ {
			pred, task := r.CriticalPath[i-1], r.CriticalPath[i]
			require(pred < task && (len(r.Parents) > 0 || slices.Contains(trace.Tasks[task].After, pred)), "the path follows dependencies")
		}
		tasks := 0
		for _, c := range r.Codelets {
			tasks += c.Count
			require(0 <= c.P50 && c.P50 <= c.P99 && c.P99 <= c.Max && c.Max <= c.Total && c.Predicted >= 0, "a codelet's times are in order")
		}
		require(tasks == len(trace.Tasks), "every task is counted")
		for _, d := range r.Devices {
			tasks -= d.Tasks
		}
		require(tasks == r.NoDevice && len(r.Leads) == len(r.Findings), "the tables agree")
		for task, cause := range r.Skips {
			_, indirect := r.Skips[cause]
			require(cause < task && !indirect, "a skipped task's cause failed before it")
		}
		for _, l := range r.Links {
			require(0 <= l.Busy && l.Busy <= l.Total && l.Bytes >= 0, "a link is busy for no longer than its copies")
		}
		for i, g := range r.Gaps {
			require(r.Start <= g.Start && g.Start < g.End && g.End <= r.End, "gaps are within the run")
			require(i == 0 || r.Gaps[i-1].Lane != g.Lane || r.Gaps[i-1].End <= g.Start, "gaps do not overlap")
			require(int(g.Task) < len(trace.Tasks) && int(g.Data) < len(trace.Data), "gaps name what the trace has")
		}
		require(len(Compare(r, r).Findings) == 0, "a run is no slower than itself")
	})
}
