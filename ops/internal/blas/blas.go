// Package blas calls OpenBLAS, cuBLAS and cuSOLVER on row-major matrices.
package blas

import (
	"errors"
	"math"
	"reflect"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/ops/internal/kernels"
)

// Float is the precisions that the libraries have.
type Float = kernels.Float

// Routine is the libraries' implementations of a task. OpenBLAS is nil if that is not installed.
type Routine[A any] struct{ OpenBLAS, CUDA codelet.Impl[A] }

// Product returns the routine. With vectors, B and C are vectors with no gaps.
func Product[T Float](vectors bool) Routine[kernels.ProductArgs[T]] {
	return Routine[kernels.ProductArgs[T]]{productOnCores[T](vectors), productOnCUDA[T](vectors)}
}

// Factor returns the routine.
func Factor[T Float]() Routine[kernels.FactorArgs[T]] {
	return Routine[kernels.FactorArgs[T]]{factorOnCore[T](), factorOnCUDA[T]()}
}

// Solve returns the routine for arguments whose Back is given.
func Solve[T Float](back bool) Routine[kernels.SolveArgs[T]] {
	return Routine[kernels.SolveArgs[T]]{solveOnCore[T](), solveOnCUDA[T](back)}
}

// Update returns the routine for arguments whose Diagonal is given.
func Update[T Float](diagonal bool) Routine[kernels.UpdateArgs[T]] {
	return Routine[kernels.UpdateArgs[T]]{updateOnCore[T](), updateOnCUDA[T](diagonal)}
}

// ErrNotPositiveDefinite is the failure of Factor for a matrix that has no factor.
var ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")

// BadRowError returns the error that cuSOLVER's status would give, for a row that counts from 1. It is nil for 0.
func BadRowError(row int) error {
	if row == 0 {
		return nil
	}
	return &codelet.StatusError{Status: int32(row), Err: ErrNotPositiveDefinite}
}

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

// Takes reports whether the libraries can work on matrices whose sizes and strides are some numbers.
func Takes(numbers ...int) bool {
	for _, n := range numbers {
		if n < 1 || n > math.MaxInt32 {
			return false
		}
	}
	return true
}

// forType returns the choice for T's precision.
func forType[T Float, V any](single, double V) V {
	if reflect.TypeFor[T]().Kind() == reflect.Float32 {
		return single
	}
	return double
}
