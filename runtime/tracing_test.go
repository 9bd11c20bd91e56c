package runtime_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

func openTrace(tb testing.TB, path string) *tracefile.Trace {
	tb.Helper()
	recorded, err := tracefile.Open(path)
	succeed(tb, err)
	return recorded
}

func TestATraceTellsEachTasksStory(t *testing.T) {
	const label = "\"},\n</script> é"
	for _, name := range []string{"run.json", "run.JSON.GZ"} {
		path := filepath.Join(t.TempDir(), name)
		rt := start(t, runtime.Config{Trace: trace.Options{File: path, Lines: true}})
		g, x, y := rt.Group(t.Context()), data.New[int](4, data.Name("x")), data.Clone([]int{0, 0})
		set(g, x, 1)
		runtime.Submit(g, adder, addArgs{x.Tiles(2).At(1).In(), y.InOut()}, runtime.Label(label))
		update(g, y, broken)
		increment(g, y)
		runtime.Submit(g, adder, addArgs{})
		failWith(t, g.Wait(), errBroken)
		succeed(t, rt.Close())

		recorded := openTrace(t, path)
		equal(t, "the run", recorded.Run, rt.ID())
		equal(t, "the warnings", len(recorded.Warnings), 0)
		tasks := slices.SortedFunc(slices.Values(recorded.Tasks), func(a, b tracefile.Task) int { return int(a.Submitted - b.Submitted) })
		equal(t, "the tasks", len(tasks), 5)
		sum := tasks[1]
		equal(t, "the label", sum.Label, label)
		equal(t, "the line", strings.Contains(sum.Line, "tracing_test.go:"), true)
		equal(t, "the predecessor", recorded.Tasks[sum.After[0]].ID, tasks[0].ID)
		equal(t, "what it read", recorded.Data[sum.Reads[0]].Name, "x[2:4]")
		equal(t, "the group", sum.Group, tasks[4].Group)
		for i, phrase := range map[int]string{2: "on cpu: broken", 3: "did not run", 4: "names no data"} {
			equal(t, phrase, strings.Contains(tasks[i].Error, phrase), true)
		}
	}
}

func TestATraceIsJSONWithArrows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	t.Setenv("STARLING_TRACE", path)
	for range 2 {
		rt, x := start(t, runtime.Config{}), data.CloneValue(0, data.Name("x"))
		g := rt.Group(t.Context())
		for range 10 {
			increment(g, x)
		}
		succeed(t, g.Wait())
		succeed(t, rt.Close())
	}
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "run*.json"))
	equal(t, "the files of two runtimes", len(files), 2)
	text, err := os.ReadFile(files[0])
	succeed(t, err)
	var file struct{ TraceEvents []struct{ Ph, Name string } }
	succeed(t, json.Unmarshal(text, &file))
	counts := map[string]int{}
	for _, e := range file.TraceEvents {
		counts[e.Ph+" "+e.Name]++
	}
	equal(t, "the tasks and the ends of arrows", [3]int{counts["X increment"], counts["s x"], counts["f x"]}, [3]int{10, 9, 9})
}

func TestATraceCanBeReadWhileItIsRecorded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json.gz")
	g := open(t, runtime.Config{Trace: trace.Options{File: path}})
	increment(g, data.CloneValue(0))
	for {
		if recorded, err := tracefile.Open(path); err == nil && len(recorded.Tasks) == 1 {
			equal(t, "the warnings", len(recorded.Warnings) > 0, true)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestMisusedTracing(t *testing.T) {
	folder := t.TempDir()
	_, err := runtime.New(runtime.Config{Trace: trace.Options{File: folder}})
	failWith(t, err, nil, "cannot be recorded", folder)
	rt, options := start(t, runtime.Config{}), trace.Options{File: filepath.Join(folder, "run.json")}
	succeed(t, rt.StopTrace())
	failWith(t, rt.StartTrace(trace.Options{}), nil, "no File")
	succeed(t, rt.StartTrace(options))
	failWith(t, rt.StartTrace(options), nil, "already")
	succeed(t, rt.Close())
	failWith(t, rt.StartTrace(options), runtime.ErrClosed)
}

func TestBlockedTasksDoNotShareALane(t *testing.T) {
	const tasks = 3
	path := filepath.Join(t.TempDir(), "run.json")
	rt := start(t, runtime.Config{Trace: trace.Options{File: path}})
	g, gates := rt.Group(t.Context()), [tasks]gate{newGate(), newGate(), newGate()}
	for _, held := range gates {
		runtime.Submit(g, waiter, step{Do: func(ctx context.Context, _ step) error { return held.pass(ctx) }})
		<-held.reached
	}
	for _, held := range gates {
		held.open()
	}
	succeed(t, g.Wait())
	succeed(t, rt.StopTrace())
	lanes := map[int32]bool{}
	for _, task := range openTrace(t, path).Tasks {
		lanes[task.Lane] = true
	}
	equal(t, "the lanes", len(lanes), tasks)
}
