// Cholesky factors a symmetric positive definite matrix tile by tile, and checks the result.
//
//	go run ./examples/cholesky [-on cpu|opencl|cuda] [-n ROWS] [-tile ROWS] [-bits 32|64] [-limit SIZE] [-repeat N] [-trace FILE]
//
// The time runs from the first Submit until the factor is back in the host's memory.
// Package tiled has the loop that submits the tasks.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/examples/cholesky/matrix"
	"github.com/starling-go/starling/examples/cholesky/tiled"
	"github.com/starling-go/starling/runtime"
)

type settings struct {
	on, limit, trace      string
	n, tile, bits, repeat int
}

func (s settings) config() (config runtime.Config, err error) {
	const largest = 1 << 17
	if s.n < 1 || s.n > largest || s.tile < 0 || s.repeat < 1 || s.bits != 32 && s.bits != 64 {
		return config, fmt.Errorf("-n must be 1 to %d, -tile at least 1, -bits 32 or 64, and -repeat at least 1", largest)
	}
	config.Trace.File = s.trace
	if s.limit == "" {
		return config, nil
	}
	bytes, err := humanize.ParseBytes(s.limit)
	if err != nil || bytes < 1 || bytes > math.MaxInt {
		return config, fmt.Errorf("-limit is %q: give a size, such as 1048576 or 512MiB", s.limit)
	}
	config.MemoryLimits = map[string]int{"opencl": int(bytes), "cuda": int(bytes)}
	return config, nil
}

// defaultTile aims at 16 tiles a side, which is enough tasks to overlap, within what the device is good at.
func defaultTile[T tiled.Float](rt *runtime.Runtime, s settings) int {
	works := func(d runtime.Device) bool { return strings.HasPrefix(d.Name, "cuda") && d.Err == nil }
	if strings.HasPrefix(s.on, "cuda") || s.on == "" && slices.ContainsFunc(rt.Devices(tiled.Codelets[T]()[0]), works) {
		return min(max(s.n/16&^511, 1024), tiled.CUDATile)
	}
	return min(max(s.n/16&^63, 192), 512)
}

// factor returns how long it took to replace a with its factor.
func factor[T tiled.Float](ctx context.Context, rt *runtime.Runtime, a []T, s settings) (time.Duration, error) {
	g, start := rt.Group(ctx), time.Now()
	defer g.Close()
	err := tiled.Submit(g, data.Wrap(a, data.Shape(s.n, s.n), data.Name("A")), s.tile, runtime.On(s.on))
	err = cmp.Or(err, g.Wait())
	return time.Since(start), err
}

func runAs[T tiled.Float](ctx context.Context, rt *runtime.Runtime, s settings, out *log.Logger) error {
	if err := tiled.Prepare[T](ctx, rt, runtime.On(s.on)); err != nil && s.on != "" {
		return err
	} else if err != nil {
		out.Println("warning:", err) // the other devices take over
	}
	if s.tile == 0 {
		s.tile = defaultTile[T](rt, s)
	}
	out.Printf("float%d, n = %d, tiles of %d", s.bits, s.n, s.tile)

	a, release, err := runtime.PageLocked[T](rt, s.n*s.n) // so that tiles travel at the link's speed
	if err != nil {
		return err
	}
	defer release()
	for range s.repeat {
		matrix.Generate(a, s.n)
		took, err := factor(ctx, rt, a, s)
		if err != nil {
			return err
		}
		residual, err := matrix.Check(a, s.n)
		if err != nil {
			return err
		}
		out.Printf("%.3f s, %.1f GFLOP/s, residual %.2g", took.Seconds(), math.Pow(float64(s.n), 3)/3/took.Seconds()/1e9, residual)
	}
	_ = rt.StopTrace() // a failure is among the warnings
	out.Printf("\n%v", rt.Stats())
	return nil
}

func run(ctx context.Context, s settings, report io.Writer) error {
	config, err := s.config()
	if err != nil {
		return err
	}
	rt, err := runtime.New(config)
	if err != nil {
		return err
	}
	defer rt.Close()
	if s.bits == 32 {
		return runAs[float32](ctx, rt, s, log.New(report, "", 0))
	}
	return runAs[float64](ctx, rt, s, log.New(report, "", 0))
}

func main() {
	var s settings
	flag.StringVar(&s.on, "on", "", "run on one `back end`: cpu, opencl or cuda (default: whatever the machine has)")
	flag.IntVar(&s.n, "n", 2048, "the `rows` of the matrix")
	flag.IntVar(&s.tile, "tile", 0, "the `rows` of a tile (default: by -n and the device)")
	flag.IntVar(&s.bits, "bits", 64, "the `precision`: 32 or 64")
	flag.StringVar(&s.limit, "limit", "", "keep at most this `size` of data on a device, in bytes or such as 512MiB")
	flag.IntVar(&s.repeat, "repeat", 1, "the `number` of factorisations, each timed and checked")
	flag.StringVar(&s.trace, "trace", "", "record a trace to this `file`")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), s, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
