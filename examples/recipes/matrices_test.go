package recipes

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"
)

func Example_columnMajor() {
	rt := newRuntime()
	defer rt.Close()

	// Each -1 is a gap after a column.
	a := columnMajor{[]float64{1, 4, -1, 2, 5, -1, 3, 6, -1}, 2, 3, 3} // rows (1 2 3) and (4 5 6)
	b := columnMajor{[]float64{1, 0, 1, 0, 10, 0}, 3, 2, 3}            // columns (1 0 1) and (0 10 0)
	c := columnMajor{[]float64{0, 0, -1, 0, 0}, 2, 2, 3}
	check(multiply(rt.Group(context.Background()), c, a, b))
	fmt.Println(c.values)
	// Output: [4 10 -1 20 50]
}

func Example_gonum() {
	rt := newRuntime()
	defer rt.Close()

	// The input and the result are parts of one matrix.
	m := mat.NewDense(3, 4, []float64{1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0})
	x, dst := m.Slice(0, 3, 0, 2).(*mat.Dense), m.Slice(0, 2, 2, 4).(*mat.Dense)
	check(gram(rt.Group(context.Background()), dst, x))
	fmt.Println(m.RawMatrix().Data)
	// Output: [1 2 35 44 3 4 44 56 5 6 0 0]
}
