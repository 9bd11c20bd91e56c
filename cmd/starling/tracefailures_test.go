package main

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
	"github.com/starling-go/starling/worker/cpu"
)

var fail = codelet.New("fail", cpu.Func(func(context.Context, touchArgs) error { return errors.New("no luck") }))

func TestSkippedTasksAreLinkedToTheirCauses(t *testing.T) {
	sh, rt := newShell(t, nil), fourWorkers(t, "cpu")
	path := filepath.Join(sh.dir, "run.json")
	if err := rt.StartTrace(trace.Options{File: path}); err != nil {
		t.Fatal(err)
	}
	g := rt.Group(t.Context())
	x, y := data.Clone([]int32{0}), data.Clone([]int32{0})
	use := func(g *runtime.Group, c *codelet.Codelet[touchArgs], h data.Handle[int32], label string, options ...runtime.Option) runtime.Task {
		return runtime.Submit(g, c, touchArgs{h.InOut()}, append(options, runtime.Label(label))...)
	}
	cause := use(g, fail, x, "cause")
	use(g, nothing, x, "effect")
	use(g, fail, x, "effect of the same codelet")
	use(g, nothing, data.Clone([]int32{0}), "follower", runtime.After(cause))
	use(g, nothing, y, "refused", runtime.On("cuda"))
	use(g, nothing, y, "effect of a refusal")
	failed := g.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	other := rt.Group(ctx)
	use(other, nothing, x, "effect in another group")
	_ = other.Wait() // the trace tells
	cancel()
	use(other, nothing, data.Clone([]int32{0}), "cancelled")
	if err := rt.StopTrace(); err != nil || failed == nil || other.Wait() == nil {
		t.Fatal(err, failed)
	}
	sh.run("trace stats run.json", 0, "2 tasks failed, and 5 tasks skipped as a result", "1 task skipped for a cancellation", "cpu 4 1 ", "no device - 7 ")

	want := map[string]string{
		"effect": "cause", "effect of the same codelet": "cause", "follower": "cause", "effect in another group": "cause",
		"effect of a refusal": "refused", "cancelled": "",
	}
	if got := causesIn(t, path); !maps.Equal(got, want) {
		t.Errorf("the causes are %q", got)
	}
	// An early recorder did not name causes, and they are then inferred.
	sh.write("run.json", regexp.MustCompile(`,"skipped":true|,"cause":\d+`).ReplaceAllString(sh.read("run.json"), ""))
	got := causesIn(t, path)
	for _, label := range []string{"effect", "effect in another group", "cancelled"} {
		if cause, skipped := got[label]; !skipped || cause != want[label] {
			t.Errorf("the inferred causes are %q", got)
		}
	}
}

// causesIn maps the label of each skipped task to its cause's.
func causesIn(t *testing.T, path string) map[string]string {
	recorded, err := tracefile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	causes := map[string]string{}
	for task, cause := range diagnose.FindSkips(recorded) {
		causes[recorded.Tasks[task].Label] = ""
		if cause >= 0 {
			causes[recorded.Tasks[task].Label] = recorded.Tasks[cause].Label
		}
	}
	return causes
}
