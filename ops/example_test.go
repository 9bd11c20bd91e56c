package ops_test

import (
	"context"
	"fmt"
	"log"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

func Example() {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()

	prices, total := []float32{3, 1, 4, 1, 5}, float32(0)
	g, x := rt.Group(context.Background()), data.Wrap(prices)
	ops.Sort(g, x)
	ops.Sum(g, data.WrapValue(&total), x)
	err = g.Wait()
	fmt.Println(err, prices, total)
	// Output: <nil> [1 1 3 4 5] 14
}
