package browser

import (
	"fmt"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

const µs = time.Microsecond

// smallTrace lasts 1000 µs. The CPU fills A, a device scales it, and the CPU sums it, while one other task fails.
func smallTrace() *tracefile.Trace {
	a, b := []int32{0}, []int32{1}
	return &tracefile.Trace{
		Workers: 2,
		End:     1000 * µs,
		Lanes: []tracefile.Lane{
			{Name: "cpu 0", Kind: tracefile.Worker, Device: "cpu"},
			{Name: "cpu 1", Kind: tracefile.Worker, Device: "cpu"},
			{Name: "stream", Kind: tracefile.Stream, Device: "cuda0"},
			{Name: "upload", Kind: tracefile.Link, Device: "cuda0", From: "host"},
			{Name: "builds", Kind: tracefile.Compiler, Device: "cuda0"},
			{Name: "evictions", Kind: tracefile.Evictor, Device: "cuda0"},
		},
		Codelets: []string{"fill", "check", "scale", "sum"},
		Data: []tracefile.Data{
			{Name: "A", Whole: 0, Bytes: 5 << 30, To: [3]int{1, 1, 8}},
			{Name: "B", Whole: 1, Bytes: 64, To: [3]int{1, 1, 8}},
		},
		Tasks: []tracefile.Task{
			{ID: 1, Group: 7, Codelet: 0, Lane: 0, Submitted: -3 * µs, Ready: -3 * µs, End: 200 * µs, Writes: a},
			{ID: 2, Group: 8, Codelet: 1, Lane: 1, Start: 50 * µs, End: 150 * µs, Writes: b, Details: &tracefile.Details{Error: "out of range"}},
			{ID: 1<<40 + 1, Group: 7, Codelet: 2, Lane: 2, Ready: 200 * µs, Start: 400 * µs, End: 700 * µs, After: []int32{0}, Reads: a, Writes: a,
				Details: &tracefile.Details{Label: "first pass", Why: "the only device allowed", Predicted: 280 * µs, Range: []int{32, 16}, Sampled: true}},
			{ID: 4, Group: 7, Codelet: 3, Lane: 0, Ready: 700 * µs, Start: 700 * µs, End: 950 * µs, After: []int32{2}, Reads: a},
		},
		Transfers: []tracefile.Transfer{{Lane: 3, Data: 0, Start: 200 * µs, End: 400 * µs, Bytes: 5 << 30}},
		Builds:    []tracefile.Build{{Lane: 4, Codelet: "scale", Start: 10 * µs, End: 120 * µs, Compiled: true}},
		Evictions: []tracefile.Eviction{{Lane: 5, Data: 0, At: 800 * µs, Bytes: 5 << 30}},
		Memory:    []tracefile.MemoryLevel{{Device: "cuda0", At: 200 * µs, Bytes: 5 << 30}, {Device: "cuda0", At: 800 * µs}},
	}
}

// denseTrace keeps each lane busy with a chain of tasks of 1 µs, whose codelet changes halfway.
func denseTrace(lanes, steps int) *tracefile.Trace {
	trace := &tracefile.Trace{Workers: lanes, End: time.Duration(steps) * µs, Codelets: []string{"early", "late"}}
	for lane := range lanes {
		trace.Lanes = append(trace.Lanes, tracefile.Lane{Name: fmt.Sprint("cpu ", lane), Kind: tracefile.Worker, Device: "cpu"})
	}
	for i := range lanes * steps {
		start := time.Duration(i/lanes) * µs
		task := tracefile.Task{ID: uint64(i), Codelet: int32(2 * i / (lanes * steps)), Lane: int32(i % lanes), Ready: start, Start: start, End: start + µs}
		if i >= lanes {
			task.After = []int32{int32(i - lanes)}
		}
		trace.Tasks = append(trace.Tasks, task)
	}
	return trace
}
