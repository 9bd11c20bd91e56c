package tracefile

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBehind(t *testing.T) {
	const whole, left, right, other = 0, 1, 2, 3
	data := []Data{{To: [3]int{1, 1, 8}}, {To: [3]int{1, 1, 4}}, {From: [3]int{0, 0, 4}, To: [3]int{1, 1, 8}}, {Whole: other, To: [3]int{1, 1, 8}}}
	for _, c := range []struct {
		first, second Task
		want          []int32
	}{
		{Task{Writes: []int32{whole}}, Task{Reads: []int32{left, other}, Writes: []int32{left, right}}, []int32{left, right}},
		{Task{Reads: []int32{left, other}}, Task{Reads: []int32{other}, Writes: []int32{whole}}, []int32{whole}},
		{Task{Writes: []int32{left}}, Task{Writes: []int32{right, other}}, nil},
	} {
		if got := NewConflicts(&Trace{Data: data, Tasks: []Task{c.first, c.second}}).Behind(0, 1); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAnIndexFindsWhatComparingEveryPairDoes(t *testing.T) {
	random, trace := rand.New(rand.NewPCG(1, 2)), new(Trace)
	for range maxBehind {
		d := Data{Whole: random.Int32N(3)}
		for axis := range d.From {
			d.From[axis] = random.IntN(8)
			d.To[axis] = d.From[axis] + random.IntN(6) - 1
		}
		trace.Data = append(trace.Data, d)
	}
	some := func() (list []int32) {
		for range random.IntN(6 * shortList) {
			list = append(list, random.Int32N(maxBehind))
		}
		return list
	}
	for range 200 {
		writes, reads := some(), some()
		trace.Tasks = []Task{{Writes: writes}, {Reads: reads}}
		want := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(reads))), func(read int32) bool {
			return !slices.ContainsFunc(writes, func(written int32) bool { return trace.overlap(read, written) })
		})
		if got := slices.Sorted(slices.Values(NewConflicts(trace).Behind(0, 1))); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// Comparing every pair takes many seconds.
func TestScatteringAndGatheringManyTiles(t *testing.T) {
	const side, scatter, gather, readWhole = 128, 0, 1, 2
	trace := &Trace{Data: []Data{{To: [3]int{1, side, side}}}, Tasks: []Task{readWhole: {Reads: []int32{0}}}}
	var tiles []int32
	for i := range side * side {
		tile := []int32{int32(len(trace.Data))}
		trace.Data = append(trace.Data, Data{From: [3]int{0, i / side, i % side}, To: [3]int{1, i/side + 1, i%side + 1}})
		trace.Tasks, tiles = append(trace.Tasks, Task{Reads: tile, Writes: tile}), append(tiles, tile...)
	}
	trace.Tasks[scatter].Writes, trace.Tasks[gather].Reads = tiles, tiles
	c := NewConflicts(trace)
	for i := int32(readWhole + 1); int(i) < len(trace.Tasks); i++ {
		if from, to, want := c.Behind(scatter, i), c.Behind(i, gather), trace.Tasks[i].Writes; !slices.Equal(from, want) || !slices.Equal(to, want) {
			t.Fatalf("got %v and %v, want %v", from, to, want)
		}
	}
	if got := c.Behind(readWhole, scatter); len(got) != maxBehind {
		t.Errorf("%d tiles are behind a read of the whole", len(got))
	}
}
