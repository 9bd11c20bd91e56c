package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

const ms = time.Millisecond

// The lanes of a sketch. The first two are workers.
const (
	stream = iota + 2
	otherStream
	upload
	download
	compiler
	spare
)

// sketch builds a trace with times in milliseconds. Tasks must be added in order of their start.
type sketch struct{ *tracefile.Trace }

func newSketch() sketch {
	worker := tracefile.Lane{Kind: tracefile.Worker, Device: "cpu"}
	gpu := tracefile.Lane{Kind: tracefile.Stream, Device: "cuda0"}
	return sketch{&tracefile.Trace{
		Workers: 2, Codelets: []string{"step"}, End: time.Hour,
		Data: []tracefile.Data{{Name: "A", Bytes: 1024}, {Name: "B", Whole: 1, Bytes: 1024}},
		Lanes: []tracefile.Lane{
			worker, worker, gpu, gpu,
			{Kind: tracefile.Link, From: "host", Device: "cuda0"}, {Kind: tracefile.Link, From: "cuda0", Device: "host"},
			{Kind: tracefile.Compiler, Device: "cuda0"}, {Kind: tracefile.Spare, Device: "cpu"},
		},
	}}
}

// task adds one that updates A.
func (s sketch) task(lane int32, submitted, start, end time.Duration, after ...int32) int32 {
	s.Tasks = append(s.Tasks, tracefile.Task{
		Lane: lane, Submitted: submitted * ms, Ready: submitted * ms, Start: start * ms, End: end * ms,
		After: after, Reads: []int32{0}, Writes: []int32{0},
	})
	return int32(len(s.Tasks) - 1)
}

// previous is the predecessors of the next task in a chain.
func (s sketch) previous() []int32 {
	if len(s.Tasks) == 0 {
		return nil
	}
	return []int32{int32(len(s.Tasks) - 1)}
}

func (s sketch) copy(lane, data int32, start, end time.Duration) {
	s.Transfers = append(s.Transfers, tracefile.Transfer{Lane: lane, Data: data, Start: start * ms, End: end * ms, Bytes: 1024})
}

func (s sketch) build(start, end time.Duration) {
	s.Builds = append(s.Builds, tracefile.Build{Lane: compiler, Codelet: "step", Start: start * ms, End: end * ms, Compiled: true})
}

func (s sketch) analyse() *Report {
	slices.SortFunc(s.Transfers, func(a, b tracefile.Transfer) int { return cmp.Compare(a.Start, b.Start) })
	return Analyse(s.Trace)
}

// rounds calls round 20 times, at intervals of 10 ms.
func rounds(round func(s sketch, at time.Duration)) sketch {
	s := newSketch()
	for i := range time.Duration(20) {
		round(s, 10*i)
	}
	return s
}
