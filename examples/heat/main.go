// Heat lets warmth spread over a square plate, tile by tile, and draws the result.
//
//	go run ./examples/heat [-on cpu|opencl|cuda] [-n POINTS] [-tile POINTS] [-steps N] [-o FILE] [-trace FILE]
//
// No step waits for the one before it: a tile waits only for those that its halo touches.
// Two steps are recorded once, and replayed.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

type settings struct {
	on, trace      string
	n, tile, steps int
}

// simulate advances a plate in place. Its edge keeps its temperature.
func simulate(g *runtime.Group, plate []float32, s settings) error {
	shape := data.Shape(s.n, s.n)
	lent, spare := data.Wrap(plate, shape, data.Name("plate")), data.Clone(plate, shape, data.Name("spare"))
	thereAndBack, err := runtime.Record(func(g *runtime.Group) {
		advance(g, lent, spare, s)
		advance(g, spare, lent, s)
	})
	if err != nil {
		return err
	}
	for i := 0; i < s.steps/2 && g.Err() == nil; i++ {
		runtime.Replay(g, thereAndBack)
	}
	if s.steps%2 == 1 {
		advance(g, lent, spare, s)
		runtime.Copy(g, lent, spare)
	}
	return g.Wait()
}

// advance submits one step.
func advance(g *runtime.Group, now, next data.Handle[float32], s settings) {
	inside := data.Span{From: 1, To: s.n - 1}
	tiles := next.Part(inside, inside).Tiles(s.tile, s.tile)
	for row := range tiles.Count(0) {
		for column := range tiles.Count(1) {
			tile := tiles.At(row, column)
			runtime.Submit(g, step, stepArgs{now.Part(widened(tile, 0), widened(tile, 1)).In(), tile.Out()}, runtime.On(s.on))
		}
	}
}

func widened(tile data.Handle[float32], dim int) data.Span {
	return data.Span{From: tile.Origin(dim) - 1, To: tile.Origin(dim) + tile.Size(dim) + 1}
}

func run(ctx context.Context, s settings, output string) (report string, err error) {
	const largest = 1 << 15
	if s.n < 3 || s.n > largest || s.tile < 1 || s.steps < 0 {
		return "", fmt.Errorf("-n must be 3 to %d, -tile at least 1, and -steps at least 0", largest)
	}
	rt, err := runtime.New(runtime.Config{Trace: trace.Options{File: s.trace}})
	if err != nil {
		return "", err
	}
	defer rt.Close()

	plate := exact(s.n, 0)
	if err := simulate(rt.Group(ctx), plate, s); err != nil {
		return "", err
	}
	worst, err := check(plate, s.n, s.steps)
	if err != nil {
		return "", err
	}
	_ = rt.StopTrace() // a failure is among the warnings
	report = fmt.Sprintf("wrote %s, within %.1g of the exact solution\n\n%v", output, worst, rt.Stats())
	return report, save(output, picture(plate, s.n))
}

func main() {
	var s settings
	flag.StringVar(&s.on, "on", "", "run on one `back end`: cpu, opencl or cuda (default: whatever the machine has)")
	flag.IntVar(&s.n, "n", 1024, "the `points` along a side of the plate")
	flag.IntVar(&s.tile, "tile", 256, "the `points` along a side of a tile")
	flag.IntVar(&s.steps, "steps", 300, "the `number` of steps")
	output := flag.String("o", "heat.png", "the picture's `file`")
	flag.StringVar(&s.trace, "trace", "", "record a trace to this `file`")
	flag.Parse()
	log.SetFlags(0)
	report, err := run(context.Background(), s, *output)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report)
}
