package main

import (
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/runtime"
)

const spySide = 100

// onDecode is called whenever a picture in the spy format is decoded.
var onDecode func()

func init() {
	image.RegisterFormat("spy", "spy",
		func(io.Reader) (image.Image, error) { onDecode(); return scene(spySide, spySide, 0), nil },
		func(io.Reader) (image.Config, error) { return image.Config{Width: spySide, Height: spySide}, nil })
}

func saveSpies(t *testing.T, n int) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := range n {
		save(t, fmt.Sprintf("in/%d.png", i), []byte("spy"))
	}
}

func TestPixelsInFlightStayWithinTheBudget(t *testing.T) {
	const pictures = 40
	for budget, room := range map[int]int{10 * spySide * spySide: 12, 1: 1} {
		saveSpies(t, pictures)
		var decoded, most atomic.Int64
		onDecode = func() {
			started := decoded.Add(1)
			written, _ := filepath.Glob("*" + outputSuffix) // the pattern is valid
			if inFlight := started - int64(len(written)); inFlight > int64(room) {
				most.Store(inFlight)
			}
		}
		rt := newRuntime(t, runtime.Config{Workers: 8, MemoryLimits: map[string]int{"cpu": budget}})
		convertAll(t.Context(), rt, nameOutputs(findInputs([]string{"in"}), "."), runtime.On("cpu"), func(_ job, err error) {
			if err != nil {
				t.Error(err)
			}
		})
		if decoded.Load() != pictures || most.Load() != 0 {
			t.Errorf("with room for %d: decoded %d of %d, and had %d in flight", room, decoded.Load(), pictures, most.Load())
		}
	}
}

func TestInterruptionLeavesOnlyWholeFiles(t *testing.T) {
	pictures := 20 + 8*goruntime.GOMAXPROCS(0)
	saveSpies(t, pictures)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	onDecode = func() {
		if written, _ := filepath.Glob("edges/*" + outputSuffix); len(written) > 0 { // the pattern is valid
			interrupt()
		}
	}
	if _, stderr := runWith(ctx, t, exitInterrupted, "-on", "cpu", "in"); stderr != "interrupted\n" {
		t.Errorf("it printed %q", stderr)
	}
	written, want := filesIn(t, "edges"), reference(scene(spySide, spySide, 0))
	if len(written) == 0 || len(written) == pictures {
		t.Errorf("it wrote %d of %d", len(written), pictures)
	}
	for _, name := range written {
		if !strings.HasSuffix(name, outputSuffix) {
			t.Fatalf("it left %s", name)
		}
		wantSame(t, load(t, "edges/"+name).(*image.Gray), want)
	}
}
