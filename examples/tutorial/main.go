package main

import (
	"context"
	"fmt"
	"log"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

const size = 1024 // points along each side of the map

// height is that of a point, in metres: two hills on a sea bed.
func height(x, y int) float32 {
	hill := func(dx, dy int) int { return 30_000_000 / (40_000 + dx*dx + dy*dy) }
	return float32(hill(x-330, y-400) + hill(x-720, y-640)*3/4 - 260)
}

type raiseArgs struct{ Heights data.Out[float32] }

var raise = codelet.New("raise", cpu.Func(func(_ context.Context, a raiseArgs) error {
	top := a.Heights.Origin(0) // where these rows start in the whole map
	for y := range a.Heights.Size(0) {
		row := a.Heights.Row(y)
		for x := range row {
			row[x] = height(x, top+y)
		}
	}
	return nil
}))

func main() {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		log.Fatal(err)
	}
	err = run(context.Background(), rt)
	rt.Close()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, rt *runtime.Runtime) error {
	if err := rt.Prepare(ctx, survey, device); err != nil {
		log.Print(err) // another device, or the cores, may still run it
	}
	heights := data.New[float32](size*size, data.Shape(size, size), data.Name("heights"))

	g := rt.Group(ctx)
	bands := heights.Blocks(8)
	for i := range bands.Count(0) {
		runtime.Submit(g, raise, raiseArgs{bands.At(i).Out()})
	}
	if err := g.Wait(); err != nil {
		return err
	}

	sea, err := flood(ctx, rt, heights)
	if err != nil {
		return err
	}

	var picture string
	runtime.Submit(g, draw, drawArgs{sea, heights.In(), data.WrapValue(&picture).Out()})
	if err := g.Wait(); err != nil {
		return err
	}
	fmt.Printf("Half of the island is gone when the sea has risen %v m:\n%s", sea, picture)
	return nil
}
