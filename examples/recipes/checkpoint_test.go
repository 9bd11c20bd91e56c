package recipes

import (
	"context"
	"fmt"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func Example_checkpoint() {
	rt := newRuntime()
	defer rt.Close()

	// This disk writes nothing until the last step has ended, so a checkpoint that held up the steps would hang.
	disk := make(chan struct{})
	write := func(step int, state []float64) error {
		<-disk
		fmt.Println("saved step", step, state)
		return nil
	}
	g, x := rt.Group(context.Background()), data.Clone([]float64{0, 0, 0, 0, 256})
	simulate(g, x, 5, 2, write)

	last := make([]float64, x.Len())
	err := runtime.Read(g, x, last)
	fmt.Println("ended with", last, err)
	close(disk)
	check(g.Wait())
	// Output:
	// ended with [0 60 124 188 256] <nil>
	// saved step 2 [0 32 96 160 256]
	// saved step 4 [0 56 120 184 256]
}
