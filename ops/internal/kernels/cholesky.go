package kernels

import (
	"math"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// Float is the precisions of a factorisation.
type Float interface{ float32 | float64 }

// FactorArgs replaces the upper triangle of A with the U for which A is UᵀU.
type FactorArgs[T Float] struct{ A data.InOut[T] }

// Factor returns the kernel, which panics if A has no factor.
func Factor[T Float]() codelet.Impl[FactorArgs[T]] { return factorKernel[T]() }

// factor has one group finish a row at a time.
//
//starling:kernel devices float32 float64
func factor[T Float](r par.Range, a FactorArgs[T]) {
	for range r.Groups(1) {
		for i := range a.A.Size(0) {
			row := a.A.Row(i)[i:]
			for j := range par.Items(len(row)) {
				var sum T
				for k := range i {
					above := a.A.Row(k)
					sum += above[i] * above[i+j]
				}
				row[j] -= sum
			}
			root := T(math.Sqrt(float64(row[0])))
			if root == 0 || math.IsNaN(float64(root)) {
				panic("the matrix is not positive definite")
			}
			for j := range par.Items(len(row)) {
				row[j] /= root
			}
		}
	}
}

// SolveArgs replaces B with U⁻ᵀB, or with U⁻¹B if Back is set.
type SolveArgs[T Float] struct {
	B    data.InOut[T]
	U    data.In[T]
	Back bool
}

// Solve returns the kernel.
func Solve[T Float]() codelet.Impl[SolveArgs[T]] { return solveKernel[T]() }

// solve gives each group a band of columns, which is narrow if there are few. The group finds one row of unknowns at a time, and takes it out of the others.
//
//starling:kernel devices float32 float64
func solve[T Float](r par.Range, a SolveArgs[T]) {
	const widestBand, leastGroups = 32, 128
	rows, columns := a.B.Size(0), a.B.Size(1)
	band := max(1, min(widestBand, columns/leastGroups))
	for g := range r.Groups(blocksOver(columns, band)) {
		left := g * band
		width := min(band, columns-left)
		for step := range rows {
			i, firstOther := step, step+1
			if a.Back {
				i, firstOther = rows-1-step, 0
			}
			for x := range par.Items(width) {
				a.B.Row(i)[left+x] /= a.U.Row(i)[i]
			}
			for other, x := range par.Items2(rows-1-step, width) {
				y := firstOther + other
				a.B.Row(y)[left+x] -= a.U.Row(min(i, y))[max(i, y)] * a.B.Row(i)[left+x]
			}
		}
	}
}

// UpdateArgs subtracts AᵀB from C.
type UpdateArgs[T Float] struct {
	C    data.InOut[T]
	A, B data.In[T]
	// Diagonal says that B is A, and that only the upper triangle of C is to change.
	Diagonal bool
}

// Update returns the kernel.
func Update[T Float]() codelet.Impl[UpdateArgs[T]] { return updateKernel[T]() }

// update gives each turn a patch of C, so that each element that it reads serves several sums. The columns of a patch are
// spread out, so that neighbouring turns read neighbouring elements.
//
//starling:kernel devices float32 float64
func update[T Float](r par.Range, a UpdateArgs[T]) {
	const patch = 4
	rows, columns := a.C.Size(0), a.C.Size(1)
	across := blocksOver(columns, patch)
	for row, left := range r.Each2(blocksOver(rows, patch), across) {
		var sums [patch][patch]T
		for k := range a.A.Size(0) {
			fromA, fromB := a.A.Row(k), a.B.Row(k)
			for i := range patch {
				for j := range patch {
					sums[i][j] += elementOrZero(fromA, row*patch+i) * elementOrZero(fromB, left+j*across)
				}
			}
		}
		for i := range patch {
			for j := range patch {
				if y, x := row*patch+i, left+j*across; y < rows && x < columns && (x >= y || !a.Diagonal) {
					a.C.Row(y)[x] -= sums[i][j]
				}
			}
		}
	}
}
