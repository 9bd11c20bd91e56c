package main

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/examples/cholesky/matrix"
	"github.com/starling-go/starling/examples/cholesky/tiled"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRuntime(t *testing.T, config runtime.Config) *runtime.Runtime {
	t.Helper()
	rt, err := runtime.New(config)
	must(t, err)
	t.Cleanup(func() { rt.Close() })
	return rt
}

var drivers = map[string]testenv.Driver{"cpu": {}, "opencl": testenv.PoCL, "cuda": testenv.CUDA}

func prepared[T tiled.Float](t *testing.T, on string, config runtime.Config) *runtime.Runtime {
	t.Helper()
	rt := newRuntime(t, config)
	if err := tiled.Prepare[T](t.Context(), rt, runtime.On(on)); errors.Is(err, runtime.ErrNoDevice) {
		drivers[on].Missing(t, err)
	} else {
		must(t, err)
	}
	return rt
}

func generated[T tiled.Float](n int) []T {
	a := make([]T, n*n)
	matrix.Generate(a, n)
	return a
}

func TestEveryBackEnd(t *testing.T) {
	for on := range drivers {
		t.Run(on+"/float32", func(t *testing.T) { testBackEnd[float32](t, on) })
		t.Run(on+"/float64", func(t *testing.T) { testBackEnd[float64](t, on) })
	}
}

func testBackEnd[T tiled.Float](t *testing.T, on string) {
	const limit = 64 << 10 // a few of the largest tiles below
	rt := prepared[T](t, on, runtime.Config{MemoryLimits: map[string]int{"opencl": limit, "cuda": limit}})
	for _, s := range []settings{{n: 1, tile: 1}, {n: 30, tile: 50}, {n: 64, tile: 16}, {n: 97, tile: 32}, {n: 301, tile: 45}} {
		s.on = on
		a := generated[T](s.n)
		_, err := factor(t.Context(), rt, a, s)
		must(t, err)
		if _, err := matrix.Check(a, s.n); err != nil {
			t.Errorf("%+v: %v", s, err)
		}
	}
	if memories := rt.Stats().Memories; on != "cpu" && len(memories) == 0 {
		t.Error("the limit evicted nothing")
	}

	const n, tile, bad = 100, 32, 70
	a := generated[T](n)
	a[bad*n+bad] = -1
	_, err := factor(t.Context(), rt, a, settings{on: on, n: n, tile: tile})
	if !errors.Is(err, ops.ErrNotPositiveDefinite) || !strings.Contains(err.Error(), "row 64") {
		t.Errorf("a negative pivot in row %d gave %v", bad, err)
	}
	if on == "opencl" {
		return // a kernel in Go has no status
	}
	if status, is := errors.AsType[*codelet.StatusError](err); !is || status.Status != bad%tile+1 {
		t.Errorf("a negative pivot in row %d lacks its status: %v", bad, err)
	}
}

func TestOneTriangleMovesOnce(t *testing.T) {
	const n, tile, bytes = 128, 32, 10 * 32 * 32 * 4
	rt := prepared[float32](t, "opencl", runtime.Config{})
	_, err := factor(t.Context(), rt, generated[float32](n), settings{on: "opencl", n: n, tile: tile})
	must(t, err)
	if links := rt.Stats().Links; len(links) != 2 || links[0].Bytes != bytes || links[1].Bytes != bytes {
		t.Errorf("the copies are %+v, want %d bytes each way", links, bytes)
	}
}

// skipOneUpdate factors a as if the first update of one tile had been lost, by adding beforehand what that will subtract.
func skipOneUpdate(t *testing.T, rt *runtime.Runtime, s settings) []float32 {
	t.Helper()
	n, a, top := s.n, generated[float32](s.n), make([]float32, s.tile*s.n)
	copy(top, a)
	g := rt.Group(t.Context())
	row := data.Wrap(top, data.Shape(s.tile, n)).Tiles(s.tile, s.tile)
	i, j, update := row.Count(1)-2, row.Count(1)-1, make([]float32, s.tile*s.tile)
	ops.FactorTile(g, row.At(0, 0))
	ops.SolveTile(g, row.At(0, i), row.At(0, 0))
	ops.SolveTile(g, row.At(0, j), row.At(0, 0))
	ops.UpdateTile(g, data.Wrap(update, data.Shape(s.tile, s.tile)), row.At(0, i), row.At(0, j))
	must(t, g.Wait())
	for at, change := range update {
		a[(i*s.tile+at/s.tile)*n+j*s.tile+at%s.tile] -= change
	}
	_, err := factor(t.Context(), rt, a, s)
	must(t, err)
	return a
}

// What a lost update leaves in the residual goes with tile/n, so this one stands for tiles of 512 at n = 32,768.
func TestTheCheckFindsOneLostUpdate(t *testing.T) {
	s := settings{on: "cpu", n: 256, tile: 4}
	got, err := matrix.Check(skipOneUpdate(t, newRuntime(t, runtime.Config{Devices: []string{"cpu"}}), s), s.n)
	if limit := matrix.Tolerance[float32](32768); err == nil || got < 2*limit {
		t.Errorf("the residual is %g (%v), too near the tolerance at full size, %g", got, err, limit)
	}
}

func TestTheCheckFindsOneLostUpdateAtFullSize(t *testing.T) {
	s := settings{on: "cuda", n: 32768, tile: tiled.CUDATile}
	if got, err := matrix.Check(skipOneUpdate(t, prepared[float32](t, s.on, runtime.Config{}), s), s.n); err == nil || math.IsNaN(got) {
		t.Errorf("the residual is %g (%v)", got, err)
	}
}

func TestTheCheckFindsOneBadElement(t *testing.T) {
	s, rt := settings{on: "cpu", n: 100, tile: 32}, newRuntime(t, runtime.Config{})
	for _, change := range []float32{0.001, float32(math.NaN()), float32(math.Inf(1))} {
		a := generated[float32](s.n)
		_, err := factor(t.Context(), rt, a, s)
		must(t, err)
		a[40*s.n+77] += change
		if got, err := matrix.Check(a, s.n); err == nil {
			t.Errorf("a change of %g passed, with the residual %g", change, got)
		}
	}
}

func TestTheReportAndBadFlags(t *testing.T) {
	var report strings.Builder
	must(t, run(t.Context(), settings{on: "cpu", n: 300, bits: 32, repeat: 2, limit: "1MiB"}, &report))
	if strings.Count(report.String(), "GFLOP/s, residual") != 2 {
		t.Errorf("the report is:\n%s", &report)
	}
	for says, s := range map[string]settings{
		"-n":     {n: 0, bits: 32, repeat: 1},
		"-bits":  {n: 8, bits: 16, repeat: 1},
		"-limit": {n: 8, bits: 32, repeat: 1, limit: "plenty"},
		"abacus": {n: 8, bits: 32, repeat: 1, on: "abacus"},
	} {
		if err := run(t.Context(), s, io.Discard); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v gave %v", s, err)
		}
	}
}
