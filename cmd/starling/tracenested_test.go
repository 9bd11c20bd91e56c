package main

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

func TestEveryWaitForANestedGroupIsTraced(t *testing.T) {
	napOn := func(g *runtime.Group, h data.Handle[int32]) runtime.Task {
		return runtime.Submit(g, nap, napArgs{20 * time.Millisecond, h.InOut()})
	}
	succeed := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	for name, use := range map[string]func(*runtime.Group, data.Handle[int32]){
		"Wait":      func(g *runtime.Group, h data.Handle[int32]) { napOn(g, h); succeed(g.Wait()) },
		"returning": func(g *runtime.Group, h data.Handle[int32]) { napOn(g, h) },
		"Read":      func(g *runtime.Group, h data.Handle[int32]) { napOn(g, h); succeed(runtime.Read(g, h, []int32{0})) },
		"Done":      func(g *runtime.Group, h data.Handle[int32]) { <-napOn(g, h).Done() },
		"a full window": func(g *runtime.Group, h data.Handle[int32]) {
			for range 3 {
				napOn(g, h)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			sh := newShell(t, nil)
			parent := codelet.New("parent", cpu.Func(func(ctx context.Context, _ struct{}) error {
				use(runtime.Nested(ctx, runtime.Window(2)), data.Wrap([]int32{0}))
				return nil
			}))
			// A system may hold the parent up for as long as its child takes, and it then has nothing to wait for.
			for attempt := 0; ; attempt++ {
				sh.record(fourWorkers(t, "cpu"), func(g *runtime.Group) { runtime.Submit(g, parent, struct{}{}) })
				if waitsThroughItsChildren(t, filepath.Join(sh.dir, "run.json")) {
					return
				}
				if attempt == 10 {
					t.Fatalf("the parent is not shown to wait:\n%s", sh.read("run.json"))
				}
			}
		})
	}
}

// waitsThroughItsChildren reports whether the first task is waiting in the middle of each nap. They must be its own, and have workers' places.
func waitsThroughItsChildren(t *testing.T, path string) bool {
	recorded, err := tracefile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	parents, parent := diagnose.FindParents(recorded), &recorded.Tasks[0]
	for i, child := range recorded.Tasks {
		if recorded.Codelets[child.Codelet] != "nap" {
			continue
		}
		if got, nested := parents[int32(i)]; !nested || got != 0 || recorded.Lanes[child.Lane].Kind == tracefile.Spare {
			t.Fatalf("task %d is on %v, and the parents are %v", i, recorded.Lanes[child.Lane], parents)
		}
		middle, waiting := (child.Start+child.End)/2-parent.Start, false
		for _, w := range parent.NestedWaits() {
			waiting = waiting || w.From <= middle && middle <= w.To
		}
		if !waiting {
			return false
		}
	}
	return len(parents) > 0
}
