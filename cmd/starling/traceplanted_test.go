package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/opencl"
)

const (
	serialChain   = "a serial chain of"
	bouncingData  = "A bounces between host and opencl"
	slowSubmitter = "the submitter is slow"
)

type napArgs struct {
	Length time.Duration
	X      data.InOut[int32]
}

// nap stands for work without needing a core, of which a loaded machine has none to spare.
var nap = codelet.New("nap", cpu.Func(func(_ context.Context, a napArgs) error {
	time.Sleep(a.Length)
	return nil
}))

type touchArgs struct{ X data.InOut[int32] }

var touch = codelet.New("touch",
	cpu.Func(func(_ context.Context, a touchArgs) error {
		a.X.Slice()[0]++
		return nil
	}),
	opencl.Kernel[touchArgs]{
		Name: "touch", Source: "kernel void touch(global int *x) { x[0]++; }",
		Launch: func(_ touchArgs, l *codelet.Launch) { l.Range(1) },
	})

func fourWorkers(t *testing.T, devices ...string) *runtime.Runtime {
	rt, err := runtime.New(runtime.Config{Workers: 4, Devices: devices})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rt.Close() })
	return rt
}

// record traces a group's work into run.json, and returns the share of it that submit took.
func (sh *shell) record(rt *runtime.Runtime, submit func(*runtime.Group)) float64 {
	sh.Helper()
	if err := rt.StartTrace(trace.Options{File: filepath.Join(sh.dir, "run.json")}); err != nil {
		sh.Fatal(err)
	}
	g, began := rt.Group(sh.Context()), time.Now()
	submit(g)
	submitting := time.Since(began)
	err := g.Wait()
	share := float64(submitting) / float64(time.Since(began))
	if err := errors.Join(err, rt.StopTrace()); err != nil {
		sh.Fatal(err)
	}
	return share
}

// recordPromptly tries again if the system held the submitter up, since it was then truly slow.
func (sh *shell) recordPromptly(rt *runtime.Runtime, submit func(*runtime.Group)) {
	sh.Helper()
	for range 20 {
		if sh.record(rt, submit) < 0.1 {
			return
		}
	}
	sh.Fatal("submitting never took less than a tenth of the run")
}

func (sh *shell) namesOnly(problem string) {
	sh.Helper()
	printed := sh.run("trace stats run.json", 0)
	sh.Log(printed)
	for _, p := range []string{serialChain, bouncingData, slowSubmitter} {
		if strings.Contains(printed, p) != (p == problem) {
			sh.Errorf("with %q planted, the report is wrong about %q", problem, p)
		}
	}
}

func TestPlantedSerialChain(t *testing.T) {
	sh, x := newShell(t, nil), data.Clone([]int32{0}, data.Name("A"))
	sh.recordPromptly(fourWorkers(t), func(g *runtime.Group) {
		for range 40 {
			runtime.Submit(g, nap, napArgs{5 * time.Millisecond, x.InOut()})
		}
	})
	sh.namesOnly(serialChain)
	sh.run("trace stats run.json", 0, "40 tasks, mostly nap,", "they take turns with A")
}

func TestPlantedSlowSubmitter(t *testing.T) {
	sh := newShell(t, nil)
	sh.record(fourWorkers(t), func(g *runtime.Group) {
		for range 40 {
			runtime.Submit(g, nap, napArgs{X: data.Wrap([]int32{0}).InOut()})
			time.Sleep(5 * time.Millisecond)
		}
	})
	sh.namesOnly(slowSubmitter)
}

func TestPlantedBouncingData(t *testing.T) {
	sh, rt := newShell(t, nil), fourWorkers(t, "cpu", "opencl")
	if err := rt.Prepare(t.Context(), touch, runtime.On("opencl")); err != nil {
		testenv.PoCL.Missing(t, err)
	}
	x := data.Clone(make([]int32, 8<<20), data.Name("A"))
	alternate := func(rounds int) func(*runtime.Group) {
		return func(g *runtime.Group) {
			for range rounds {
				runtime.Submit(g, touch, touchArgs{x.InOut()}, runtime.On("opencl"))
				runtime.Submit(g, touch, touchArgs{x.InOut()}, runtime.On("cpu"))
			}
		}
	}
	sh.record(rt, alternate(1)) // PoCL finishes compiling at the first launch
	sh.recordPromptly(rt, alternate(20))
	sh.namesOnly(bouncingData)
}

func TestNothingPlanted(t *testing.T) {
	sh := newShell(t, nil)
	sh.recordPromptly(fourWorkers(t), func(g *runtime.Group) {
		for range 160 {
			runtime.Submit(g, nap, napArgs{5 * time.Millisecond, data.Wrap([]int32{0}).InOut()})
		}
	})
	sh.namesOnly("")
}
