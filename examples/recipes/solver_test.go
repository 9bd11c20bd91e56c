package recipes

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func Example_solver() {
	rt := newRuntime()
	defer rt.Close()

	solveRod := func(limit int, rod ...float64) {
		g := rt.Group(context.Background())
		turns, err := solve(g, data.Wrap(rod), limit)
		check(g.Wait())
		fmt.Printf("%.2f %d %v\n", rod, turns, errors.Is(err, runtime.ErrLimit))
	}
	solveRod(1000, 0, 0, 0, 0, 100)
	solveRod(2, 0, 0, 0, 0, 100)
	solveRod(10, 0, math.NaN(), 100, 100)
	// Output:
	// [0.00 25.00 50.00 75.00 100.00] 36 false
	// [0.00 12.50 37.50 62.50 100.00] 2 true
	// [0.00 NaN 66.67 100.00] 10 true
}
