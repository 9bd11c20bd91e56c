package cluster_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func TestTracesMergeIntoOneTimeline(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		folder := t.TempDir()
		if m.OnRanks(t, 2, "STARLING_TRACE="+filepath.Join(folder, "run.json")) {
			c := join(t, runtime.Config{})
			g := c.Group(t.Context())
			h := oneEach(c, g)
			for i := range 10 {
				runtime.Submit(g, mix, mixArgs{h[i%2].In(), h[1-i%2].InOut()})
			}
			must(t, g.Wait())
			return
		}
		first, second := filepath.Join(folder, "run-rank0.json"), filepath.Join(folder, "run-rank1.json")
		merged, err := tracefile.OpenRun(second, first)
		must(t, err)
		report, links, mixes := diagnose.Analyse(merged), []string{}, 0
		for _, link := range report.Links {
			if links = append(links, link.From+" to "+link.To); link.Bytes != 5*200_000 {
				t.Errorf("a link is %+v", link)
			}
		}
		for _, task := range report.CriticalPath {
			if merged.Codelets[merged.Tasks[task].Codelet] == "mix" {
				mixes++
			}
		}
		if slices.Sort(links); !slices.Equal(links, []string{"rank0 cpu to rank1 cpu", "rank1 cpu to rank0 cpu"}) || mixes != 10 || len(merged.Warnings) > 0 {
			t.Errorf("the links are %q, the critical path has %d mixes, and the warnings are %q", links, mixes, merged.Warnings)
		}
		if alone, err := tracefile.OpenRun(first); err != nil || len(alone.Warnings) != 1 {
			t.Errorf("one rank's trace gave %v, or no warning", err)
		}
		_, err = tracefile.OpenRun(first, first)
		wantText(t, err, "two of the traces are of rank 0")
		foreign := filepath.Join(folder, "other.json")
		must(t, os.WriteFile(foreign, []byte(`{"otherData":{"format":"starling","version":1,"run":"other"},"traceEvents":[]}`), 0o600))
		_, err = tracefile.OpenRun(first, foreign)
		wantText(t, err, "different runs")
	})
}
