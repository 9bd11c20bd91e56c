package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

var tick = codelet.New("tick",
	cuda.Kernel[touchArgs]{Name: "tick", Source: "__global__ void tick(int *x) { x[0]++; }"},
	opencl.Kernel[touchArgs]{Name: "tick", Source: "kernel void tick(global int *x) { x[0]++; }"})

// CUDA launches a chain that repeats as graphs, whose tasks have sampled times. OpenCL has none, and checks the rest of the test.
func TestATraceOfADevice(t *testing.T) {
	t.Run("cuda", func(t *testing.T) { checkChainOfKernels(t, "cuda", testenv.CUDA) })
	t.Run("opencl", func(t *testing.T) { checkChainOfKernels(t, "opencl", testenv.PoCL) })
}

func checkChainOfKernels(t *testing.T, backEnd string, driver testenv.Driver) {
	const rounds, links = 20, 100
	sh, rt, on := newShell(t, nil), fourWorkers(t, "cpu", backEnd+"0"), runtime.On(backEnd)
	if err := rt.Prepare(t.Context(), tick, on); err != nil {
		driver.Missing(t, err)
	}
	x, result := data.Clone([]int32{0}, data.Name("x")), []int32{0}
	recording, err := runtime.Record(repeat(links, func(g *runtime.Group) { runtime.Submit(g, tick, touchArgs{x.InOut()}, on) }))
	if err != nil {
		t.Fatal(err)
	}
	chain := repeat(rounds, func(g *runtime.Group) { runtime.Replay(g, recording) })
	sh.record(rt, chain) // so that the kernel is known to be brief
	sh.record(rt, func(g *runtime.Group) {
		chain(g)
		err = runtime.Read(g, x, result)
	})
	if err != nil || result[0] != 2*rounds*links {
		t.Fatalf("got %v, %v", result, err)
	}
	if folder := os.Getenv("STARLING_TEST_SAVE_TRACES"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, backEnd+".json"), []byte(sh.read("run.json")), 0o600); err != nil {
			t.Error(err)
		}
	}

	report := runJSON[struct {
		Warnings, Findings []string
		Codelets           []diagnose.Codelet
		CriticalPath       struct{ Tasks int }
	}](sh, "trace stats run.json", 0)
	t.Logf("%+v", report)
	row := report.Codelets[slices.IndexFunc(report.Codelets, func(c diagnose.Codelet) bool { return c.Name == "tick" })]
	if len(report.Warnings) > 0 || row.Count != rounds*links || row.Total <= 0 || report.CriticalPath.Tasks != rounds*links+1 {
		t.Error("the whole chain should be there, with times, and be the critical path")
	}
	if inGraphs := 2*row.Sampled > row.Count; inGraphs != (backEnd == "cuda") {
		t.Errorf("%d of %d tasks are sampled", row.Sampled, row.Count)
	}
	if backEnd == "cuda" && !strings.Contains(strings.Join(report.Findings, "\n"), "cuda0 is bound by launches") {
		t.Error("graphs of tiny kernels should be called bound by launches")
	}
	recorded, err := tracefile.Open(filepath.Join(sh.dir, "run.json"))
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(recorded.Tasks); i++ {
		if before, task := recorded.Tasks[i-1], recorded.Tasks[i]; task.Start < before.End {
			t.Fatalf("%+v starts before the end of %+v", task, before)
		}
	}
	sh.run("trace view run.json -o run.html", 0, "Wrote")
}
