package conformance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

// possibleTrace reads a trace, and checks that its times could be true.
func possibleTrace(t *testing.T, path string) *tracefile.Trace {
	recorded, err := tracefile.Open(path)
	succeed(t, err)
	free := map[int32]time.Duration{}
	for _, task := range slices.SortedFunc(slices.Values(recorded.Tasks), func(a, b tracefile.Task) int { return int(a.Start + a.End - b.Start - b.End) }) {
		if !slices.IsSorted([]time.Duration{task.Submitted, task.Ready, task.Start, task.End, recorded.End}) || task.Start < free[task.Lane] {
			t.Fatalf("%+v has impossible times on %v, which is free from %v", task, recorded.Lanes[task.Lane], free[task.Lane])
		}
		free[task.Lane] = task.End
		for _, pred := range task.After {
			if before := recorded.Tasks[pred]; before.End > task.Start {
				t.Fatalf("%+v on %v starts before the end of %+v on %v", task, recorded.Lanes[task.Lane], before, recorded.Lanes[before.Lane])
			}
		}
	}
	return recorded
}

func checkTracingStartsAndStopsMidRun(t *testing.T, r rig, _ string) {
	folder, done := t.TempDir(), make(chan struct{})
	var (
		paths    []string
		switcher sync.WaitGroup
	)
	switcher.Go(func() {
		for pause := time.Millisecond; ; pause *= 2 {
			paths = append(paths, filepath.Join(folder, fmt.Sprint(len(paths), ".json")))
			if err := r.rt.StartTrace(trace.Options{File: paths[len(paths)-1]}); err != nil {
				t.Error(err)
			}
			select {
			case <-done:
				return
			case <-time.After(pause):
				_ = r.rt.StopTrace() // reading the file tells
			}
		}
	})
	runPrograms(t, r, r.shapes())
	close(done)
	switcher.Wait()
	runPrograms(t, r, r.shapes()[:2]) // into the last trace, which is still open
	succeed(t, r.rt.StopTrace())
	tasks := 0
	for _, path := range paths {
		tasks += len(possibleTrace(t, path).Tasks)
	}
	if tasks == 0 {
		t.Error("nothing was recorded")
	}
}

func checkADevicesTrace(t *testing.T, r rig, device string) {
	n, path := r.scale(1<<18), filepath.Join(t.TempDir(), "run.json")
	config := limited(n + n/2)
	config.Trace.File = path
	rt, on := r.restart(t, config).rt, runtime.On(device)
	g, a, b := rt.Group(t.Context()), data.Wrap(make([]uint32, n), data.Name("a")), data.Wrap(make([]uint32, n), data.Name("b"))
	for i := range 8 {
		x := []data.Handle[uint32]{a, b}[i%2]
		runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, on)
		succeed(t, runtime.Read(g, x.Part(data.Span{To: 1}), make([]uint32, 1)))
	}
	succeed(t, g.Wait())
	stats := rt.Stats()
	succeed(t, rt.Close())

	recorded := possibleTrace(t, path)
	kernels := slices.DeleteFunc(slices.Clone(recorded.Tasks), func(task tracefile.Task) bool { return recorded.Lanes[task.Lane].Device != device })
	last := kernels[len(kernels)-1]
	if len(kernels) != 8 || last.End == last.Start || last.Sampled || last.Predicted == 0 || last.Range[0] != n || !strings.Contains(last.Why, "only") {
		t.Errorf("of %d kernels, the last is %+v, %+v", len(kernels), last, last.Details)
	}
	var bytes int64
	for _, c := range recorded.Transfers {
		bytes += c.Bytes
		if name := recorded.Data[recorded.Data[c.Data].Whole].Name; name != "a" && name != "b" {
			t.Errorf("a transfer is of %q", name)
		}
	}
	peak := slices.MaxFunc(recorded.Memory, func(a, b tracefile.MemoryLevel) int { return int(a.Bytes - b.Bytes) })
	same(t, "the bytes copied, the evictions, the peak of memory and the builds",
		[]int64{bytes, int64(len(recorded.Evictions)), peak.Bytes, int64(min(2, len(recorded.Builds)))},
		[]int64{stats.Links[0].Bytes + stats.Links[1].Bytes, 7, int64(4 * n), 2})
}
