package ops_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

func onCores(t *testing.T) *runtime.Runtime {
	rt, err := runtime.New(runtime.Config{Devices: []string{"cpu"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rt.Close() })
	return rt
}

func TestAMistakeSaysWhatIsWrongAndChangesNothing(t *testing.T) {
	type (
		group  = *runtime.Group
		floats = data.Handle[float64]
	)
	rt, one := onCores(t), func() data.Handle[int] { return data.New[int](1) }
	other := func(sizes ...int) floats {
		n := 1
		for _, size := range sizes {
			n *= size
		}
		return data.Clone(make([]float64, n), data.Shape(sizes...))
	}
	for want, mistake := range map[string]func(g group, out floats){
		"the result [2][3]float64 must have one element":       func(g group, out floats) { ops.Sum(g, out, other(4)) },
		"[2][3]float64 and data [5]float64 must have the same": func(g group, out floats) { ops.Scan(g, out, other(5)) },
		"[2][3]float64 and data [7]float64 must have the same": func(g group, out floats) { ops.SortByKey(g, out, other(7)) },
		"[5]float64 has too few elements to fill data [2][3]":  func(g group, out floats) { ops.TopK(g, out, data.New[int](6), other(5)) },
		"no comparison 0":                                               func(g group, out floats) { ops.Filter(g, out, one(), other(6), 0, 1) },
		"which overlaps it: give it new data":                           func(g group, out floats) { ops.Filter(g, out, one(), out, ops.Less, 1) },
		"[2][3]float64 must have a row for each column of data [2][3]":  func(g group, out floats) { ops.Transpose(g, out, other(2, 3)) },
		"[6]float64 is not a matrix":                                    func(g group, out floats) { ops.Transpose(g, out, other(6)) },
		"[2][4]float64 must have a column for each row of data [5][3]":  func(g group, out floats) { ops.MatMul(g, out, other(2, 4), other(5, 3)) },
		"[2][3]float64 must have the rows of data [3][4]":               func(g group, out floats) { ops.MatMul(g, out, other(3, 4), other(4, 3)) },
		"[6][4]float64 must have a column for each element of data [3]": func(g group, out floats) { ops.MatVec(g, out, other(6, 4), other(3)) },
		"[2][3]float64 must have as many rows as columns":               func(g group, out floats) { ops.FactorTile(g, out) },
		"[2][3]float64 must have as many rows as data [3][3]":           func(g group, out floats) { ops.SolveTile(g, out, other(3, 3)) },
		"[4][2]float64 must have as many rows as data [5][3]":           func(g group, out floats) { ops.UpdateTile(g, out, other(4, 2), other(5, 3)) },
		"[2][3]float64 must have as many columns as data [4][2]":        func(g group, out floats) { ops.UpdateDiagonalTile(g, out, other(4, 2)) },
		"[0]float64 has no element":                                     func(g group, out floats) { ops.Min(g, out.Tiles(1, 1).At(0, 0), one(), other(0)) },
		"field X":                                                       func(g group, out floats) { ops.Sum(g, out.Tiles(1, 1).At(0, 0), floats{}) },
	} {
		g, contents := rt.Group(t.Context()), []float64{6, 5, 4, 3, 2, 1}
		out := data.Wrap(contents, data.Shape(2, 3))
		mistake(g, out)
		if err := runtime.Read(g, out, make([]float64, 6)); err == nil {
			t.Errorf("%s: the output could be read as if it were a result", want)
		}
		if err := g.Wait(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "ops.") {
			t.Errorf("got %v, want %q", err, want)
		}
		if !slices.Equal(contents, []float64{6, 5, 4, 3, 2, 1}) {
			t.Errorf("%s: the output became %v", want, contents)
		}
	}
}

func TestAnInputThatCannotBeUsedGivesItsOwnError(t *testing.T) {
	g := onCores(t).Group(t.Context())
	for want, src := range map[string]data.Handle[float64]{
		"takes 4 elements, but it has 3": data.Wrap(make([]float64, 3), data.Shape(2, 2)),
		"has no part from 1 to 3":        data.Wrap(make([]float64, 4), data.Shape(2, 2)).Part(data.Span{From: 1, To: 3}),
	} {
		ops.Transpose(g, data.Temp[float64](4, data.Shape(2, 2)), src)
		if err := g.Wait(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAHistogramNeedsFiniteBins(t *testing.T) {
	g, zero := onCores(t).Group(t.Context()), 0.0
	for _, bad := range [][2]float64{{0, 0}, {0, -1}, {0, 1 / zero}, {0, zero / zero}, {-1 / zero, 1}} {
		ops.Histogram(g, data.New[int](3), data.Clone([]float64{1}), bad[0], bad[1])
		if err := g.Wait(); err == nil || !strings.Contains(err.Error(), "finite") {
			t.Errorf("low and width %v gave %v", bad, err)
		}
	}
}

func TestOperationsCanBeRecordedAndReplayedAfterAWait(t *testing.T) {
	g, x, top, at := onCores(t).Group(t.Context()), data.New[int32](1000), data.New[int32](1), data.New[int](1)
	recording, err := runtime.Record(func(g *runtime.Group) {
		ops.Sort(g, x)
		ops.TopK(g, top, at, x)
	})
	for round := range int32(3) {
		values, got, place := make([]int32, 1000), []int32{0}, []int{0}
		values[round] = 7 + round
		err = errors.Join(err, runtime.Write(g, x, values))
		runtime.Replay(g, recording)
		err = errors.Join(err, runtime.Read(g, top, got), runtime.Read(g, at, place), g.Wait())
		if err != nil || got[0] != 7+round || place[0] != 999 {
			t.Fatalf("round %d found %v at %v, %v", round, got, place, err)
		}
	}
}

func TestASumOfManyFloatsKeepsGrowing(t *testing.T) {
	const n = 1<<24 + 1<<20 // a float32 cannot count that far by ones
	g, ones, got := onCores(t).Group(t.Context()), data.New[float32](n), make([]float32, 2)
	results := data.Wrap(got).Blocks(2)
	runtime.Fill(g, ones, 1)
	ops.Sum(g, results.At(0), ones)
	ops.CumSum(g, ones, ones)
	runtime.Copy(g, results.At(1), ones.Part(data.Span{From: n - 1, To: n}))
	if err := g.Wait(); err != nil || got[0] != n || got[1] != n {
		t.Errorf("got %v, %v", got, err)
	}
}
