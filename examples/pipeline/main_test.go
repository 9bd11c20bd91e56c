package main

import (
	"errors"
	"image"
	"os"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func TestNoArgumentsDrawsSamplesOnWhateverThereIs(t *testing.T) {
	t.Chdir(t.TempDir())
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	stdout, stderr := runWith(t.Context(), t, exitOK)
	wantText(t, stdout, "wrote 3 of 3 edge maps to edges", "CODELET", "decode", "sobel", "encode")
	if stderr != "" {
		t.Errorf("with no terminal it printed %q", stderr)
	}
	wantFiles(t, "edges", "mandelbrot.edges.png", "rings.edges.png", "tiles.edges.png")
	for _, name := range filesIn(t, "edges") {
		if shades := load(t, "edges/"+name).(*image.Gray).Pix; slices.Min(shades) != 0 || slices.Max(shades) != 255 {
			t.Errorf("%s does not run from black to white", name)
		}
	}
	if left := filesIn(t, scratch); slices.ContainsFunc(left, isPicture) {
		t.Errorf("it left %q behind", left)
	}
}

func TestWithoutDrivers(t *testing.T) {
	if inChild, _ := testenv.Child(t, append(testenv.OnlyICD(t, ""), "CUDA_VISIBLE_DEVICES=-1")...); !inChild {
		return
	}
	saveScenes(t, "x.png")
	for _, on := range []string{"opencl", "cuda"} {
		why := newRuntime(t, runtime.Config{}).Prepare(t.Context(), grey, runtime.On(on))
		if !errors.Is(why, runtime.ErrNoDevice) {
			t.Skipf("this machine's %s driver cannot be hidden", on)
		}
		_, stderr := runWith(t.Context(), t, exitFailed, "-on", on, "x.png")
		wantText(t, stderr, "cannot run on "+on, why.Error())
		if _, err := os.Stat("edges"); err == nil {
			t.Error("it made the output folder")
		}
	}
	runWith(t.Context(), t, exitOK, "x.png")
	wantEdgesOf(t, "x.png", "edges/x.edges.png")
}

func TestWrongUsage(t *testing.T) {
	saveScenes(t, "x.png")
	for want, args := range map[string][]string{
		"use cpu, opencl or cuda":     {"-on", "gpu"},
		"not defined: -fast":          {"-fast"},
		"needs an argument: -o":       {"-o"},
		"-o needs a folder":           {"-o", ""},
		"options go before the files": {"x.png", "-o", "out"},
	} {
		_, stderr := runWith(t.Context(), t, exitUsage, args...)
		wantText(t, stderr, want, "usage: pipeline")
	}
	_, stderr := runWith(t.Context(), t, exitOK, "-h")
	wantText(t, stderr, "usage: pipeline")
	wantFiles(t, ".", "x.png")
}

func TestOutputFolderIsAFile(t *testing.T) {
	saveScenes(t, "x.png", "y.png")
	_, stderr := runOnCPU(t, exitFailed, "-o", "y.png", "x.png")
	wantText(t, stderr, "cannot make the output folder", "y.png")
}
