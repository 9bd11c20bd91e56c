// Cg solves Poisson's equation on a square grid by conjugate gradients, on a CSR matrix.
//
//	go run ./examples/cg [-on cpu|opencl|cuda] [-n POINTS] [-blocks N] [-trace FILE]
//
// Dot products are reductions, and tasks take them as data, so they stay on the
// device. A few iterations are recorded once, with a task that looks at the
// residual, and are replayed until that task says to stop.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

type settings struct {
	on, trace string
	n, blocks int
}

func run(ctx context.Context, s settings) (report string, err error) {
	const largest = 1 << 13
	if s.n < 1 || s.n > largest || s.blocks < 1 || s.blocks > s.n*s.n {
		return "", fmt.Errorf("-n must be 1 to %d, and -blocks from 1 to the square of that", largest)
	}
	rt, err := runtime.New(runtime.Config{Trace: trace.Options{File: s.trace}})
	if err != nil {
		return "", err
	}
	defer rt.Close()

	a := poisson(s.n)
	b := sources(s.n)
	start := time.Now()
	x, iterations, err := solve(rt.Group(ctx), a, b, s)
	if err != nil {
		return "", err
	}
	took := time.Since(start).Round(time.Millisecond)
	_ = rt.StopTrace() // a failure is among the warnings
	residual, err := check(x, b, s.n)
	return fmt.Sprintf("%d unknowns, %d iterations in %v, residual %.1e\n\n%v", len(x), iterations, took, residual, rt.Stats()), err
}

func main() {
	var s settings
	flag.StringVar(&s.on, "on", "", "run on one `back end`: cpu, opencl or cuda (default: whatever the machine has)")
	flag.IntVar(&s.n, "n", 300, "the `points` along a side of the grid")
	flag.IntVar(&s.blocks, "blocks", 4, "the `number` of blocks of rows")
	flag.StringVar(&s.trace, "trace", "", "record a trace to this `file`")
	flag.Parse()
	log.SetFlags(0)
	report, err := run(context.Background(), s)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report)
}
