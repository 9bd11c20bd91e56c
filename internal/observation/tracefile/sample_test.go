package tracefile

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

// The recorder wrote these samples, and every later version must read them. Never regenerate one: add another.

func wantSample(t *testing.T, path string, want Trace) {
	t.Helper()
	got, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	for field, value := range reflect.ValueOf(*got).Fields() {
		if wanted := reflect.ValueOf(want).FieldByIndex(field.Index); !reflect.DeepEqual(value.Interface(), wanted.Interface()) {
			t.Errorf("%s: %s is\n%+v, want\n%+v", path, field.Name, value, wanted)
		}
	}
}

func TestTheVersion1Sample(t *testing.T) {
	const why, failure = "a trial; the only place allowed", `starling: codelet "fail", on cpu: no "luck"`
	top, whole, bottom := []int32{0}, []int32{1}, []int32{2}
	wantSample(t, "testdata/run-v1.json", Trace{
		Run: "cf3ae896-4cd0-4be0-87a9-ab93bbca94d1", Began: time.Date(2026, 12, 29, 5, 37, 1, 26700555, time.UTC),
		Workers: 1, Ranks: 1, End: 6880683554,
		Lanes: []Lane{
			{Name: "cpu 0", Kind: Worker, Device: "cpu"},
			{Name: "opencl0 stream 0", Kind: Stream, Device: "opencl0"},
			{Name: "host → opencl0", Kind: Link, Device: "opencl0", From: "host"},
			{Name: "opencl0 → host", Kind: Link, Device: "host", From: "opencl0"},
			{Name: "opencl0 builds", Kind: Compiler, Device: "opencl0"},
			{Name: "opencl0 evictions", Kind: Evictor, Device: "opencl0"},
		},
		Codelets: []string{"fail", "twice"},
		Data: []Data{
			{Name: "A[0:1][0:1024]", Whole: 1, Bytes: 4096, To: [3]int{1, 1, 1024}},
			{Name: "A", Whole: 1, Bytes: 8192, To: [3]int{1, 2, 1024}},
			{Name: "A[1:2][0:1024]", Whole: 1, Bytes: 4096, From: [3]int{0, 1, 0}, To: [3]int{1, 2, 1024}},
		},
		Tasks: []Task{{
			ID: 32, Group: 2, Codelet: 1, Lane: 1, Submitted: 138001520, Ready: 138001520, Start: 6146763101, End: 6149465262,
			Reads: top, Writes: top, Details: &Details{Label: "top", Why: why, Line: "/sample/main.go:44", Range: []int{1024}},
		}, {
			ID: 33, Group: 2, Codelet: 1, Lane: 1, Submitted: 138149898, Ready: 138149898, Start: 6150243249, End: 6150244401,
			Reads: bottom, Writes: bottom, Details: &Details{Why: why, Line: "/sample/main.go:45", Range: []int{1024}},
		}, {
			ID: 34, Group: 2, Submitted: 138171188, Ready: 6150262054, Start: 6150356611, End: 6150357733,
			After: []int32{0, 1}, Reads: whole, Writes: whole, Details: &Details{Error: failure, Line: "/sample/main.go:46"},
		}, {
			ID: 35, Group: 2, Codelet: 1, Submitted: 149747617, Ready: 6150357733, Start: 6150383802, End: 6150383802,
			After: []int32{2}, Reads: whole, Writes: whole, Details: &Details{Error: "did not run: " + failure, Line: "/sample/main.go:47"},
		}},
		Transfers: []Transfer{
			{Lane: 2, Data: 0, Group: 2, Start: 5789772650, End: 5790048797, Bytes: 4096},
			{Lane: 3, Data: 0, Group: 2, Start: 6149725098, End: 6149904093, Bytes: 4096},
			{Lane: 2, Data: 2, Group: 2, Start: 6150048414, End: 6150172656, Bytes: 4096},
			{Lane: 3, Data: 2, Group: 2, Start: 6150267965, End: 6150318189, Bytes: 4096},
		},
		Builds: []Build{
			{Lane: 4, Codelet: "(loading the driver)", Start: 184877, End: 137769225},
			{Lane: 4, Codelet: "twice", Start: 138087571, End: 5765988871, Compiled: true},
		},
		Evictions: []Eviction{{Lane: 5, Data: 0, At: 6149711383, Bytes: 4096}},
		Memory: []MemoryLevel{
			{Device: "opencl0", At: 5789714080, Bytes: 4096}, {Device: "opencl0", At: 6149917950},
			{Device: "opencl0", At: 6150044737, Bytes: 4096}, {Device: "opencl0", At: 6150392979},
		},
	})
}

func TestTheVersion1SampleOfTwoRanks(t *testing.T) {
	const run, rank0, rank1 = "f7a8d2a3-b3b3-42d6-bff9-9609203b4fec", "testdata/cluster-v1-rank0.json", "testdata/cluster-v1-rank1.json"
	lanes := []Lane{{Name: "cpu 0", Kind: Worker, Device: "cpu"}, {Name: "cpu spare", Kind: Spare, Device: "cpu"}}
	message := &Details{Label: "message 81ac92151fa1f265 from rank 0 to rank 1"}
	wantSample(t, rank0, Trace{
		Run: run, Began: time.Date(2026, 12, 29, 5, 37, 9, 748682663, time.UTC), Workers: 1, Ranks: 2, End: 2655212,
		Lanes: lanes, Codelets: []string{"cluster.Send", "runtime.Fill"},
		Data: []Data{{Name: "x", Bytes: 16, To: [3]int{1, 1, 4}}},
		Tasks: []Task{
			{ID: 32, Group: 2, Codelet: 1, Submitted: 544409, Ready: 544409, Start: 651640, End: 652452, Writes: []int32{0}},
			{ID: 33, Group: 2, Lane: 1, Submitted: 570979, Ready: 652452, Start: 743031, End: 743031, After: []int32{0}, Reads: []int32{0}, Details: message},
		},
	})
	wantSample(t, rank1, Trace{
		Run: run, Began: time.Date(2026, 12, 29, 5, 37, 9, 741641157, time.UTC), Workers: 1, Rank: 1, Ranks: 2, End: 10329834,
		Lanes: lanes, Codelets: []string{"cluster.Receive", "runtime.Fill", "use"},
		Data: []Data{{Name: "y", Bytes: 16, To: [3]int{1, 1, 4}}, {Name: "x", Whole: 1, Bytes: 16, To: [3]int{1, 1, 4}}},
		Tasks: []Task{
			{ID: 32, Group: 2, Codelet: 1, Submitted: 294892, Ready: 294892, Start: 614220, End: 615062, Writes: []int32{0}},
			{ID: 33, Group: 2, Lane: 1, Submitted: 319168, Ready: 319168, Start: 8835396, End: 8835396, Writes: []int32{1}, Details: message},
			{ID: 34, Group: 2, Codelet: 2, Submitted: 342301, Ready: 8835396, Start: 8920876, End: 8922248, After: []int32{1, 0}, Reads: []int32{1, 0}, Writes: []int32{0}},
		},
	})

	merged, err := OpenRun(rank1, rank0)
	if err != nil {
		t.Fatal(err)
	}
	want := []Transfer{{Lane: 4, Data: 2, Group: 2, Start: 7784537, End: 8835396, Bytes: 16, Message: &Message{Send: 2, Receive: 3}}}
	if !reflect.DeepEqual(merged.Transfers, want) || len(merged.Tasks) != 5 || merged.Warnings != nil {
		t.Errorf("merged, they are %+v, want five tasks and the transfer %+v", merged, want)
	}
}

func TestASampleOfANewerVersionIsRefused(t *testing.T) {
	sample, err := os.ReadFile("testdata/run-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	_, err = Read(bytes.NewReader(bytes.Replace(sample, []byte(`"version":1,`), []byte(`"version":99,`), 1)))
	if err == nil || !strings.Contains(err.Error(), "format version 99") {
		t.Errorf("got %v, want an error that names the version", err)
	}
}
