package tracefile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const milli = time.Millisecond

// twoRanks has rank 0 make and send two values, whose messages overlap, and rank 1 use the second.
// Rank 1 begins a millisecond later, by a clock that is off by skew.
func twoRanks(skew time.Duration) []*Trace {
	began, worker := time.Unix(1e9, 0), Lane{Name: "worker 0", Kind: Worker, Device: CPU}
	task := func(codelet int32, start, end time.Duration, label string, after, reads, writes []int32) Task {
		made := Task{Codelet: codelet, Submitted: start * milli, Ready: start * milli, Start: start * milli, End: end * milli, After: after, Reads: reads, Writes: writes}
		if label != "" {
			made.Details = &Details{Label: label}
		}
		return made
	}
	return []*Trace{{
		Rank: 1, Ranks: 2, Workers: 1, Began: began.Add(milli + skew), End: 9 * milli, Dropped: 2, Warnings: []string{"it is cut short"},
		Lanes:    []Lane{worker, {Name: "to cuda0", Kind: Link, From: Host, Device: "cuda0"}},
		Codelets: []string{ReceiveCodelet, "use"},
		Data:     []Data{{Name: "x", Bytes: 10}, {Name: "y", Whole: 1, Bytes: 20}},
		Tasks: []Task{
			task(0, 4, 4, "first", nil, nil, []int32{0}),
			task(0, 6, 6, "second", nil, nil, []int32{1}),
			task(1, 7, 9, "", []int32{1}, []int32{1}, nil),
		},
		Transfers: []Transfer{{Lane: 1, Data: -1, Start: 6 * milli, End: 7 * milli}},
		Builds:    []Build{{Lane: 1, End: milli}},
		Evictions: []Eviction{{Lane: 1, Data: 1, At: 8 * milli}},
		Memory:    []MemoryLevel{{Device: "cuda0", At: 6 * milli}},
	}, {
		Ranks: 2, Workers: 1, Began: began, End: 8 * milli, Dropped: 1,
		Lanes:    []Lane{worker},
		Codelets: []string{SendCodelet, "make"},
		Data:     []Data{{Name: "x", Bytes: 10}, {Name: "y", Whole: 1, Bytes: 20}},
		Tasks: []Task{
			task(1, 0, 2, "", nil, nil, []int32{0, 1}),
			task(0, 2, 2, "first", []int32{0}, []int32{0}, nil),
			task(0, 3, 3, "second", []int32{0}, []int32{1}, nil),
			task(1, 6, 8, "", []int32{1, 2}, nil, []int32{0, 1}),
		},
	}}
}

func mustMerge(t *testing.T, ranks []*Trace) *Trace {
	t.Helper()
	merged, err := merge(ranks)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func TestMergeRenumbersAndJoins(t *testing.T) {
	merged := mustMerge(t, twoRanks(0))
	type brief struct {
		Codelet, Device      string
		Start                time.Duration
		After, Reads, Writes []int32
	}
	var tasks []brief
	for _, task := range merged.Tasks {
		tasks = append(tasks, brief{merged.Codelets[task.Codelet], merged.Lanes[task.Lane].Device, task.Start / milli, task.After, task.Reads, task.Writes})
	}
	for name, pair := range map[string][2]any{
		"tasks": {tasks, []brief{
			{"make", "rank0 cpu", 0, nil, nil, []int32{0, 1}},
			{SendCodelet, "rank0 cpu", 2, []int32{0}, []int32{0}, nil},
			{SendCodelet, "rank0 cpu", 3, []int32{0}, []int32{1}, nil},
			{ReceiveCodelet, "rank1 cpu", 5, []int32{1}, nil, []int32{2}},
			{"make", "rank0 cpu", 6, []int32{1, 2}, nil, []int32{0, 1}},
			{ReceiveCodelet, "rank1 cpu", 7, []int32{2}, nil, []int32{3}},
			{"use", "rank1 cpu", 8, []int32{5}, []int32{3}, nil},
		}},
		"links": {merged.Lanes[2:], []Lane{
			{Name: "rank1 to cuda0", Kind: Link, From: "rank1 cpu", Device: "rank1 cuda0", Rank: 1},
			{Name: "rank0 → rank1", Kind: Link, From: "rank0 cpu", Device: "rank1 cpu", Rank: 1},
			{Name: "rank0 → rank1 (2)", Kind: Link, From: "rank0 cpu", Device: "rank1 cpu", Rank: 1},
		}},
		"transfers": {merged.Transfers, []Transfer{
			{Lane: 3, Data: 2, Bytes: 10, Start: 2 * milli, End: 5 * milli, Message: &Message{Send: 1, Receive: 3}},
			{Lane: 4, Data: 3, Bytes: 20, Start: 3 * milli, End: 7 * milli, Message: &Message{Send: 2, Receive: 5}},
			{Lane: 2, Data: -1, Start: 7 * milli, End: 8 * milli},
		}},
		"whole":     {merged.Data[3].Whole, int32(3)},
		"builds":    {merged.Builds, []Build{{Lane: 2, Start: milli, End: 2 * milli}}},
		"evictions": {merged.Evictions, []Eviction{{Lane: 2, Data: 3, At: 9 * milli}}},
		"memory":    {merged.Memory, []MemoryLevel{{Device: "rank1 cuda0", At: 7 * milli}}},
		"header":    {[]any{merged.End, merged.Dropped, merged.Warnings}, []any{10 * milli, int64(3), []string{"rank 1: it is cut short"}}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestMergeCorrectsASlowClock(t *testing.T) {
	merged := mustMerge(t, twoRanks(-time.Minute))
	for i, task := range merged.Tasks {
		for _, pred := range task.After {
			if int(pred) >= i || merged.Tasks[pred].End > task.Start {
				t.Errorf("task %d, at %v, comes before its predecessor %d", i, task.Start, pred)
			}
		}
	}
	if merged.End > 11*milli || merged.Tasks[0].Start < 0 {
		t.Errorf("the tasks start at %v, and the trace ends at %v", merged.Tasks[0].Start, merged.End)
	}
}

// ring has each rank send a burst to the next, and to the one before if bothWays is set. Each message takes 10 ms.
func ring(skews []time.Duration, burst int, bothWays bool) (ranks []*Trace) {
	for rank, skew := range skews {
		ranks = append(ranks, &Trace{
			Rank: rank, Began: time.Unix(1e9, 0).Add(skew), Codelets: []string{ReceiveCodelet, SendCodelet},
			Lanes: []Lane{{Kind: Spare, Device: CPU}}, Data: []Data{{Bytes: 1}},
		})
	}
	send := func(from, to *Trace, at time.Duration) {
		details := &Details{Label: fmt.Sprint(from.Rank, to.Rank, at)}
		from.Tasks = append(from.Tasks, Task{Codelet: 1, Start: at, End: at, Details: details})
		to.Tasks = append(to.Tasks, Task{Start: at + 10*milli, End: at + 10*milli, Writes: []int32{0}, Details: details})
	}
	for rank, r := range ranks {
		for i := range time.Duration(burst) {
			send(r, ranks[(rank+1)%len(ranks)], i*milli/10)
			if bothWays {
				send(ranks[(rank+1)%len(ranks)], r, i*milli/10)
			}
		}
	}
	return ranks
}

func TestMessagesKeepTheirTimes(t *testing.T) {
	for name, c := range map[string]struct {
		skews     []time.Duration
		estimated bool
	}{
		"true clocks":   {[]time.Duration{0, 0, 0}, false},
		"a slow clock":  {[]time.Duration{0, -time.Minute, 0}, true},
		"a fast clock":  {[]time.Duration{0, 0, time.Minute}, true},
		"all different": {[]time.Duration{time.Second, -time.Hour, 50 * milli, 0}, true},
	} {
		const burst = 50
		merged := mustMerge(t, ring(c.skews, burst, true))
		if links := 2 * len(c.skews); len(merged.Transfers) != links*burst || len(merged.Lanes) != len(c.skews)+links*messageLanes || (merged.Warnings != nil) != c.estimated {
			t.Fatalf("%s: %d messages on %d lanes, and %q", name, len(merged.Transfers), len(merged.Lanes), merged.Warnings)
		}
		free := map[int32]time.Duration{}
		for _, x := range merged.Transfers {
			send, receive := merged.Tasks[x.Message.Send], merged.Tasks[x.Message.Receive]
			if x.End-x.Start+x.Queued != 10*milli || x.Start < free[x.Lane] || x.Message.Estimated != c.estimated || send.Label != receive.Label || receive.Ready < send.End {
				t.Fatalf("%s: %+v goes from %+v to %+v", name, x, send, receive)
			}
			free[x.Lane] = x.End
		}
	}
}

func TestNoMessageRoundARingArrivesBeforeItWasSent(t *testing.T) {
	merged := mustMerge(t, ring([]time.Duration{0, time.Second, -time.Second}, 1, false))
	for _, x := range merged.Transfers {
		if x.Message.Send > x.Message.Receive || x.End <= x.Start {
			t.Errorf("got %+v, %+v", x, x.Message)
		}
	}
}

func TestMergeDrawsOnlyMessagesThatArrived(t *testing.T) {
	ranks := twoRanks(0)
	ranks[0].Tasks[0].Label, ranks[0].Tasks[1].Error = "from a rank whose trace is missing", "spoiled"
	merged := mustMerge(t, ranks)
	if len(merged.Transfers) != 1 || merged.Tasks[3].After != nil || !slices.Equal(merged.Tasks[5].After, []int32{2}) {
		t.Errorf("the transfers are %v, and the tasks %v", merged.Transfers, merged.Tasks)
	}
}

func TestMergeRefuses(t *testing.T) {
	for want, ranks := range map[string][]*Trace{
		"are of rank 1": append(twoRanks(0), twoRanks(0)[0]),
		"a day apart":   twoRanks(25 * time.Hour),
		"no trace":      nil,
	} {
		if _, err := merge(ranks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}
