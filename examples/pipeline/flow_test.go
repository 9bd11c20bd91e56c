package main

import (
	"encoding/json"
	"maps"
	"os"
	"testing"
)

func TestATraceNamesEachTasksFile(t *testing.T) {
	saveScenes(t, "good.png")
	save(t, "broken.bmp", encoded(t, ".bmp", scene(9, 9, 0))[:200])
	runOnCPU(t, exitFailed, "-trace", "run.json", "good.png", "broken.bmp")
	text, err := os.ReadFile("run.json")
	must(t, err)
	var trace struct {
		TraceEvents []struct {
			Cat, Name string
			Args      struct{ Label, Error string }
		}
	}
	must(t, json.Unmarshal(text, &trace))
	labels := map[string]int{}
	for _, event := range trace.TraceEvents {
		if event.Cat != "task" {
			continue
		}
		labels[event.Args.Label]++
		if event.Name == "decode" && (event.Args.Error != "") != (event.Args.Label == "pictures: broken.bmp") {
			t.Errorf("decode has %+v", event.Args)
		}
	}
	if want := map[string]int{"pictures: good.png": 11, "pictures: broken.bmp": 11}; !maps.Equal(labels, want) {
		t.Errorf("the labels are %v, want %v", labels, want)
	}
}
