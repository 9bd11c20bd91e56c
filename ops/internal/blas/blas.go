// Package blas multiplies row-major matrices with OpenBLAS and cuBLAS.
package blas

import (
	"math"

	"github.com/starling-go/starling/ops/internal/kernels"
)

// Float is the precisions that the libraries have.
type Float interface{ float32 | float64 }

// shape is that of C = AB. C has m rows and n columns, and A has k columns. Each matrix has a distance from row to row.
type shape struct{ m, n, k, strideA, strideB, strideC int }

// shapeOf takes a vector for one column.
func shapeOf[T Float](a kernels.ProductArgs[T], vectors bool) shape {
	s := shape{m: a.A.Size(0), n: a.C.Size(1), k: a.A.Size(1), strideA: a.A.Stride(0), strideB: a.B.Stride(0), strideC: a.C.Stride(0)}
	if vectors {
		s.n, s.strideB, s.strideC = 1, 1, 1
	}
	return s
}

// Takes reports whether the libraries can multiply matrices whose sizes and strides are some numbers.
func Takes(numbers ...int) bool {
	for _, n := range numbers {
		if n < 1 || n > math.MaxInt32 {
			return false
		}
	}
	return true
}

// letter returns the letter for T in the libraries' names.
func letter[T Float](single, double string) string {
	if _, is := any(T(0)).(float32); is {
		return single
	}
	return double
}
