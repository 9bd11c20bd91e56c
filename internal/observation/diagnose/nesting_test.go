package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// forkJoin has a parent that works for 10 ms, waits 50 for two children, and works for 20 more. The longer child has its place.
func forkJoin() sketch {
	s := newSketch()
	s.Lanes = append(s.Lanes, tracefile.Lane{Kind: tracefile.StandIn, Device: "cpu"})
	parent := &s.Tasks[s.task(0, 0, 0, 80)]
	parent.ID = 7
	parent.Details = &tracefile.Details{Waits: []tracefile.Wait{{From: 10 * ms, To: 60 * ms}}}
	for _, child := range []int32{s.task(1, 4, 4, 24), s.task(spare+1, 8, 10, 60)} {
		s.Tasks[child].Details = &tracefile.Details{Parent: 7}
	}
	return s
}

func TestWaitingForANestedGroupIsNotWork(t *testing.T) {
	r := forkJoin().analyse()
	if c := r.Codelets[0]; c.Total != 100*ms || c.P50 != 30*ms || c.Max != 50*ms {
		t.Errorf("the codelet is %+v", c)
	}
	if d := r.Devices[0]; d.Lanes != 2 || d.OffWorkers != 0 || d.Busy != 50*ms || d.Idle[Nested] != 18*ms {
		t.Errorf("the CPU is %+v", d)
	}
	if want := []Step{{0, 0, 4 * ms}, {0, 4 * ms, 8 * ms}, {2, 10 * ms, 60 * ms}, {0, 60 * ms, 80 * ms}}; !slices.Equal(r.Steps, want) {
		t.Errorf("the critical path is %v, want %v", r.Steps, want)
	}
	if p := r.Path; p.Tasks != 2 || p.Running != 78*ms || p.Length != 80*ms || p.Parallelism != 100.0/78 || p.Codelets[0].Count != 2 {
		t.Errorf("the critical path is %+v", p)
	}
}

func TestAWorkerIsNotIdleWhileStandInsHaveEveryPlace(t *testing.T) {
	s := newSketch()
	standIn := tracefile.Lane{Kind: tracefile.StandIn, Device: "cpu"}
	s.Lanes = append(s.Lanes, standIn, standIn)
	s.task(spare+1, 0, 0, 10)
	s.task(spare+2, 0, 0, 10)
	if gaps := s.analyse().Gaps; slices.ContainsFunc(gaps, func(g Gap) bool { return g.Lane < stream }) {
		t.Errorf("the gaps are %v", gaps)
	}
}

func TestAStragglerIsNamed(t *testing.T) {
	chain := func(usual, odd time.Duration) []string {
		s := newSketch()
		var at time.Duration
		for i := range 20 {
			length := usual
			if i == 13 {
				length = odd
			}
			task := &s.Tasks[s.task(0, 0, at, at+length, s.previous()...)]
			task.ID = uint64(100 + i)
			task.Details = &tracefile.Details{Label: "item"}
			at += length
		}
		return s.analyse().Findings
	}
	for want, got := range map[string][]string{
		`one task of step on cpu ("item", id 113) took 810ms, which is 81% of the run, while their median is 10ms`: chain(10, 810),
		"a serial chain of 20 tasks": chain(100, 900),
		"a serial chain of":          chain(1, 50),
	} {
		if len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUploadsAreCountedAcrossVersionsAndViews(t *testing.T) {
	s := rounds(func(s sketch, at time.Duration) {
		whole := int32(len(s.Data))
		s.Data = append(s.Data, tracefile.Data{Name: "table", Whole: whole, Bytes: 2048})
		for half := range 2 {
			s.Data = append(s.Data, tracefile.Data{Name: "table", Whole: whole, Bytes: 1024, From: [3]int{2: half}, To: [3]int{1, 1, half + 1}})
			from := at + 3*time.Duration(half)
			s.copy(upload, whole+1+int32(half), from, from+3)
			s.Transfers[len(s.Transfers)-1].Fingerprint = uint64(1 + at/100)
		}
		s.Tasks[s.task(stream, 0, at+6, at+10)].Reads = []int32{whole + 1, whole + 2}
	})
	const want = "table was uploaded to cuda0 20 times, 18 of them with what look like the same contents as before, which moved 36 KiB more"
	if got := s.analyse().Findings; len(got) != 1 || !strings.Contains(got[0], want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
