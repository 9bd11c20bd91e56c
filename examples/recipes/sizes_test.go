package recipes

import (
	"context"
	"fmt"

	"github.com/starling-go/starling/data"
)

func Example_sliceOfUnknownLength() {
	rt := newRuntime()
	defer rt.Close()

	for _, line := range []string{"32 212 -40", "50", ""} {
		fmt.Println(celsius(rt.Group(context.Background()), line))
	}
	// Output:
	// [0 100 -40] <nil>
	// [10] <nil>
	// [] <nil>
}

func Example_filter() {
	rt := newRuntime()
	defer rt.Close()

	g := rt.Group(context.Background())
	readings := data.Wrap([]float64{31, 12, 40, 18, 35})
	fmt.Println(above(g, readings, 30))
	fmt.Println(above(g, readings, 50))
	check(g.Wait())
	// Output:
	// [31 35 40] <nil>
	// [] <nil>
}
