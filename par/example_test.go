package par_test

import (
	"fmt"

	"github.com/starling-go/starling/par"
)

// With the zero Range, a kernel's loops run as plain Go. Each group here sums two elements, and adds that to the total.
func Example() {
	var r par.Range
	x, total := []int{1, 2, 3, 4, 5, 6}, 0
	for g := range r.Groups(3) {
		var pair [2]int
		for t := range par.Items(2) {
			pair[t] = x[2*g+t]
		}
		par.Add(&total, par.Sum(pair[:]))
	}
	fmt.Println(total)
	// Output: 21
}
