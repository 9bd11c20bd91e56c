package recipes

import (
	"context"
	"fmt"
	"sync"
)

func Example_service() {
	rt := newRuntime()
	defer rt.Close()

	c := &catalogue{rt: rt}
	c.load([]float32{1, 0, 0, 1}, 2)
	queries := [][]float32{{5, 1}, {1, 5}, {4, 2}, {2, 4}}
	answers := make([]int, len(queries))
	var requests sync.WaitGroup
	for i, query := range queries {
		requests.Go(func() {
			item, err := c.best(context.Background(), query)
			check(err)
			answers[i] = item
		})
	}
	c.load([]float32{1, 0, 0, 1, -1, -1}, 2) // either version gives those requests the same answers
	requests.Wait()
	fmt.Println(answers)
	fmt.Println(c.best(context.Background(), []float32{-1, -2}))
	// Output:
	// [0 1 0 1]
	// 2 <nil>
}
