package diagnose

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/suites/seeded"
)

func TestEveryReason(t *testing.T) {
	s := newSketch()
	first := s.task(0, 0, 0, 10)
	s.build(10, 20)
	s.copy(upload, 0, 20, 30)
	second := s.task(stream, 0, 35, 40, first)
	third := s.task(0, 50, 50, 60, second)
	r := s.analyse()

	var got []Gap
	for _, g := range r.Gaps {
		if g.Lane == 1 || g.Lane == stream {
			got = append(got, Gap{g.Lane, g.Start / ms, g.End / ms, g.Reason, g.Data, g.Task})
		}
	}
	if want := []Gap{
		{1, 0, 35, Elsewhere, -1, third}, {1, 35, 50, NothingSubmitted, -1, third}, {1, 50, 60, Finishing, -1, -1},
		{stream, 0, 10, Dependency, 0, first}, {stream, 10, 20, Building, -1, second}, {stream, 20, 30, Transfer, 0, second},
		{stream, 30, 35, Queued, -1, second}, {stream, 40, 50, NothingSubmitted, -1, -1}, {stream, 50, 60, Finishing, -1, -1},
	}; !slices.Equal(got, want) {
		t.Errorf("the gaps are\n%v, want\n%v", got, want)
	}
	want := Path{
		Tasks: 3, Length: 60 * ms, Running: 25 * ms, Parallelism: 1, Moves: 2,
		Waiting:  Times{NothingSubmitted: 10 * ms, Transfer: 10 * ms, Building: 10 * ms, Queued: 5 * ms},
		Codelets: []PathPart{{"step", "cpu", 2, 20 * ms}, {"step", "cuda0", 1, 5 * ms}},
	}
	if !reflect.DeepEqual(r.Path, want) || !slices.Equal(r.CriticalPath, []int32{first, second, third}) {
		t.Errorf("the path is %v, %+v", r.CriticalPath, r.Path)
	}
	if cpu, gpu := r.Devices[0], r.Devices[1]; cpu.Busy != 10*ms || gpu.Busy != 5*ms || gpu.Idle[Transfer] != 10*ms {
		t.Errorf("the devices are %+v", r.Devices)
	}
}

func TestTables(t *testing.T) {
	s := newSketch()
	for i := range time.Duration(200) {
		s.task(0, 0, 200*i, 201*i+1)
	}
	s.Tasks[9].Details = &tracefile.Details{Predicted: 7 * ms, Sampled: true}
	s.Tasks[s.task(0, 0, 50_000, 50_000)].Details = &tracefile.Details{Error: "skipped", Predicted: ms}
	s.copy(upload, 0, 0, 4)
	s.copy(upload, -1, 2, 6)
	s.build(0, 3)
	r := s.analyse()
	want := []Codelet{
		{"step", "cpu", 200, 0, 0, 1, 20100 * ms, 100 * ms, 198 * ms, 200 * ms, 7 * ms, 10 * ms},
		{Name: "step", Device: "no device", Count: 1, Failed: 1},
	}
	if !slices.Equal(r.Codelets, want) || !slices.Equal(r.Links, []Link{{"host", "cuda0", 2, 2048, 8 * ms, 6 * ms}}) ||
		!slices.Equal(r.Builds, []Build{{"step", "cuda0", 1, 1, 0, 3 * ms}}) {
		t.Errorf("got %+v, %+v and %+v", r.Codelets, r.Links, r.Builds)
	}
}

func TestFindings(t *testing.T) {
	thrashing := rounds(func(s sketch, at time.Duration) {
		s.copy(upload, -1, at, at+6)
		s.task(stream, 0, at+6, at+10)
		s.Evictions = append(s.Evictions, tracefile.Eviction{Lane: compiler, Bytes: 1024})
	})
	broken := rounds(func(s sketch, at time.Duration) { s.task(stream, 0, at, at+10) })
	broken.Tasks[3].Details = &tracefile.Details{Error: "boom\nstack"}
	broken.Builds, broken.Dropped = []tracefile.Build{{Lane: compiler, Codelet: "other", Error: "syntax"}}, 5
	straggler, building := newSketch(), newSketch()
	straggler.task(0, 0, 0, 100)
	building.build(0, 90)
	building.task(stream, 0, 90, 100)
	preparing := newSketch()
	preparing.task(0, 0, 0, 5)
	preparing.build(5, 95)
	preparing.task(0, 95, 95, 100)
	prepared := newSketch()
	prepared.build(0, 90)
	prepared.task(stream, 90, 90, 100)
	inTurn := func(first, second int32) sketch {
		return rounds(func(s sketch, at time.Duration) {
			s.task(second, at, at+5, at+10, s.task(first, at, at, at+5))
		})
	}
	narrow := rounds(func(s sketch, at time.Duration) {
		after := s.previous()
		s.task(0, 0, at, at+10, after...)
		s.task(1, 0, at, at+10, after...)
	})
	narrow.Workers = 8
	for name, c := range map[string]struct {
		sketch
		want []string
	}{
		"empty":        {newSketch(), nil},
		"busy workers": {rounds(func(s sketch, at time.Duration) { s.task(0, 0, at, at+9); s.task(1, 0, at, at+9) }), nil},
		"streams in turn": {rounds(func(s sketch, at time.Duration) {
			s.task(stream+int32(at/10%2), 0, at, at+10, s.previous()...)
		}), nil},
		"a CPU that follows a busy device": {rounds(func(s sketch, at time.Duration) {
			after := s.previous()
			s.task(0, 0, at, at+3, after...)
			s.task(stream, 0, at, at+10)
		}), nil},
		"copies hidden behind work": {rounds(func(s sketch, at time.Duration) {
			s.task(stream, 0, at, at+10)
			s.copy(upload, 1, at, at+4)
			s.copy(download, 1, at+5, at+9)
		}), nil},
		"blocking tasks": {rounds(func(s sketch, at time.Duration) { s.task(spare, 0, at, at+10) }), nil},
		"chain": {
			rounds(func(s sketch, at time.Duration) { s.task(0, 0, at, at+10, s.previous()...) }),
			[]string{"cpu idle 48%: a serial chain of 20 tasks, mostly step, is 100% of the work; they take turns with A"},
		},
		"narrow graph": {narrow, []string{"only 2.0 of 8 workers"}},
		"slow submitter of a chain": {
			rounds(func(s sketch, at time.Duration) { s.task(0, at, at, at+1, s.previous()...) }),
			[]string{"cpu idle 95%: nothing was submitted"},
		},
		"bounce": {rounds(func(s sketch, at time.Duration) {
			s.copy(upload, 0, at, at+4)
			s.task(stream, 0, at+4, at+5, s.previous()...)
			s.copy(download, 0, at+5, at+9)
			s.task(0, 0, at+9, at+10, s.previous()...)
		}), []string{"A bounces between host and cuda0: 40 transfers moved 40 KiB", "cpu idle 40%: waiting for transfers of A", "cuda0 idle 40%"}},
		"thrashing":       {thrashing, []string{"cuda0 idle 60%: waiting for transfers; its memory is too small"}},
		"straggler":       {straggler, []string{"cpu idle 50%: every task had started"}},
		"building":        {building, []string{"cuda0 idle 90%: waiting for builds"}},
		"preparing":       {preparing, []string{"cpu idle 90%: waiting for builds"}},
		"prepared":        {prepared, []string{"compiling took 90ms before the first task"}},
		"late chains":     {inTurn(0, 0), []string{"above all step on cpu; the graph has independent tasks"}},
		"devices in turn": {inTurn(spare, stream), []string{"cuda0 idle 50%: waiting for predecessors, above all step on cpu"}},
		"slow start":      {rounds(func(s sketch, at time.Duration) { s.task(stream, 0, at+5, at+10) }), []string{"cuda0 idle 50%: ready tasks"}},
		"faults":          {broken, []string{"dropped 5 events", "1 task failed, starting with step on cuda0: boom", "other did not build for cuda0: syntax"}},
	} {
		if got := c.analyse().Findings; !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestATaskThatReachedNoDeviceIsNotTheCPUs(t *testing.T) {
	s := newSketch()
	for _, task := range []int32{s.task(0, 0, 0, 0), s.task(stream, 0, 1, 1), s.task(0, 0, 2, 3), s.task(spare, 0, 4, 4)} {
		s.Tasks[task].Details = &tracefile.Details{Error: "boom"}
	}
	report, failures := s.analyse(), map[string]int{}
	for _, c := range report.Codelets {
		failures[c.Device] = c.Failed
	}
	if want := map[string]int{"no device": 2, "cuda0": 1, "cpu": 1}; !maps.Equal(failures, want) || !strings.Contains(report.Findings[0], "step on no device") {
		t.Errorf("the failures are %v, want %v; the findings are %q", failures, want, report.Findings)
	}
}

func TestDataThatMovesInPiecesDoesNotBounce(t *testing.T) {
	s := rounds(func(s sketch, at time.Duration) {
		s.copy(upload, 0, at, at+4)
		s.copy(download, 0, at+5, at+9)
	})
	if got := s.analyse().Bouncing; len(got) != 1 || got[0].Returns != 38 {
		t.Errorf("whole copies gave %+v", got)
	}
	s.Data[0].Bytes *= 20
	if got := s.analyse().Bouncing; len(got) != 0 {
		t.Errorf("pieces gave %+v", got)
	}
}

func TestDataThatIsEvictedIsNotBlamedOnPlacement(t *testing.T) {
	s := rounds(func(s sketch, at time.Duration) {
		s.copy(upload, 0, at, at+4)
		s.task(stream, 0, at+4, at+5, s.previous()...)
		s.copy(download, 0, at+5, at+9)
		s.task(0, 0, at+9, at+10, s.previous()...)
		s.Evictions = append(s.Evictions, tracefile.Eviction{Lane: compiler, Bytes: 1024})
	})
	if got := s.analyse().Findings[0]; !strings.Contains(got, "bounces") || !strings.Contains(got, "memory of cuda0 is too small") {
		t.Errorf("got %q", got)
	}
}

func TestCompare(t *testing.T) {
	before := rounds(func(s sketch, at time.Duration) { s.task(stream, 0, at, at+10) }).analyse()
	after := rounds(func(s sketch, at time.Duration) {
		s.copy(upload, 0, 2*at, 2*at+3)
		s.task(stream, 0, 2*at+3, 2*at+20)
	}).analyse()
	if got, want := Compare(before, after).Findings, []string{
		"the run took 400ms, up from 200ms", "step on cuda0: 340ms, up from 200ms",
		"transfers from host to cuda0: 60ms, up from 0s, for 20 transfers instead of 0", "cuda0 idle (transfer): 60ms, up from 0s",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := slices.Concat(Compare(after, before).Findings, Compare(after, after).Findings); len(got) > 0 {
		t.Errorf("a run that is no slower gave %q", got)
	}
}

// The dependencies and submission times are arbitrary, as in a damaged file.
func TestTimeIsAccountedForOnce(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		s := newSketch()
		draw := func(lo, hi int) time.Duration { return time.Duration(rapid.IntRange(lo, hi).Draw(t, "ms")) }
		n := rapid.Int32Range(1, 40).Draw(t, "tasks")
		at, free := draw(-5, 5), map[int32]time.Duration{}
		for range n {
			lane := rapid.SampledFrom([]int32{0, 1, stream, otherStream, spare}).Draw(t, "lane")
			at += draw(0, 3)
			if end, used := free[lane]; used {
				at = max(at, end)
			}
			free[lane] = at + draw(0, 5000)
			s.task(lane, at-draw(-5, 50), at, free[lane], rapid.SliceOfN(rapid.Int32Range(0, n-1), 0, 3).Draw(t, "after")...)
			s.copy(upload+int32(draw(0, 1)), int32(draw(-1, 1)), at-draw(0, 9), at+draw(0, 9))
			s.build(at, at+draw(0, 2))
		}
		r := s.analyse()
		covered := make([]time.Duration, upload)
		for _, g := range r.Gaps {
			covered[g.Lane] += g.End - g.Start
			for _, task := range s.Tasks {
				if task.Lane == g.Lane && min(task.End, g.End) > max(task.Start, g.Start) {
					t.Fatalf("%+v overlaps %+v", g, task)
				}
			}
		}
		for _, task := range s.Tasks {
			if task.Lane != spare {
				covered[task.Lane] += max(0, task.End-max(task.Start, r.Start))
			}
		}
		sum := func(total time.Duration, times Times) time.Duration {
			for _, d := range times {
				if total += d; d < 0 {
					t.Fatalf("a negative time in %v", times)
				}
			}
			return total
		}
		for _, d := range r.Devices {
			covered = append(covered, sum(d.Busy, d.Idle))
		}
		if slices.Min(covered) != r.Span() || slices.Max(covered) != r.Span() || sum(r.Path.Running, r.Path.Waiting) != r.Path.Length {
			t.Fatalf("lanes and devices cover %v of %v, and the path is %+v", covered, r.Span(), r.Path)
		}
	})
}

func longChain(tasks time.Duration) sketch {
	s := newSketch()
	s.Tasks = make([]tracefile.Task, 0, tasks)
	for i := range tasks {
		s.task(int32(i%2), i, 3*i+1, 3*i+3, s.previous()...)
	}
	return s
}

func TestAnIdleLaneHasFewGaps(t *testing.T) {
	idle := slices.DeleteFunc(longChain(20_000).analyse().Gaps, func(g Gap) bool { return g.Lane != stream })
	if len(idle) != 1 || idle[0].Reason != Elsewhere {
		t.Errorf("got %d gaps", len(idle))
	}
}

func BenchmarkAMillionTasks(b *testing.B) {
	s := longChain(1_000_000)
	b.ReportAllocs()
	for b.Loop() {
		s.analyse()
	}
}
