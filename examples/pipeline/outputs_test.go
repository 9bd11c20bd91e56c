package main

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestSharedNamesGetOutputsOfTheirOwn(t *testing.T) {
	inputs := []string{"a/x.jpg", "b/x.jpg", "c/X.JPG", "d/x-2.gif", "x.png"}
	outputs := []string{"x.edges.png", "x-2.edges.png", "X-3.edges.png", "x-2-2.edges.png", "x-4.edges.png"}
	saveScenes(t, inputs...)
	args := slices.Clone(inputs)
	for range 2 { // the second run, in another order, replaces the same files
		stdout, _ := runOnCPU(t, exitOK, args...)
		wantText(t, stdout, "b/x.jpg -> "+filepath.Join("edges", "x-2.edges.png"))
		wantFiles(t, "edges", outputs...)
		for i, input := range inputs {
			wantEdgesOf(t, input, "edges/"+outputs[i])
		}
		slices.Reverse(args)
	}
}

func TestSecondRunPassesOverTheFirstsOutputs(t *testing.T) {
	for outDir, want := range map[string][]string{
		"in":       {"x.png", "sub/y.jpg", "x.edges.png", "sub/y.edges.png"},
		"in/edges": {"x.png", "sub/y.jpg", "edges/x.edges.png", "edges/sub/y.edges.png"},
	} {
		saveScenes(t, "in/x.png", "in/sub/y.jpg")
		for range 2 {
			runOnCPU(t, exitOK, "-o", outDir, "in")
			wantFiles(t, "in", want...)
			wantEdgesOf(t, "in/x.png", outDir+"/x.edges.png")
		}
	}
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	saveScenes(t, "in/x.png", "in/x.edges.png")
	before := load(t, "in/x.edges.png")
	outDir, err := filepath.Abs("in") // another spelling of the inputs' folder
	must(t, err)
	runOnCPU(t, exitOK, "-o", outDir, "in/x.png", "in/x.edges.png")
	if !reflect.DeepEqual(load(t, "in/x.edges.png"), before) {
		t.Error("the input has changed")
	}
	wantEdgesOf(t, "in/x.png", "in/x-2.edges.png")
	wantEdgesOf(t, "in/x.edges.png", "in/x.edges.edges.png")
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	saveScenes(t, "x.png", "y.png")
	must(t, os.MkdirAll("edges/x.edges.png/in the way", 0o777))
	_, stderr := runOnCPU(t, exitFailed, "x.png", "y.png")
	wantText(t, stderr, "skipped x.png", "x.edges.png")
	wantFiles(t, "edges", "y.edges.png")
}

func TestTheTraceAndThePicturesDoNotReplaceEachOther(t *testing.T) {
	saveScenes(t, "x.png", "y.png")
	_, stderr := runOnCPU(t, exitFailed, "-trace", "x.png", "y.png") // as from -trace *.png
	wantText(t, stderr, "not a Starling trace")
	runOnCPU(t, exitOK, "-o", ".", "-trace", "x.edges.png", "x.png")
	wantEdgesOf(t, "x.png", "x-2.edges.png")
}
