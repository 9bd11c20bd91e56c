package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// inMicroseconds shrinks a sketch's times a thousandfold.
func (s sketch) inMicroseconds() sketch {
	for i := range s.Tasks {
		task := &s.Tasks[i]
		for _, at := range []*time.Duration{&task.Submitted, &task.Ready, &task.Start, &task.End} {
			*at /= 1000
		}
	}
	for i := range s.Transfers {
		s.Transfers[i].Start /= 1000
		s.Transfers[i].End /= 1000
	}
	return s
}

// steps calls step 1,000 times at intervals of period, all in microseconds.
func steps(period time.Duration, step func(s sketch, at time.Duration)) sketch {
	s := newSketch()
	for i := range time.Duration(1000) {
		step(s, period*i)
	}
	return s.inMicroseconds()
}

// named adds a task of a codelet of its own name.
func (s sketch) named(codelet string, lane int32, start, end time.Duration, after ...int32) int32 {
	if !slices.Contains(s.Codelets, codelet) {
		s.Codelets = append(s.Codelets, codelet)
	}
	task := s.task(lane, 0, start, end, after...)
	s.Tasks[task].Codelet = int32(slices.Index(s.Codelets, codelet))
	return task
}

func uploadsOf(fingerprint func(at time.Duration) uint64, change func(sketch)) sketch {
	s := rounds(func(s sketch, at time.Duration) {
		loan := int32(len(s.Data))
		s.Data = append(s.Data, tracefile.Data{Name: "[256]float32#" + strings.Repeat("1", int(loan)), Whole: loan, Bytes: 1024})
		s.copy(upload, loan, at, at+6)
		s.Transfers[len(s.Transfers)-1].Fingerprint = fingerprint(at)
		s.Tasks[s.task(stream, 0, at+6, at+10)].Reads = []int32{loan}
	})
	change(s)
	return s
}

func inBlocks(block, items int) sketch {
	return rounds(func(s sketch, at time.Duration) {
		s.Tasks[s.task(stream, 0, at, at+10)].Details = &tracefile.Details{Range: []int{items}, Block: []int{block}}
	})
}

func packedTiles(gap time.Duration) sketch {
	s := rounds(func(s sketch, at time.Duration) {
		s.copy(spare+1, 1, at, at)
		s.Tasks[s.task(stream, 0, at+gap, at+10)].Reads = []int32{1}
	})
	s.Lanes = append(s.Lanes, tracefile.Lane{Kind: tracefile.Link, From: "cuda0", Device: "cuda0"})
	s.Data[1].Whole = 0
	return s
}

func trips(kernel, think time.Duration) sketch {
	return steps(kernel+20+think, func(s sketch, at time.Duration) {
		s.task(stream, at, at+10, at+10+kernel, s.previous()...)
		s.copy(download, 0, at+10+kernel, at+20+kernel)
	})
}

func TestCommonSlowness(t *testing.T) {
	same := func(time.Duration) uint64 { return 7 }
	pipeline := newSketch()
	for picture := range time.Duration(3) {
		at := 100 * picture
		blur := pipeline.named("blur", stream, at+20, at+79, pipeline.named("decode", 0, at, at+20))
		pipeline.named("encode", 0, at+80, at+100, pipeline.named("stretch", stream, at+79, at+80, blur))
	}
	for _, i := range []int{4, 8} { // so that one picture's decode is not ready during another's
		pipeline.Tasks[i].Ready = pipeline.Tasks[i].Start
	}
	cold := newSketch()
	decode := cold.named("decode", 0, 0, 20)
	cold.named("encode", 0, 180, 200, cold.named("sobel", stream, 160, 180, cold.named("blur", stream, 80, 100, decode)))
	exchange := rounds(func(s sketch, at time.Duration) {
		s.copy(download, 0, at, at+6)
		s.Transfers[len(s.Transfers)-1].Message = &tracefile.Message{}
		receive := s.named(tracefile.ReceiveCodelet, spare, at+6, at+6)
		s.task(0, 0, at+6, at+10, receive)
		s.task(1, 0, at+6, at+10, receive)
	})
	for name, c := range map[string]struct {
		sketch
		want []string
	}{
		"the same upload":     {uploadsOf(same, func(sketch) {}), []string{"unnamed [256]float32 was uploaded to cuda0 20 times"}},
		"different uploads":   {uploadsOf(func(at time.Duration) uint64 { return uint64(at + 1) }, func(sketch) {}), []string{"waiting for transfers of unnamed [256]float32; move less"}},
		"uploads that change": {uploadsOf(same, func(s sketch) { s.Tasks[0].Writes = []int32{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17} }), []string{"waiting for transfers"}},

		"launches":     {steps(10, func(s sketch, at time.Duration) { s.task(stream, 0, at+7, at+10, s.previous()...) }), []string{"cuda0 is bound by launches: 1,000 tasks, above all step, take about 3µs"}},
		"graphs":       {steps(2, func(s sketch, at time.Duration) { s.task(stream, 0, at, at+2, s.previous()...) }), []string{"bound by launches"}},
		"long kernels": {steps(40, func(s sketch, at time.Duration) { s.task(stream, 0, at+7, at+40, s.previous()...) }), nil},
		"rare kernels": {steps(500, func(s sketch, at time.Duration) { s.task(stream, at, at+7, at+10) }), []string{"the submitter is slow"}},

		"round trips":            {trips(5, 10), []string{"cuda0 is bound by round trips: 999 times it stopped until A had reached the host, at 20µs a trip"}},
		"trips of long kernels":  {trips(500, 10), nil},
		"trips of a slow caller": {trips(5, 500), []string{"the submitter is slow"}},

		"packing":            {packedTiles(4), []string{"tiles are copied to be packed on cuda0, above all for step: 20 copies"}},
		"negligible packing": {packedTiles(0), nil},

		"tiny blocks":    {inBlocks(4, 1<<20), []string{"step on cuda0 took 200ms for 20 tasks with a poor block size, [4]"}},
		"ragged blocks":  {inBlocks(33, 33<<15), []string{"poor block size, [33]"}},
		"good blocks":    {inBlocks(96, 96<<15), nil},
		"a single block": {inBlocks(1, 1), nil},

		"small tasks":          {steps(3, func(s sketch, at time.Duration) { s.task(int32(at%2), at, at, at+1) }), []string{"tasks are too small to pay for themselves on cpu"}},
		"small tasks that pay": {steps(5, func(s sketch, at time.Duration) { s.task(0, 0, at, at+5); s.task(1, 0, at, at+5) }), nil},

		"a chain's longest is blamed": {pipeline, []string{"cpu idle 77%: waiting for predecessors, above all blur on cuda0, which took 177ms", "cuda0 idle 33%: waiting for predecessors, above all decode on cpu"}},
		"messages":                    {exchange, []string{"cpu idle 60%: waiting for transfers of A from other ranks; choose owners"}},
		"first launches":              {cold, []string{"cuda0 idle 60%: kernels were slow to start the first time"}},
	} {
		if got := c.analyse().Findings; !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDataIsListedByName(t *testing.T) {
	s := packedTiles(0)
	s.Data = append(s.Data, tracefile.Data{Name: "A", Whole: 2, Bytes: 4096})
	s.copy(upload, 1, 200, 203)
	s.copy(download, 2, 203, 205)
	want := []Datum{{Name: "A", Handles: 2, Size: 4096, Copies: 2, Bytes: 2048, Total: 5 * ms, Packed: 20, Waited: 7 * ms}}
	if got := s.analyse().Data; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
