package kernels

import (
	"math"
)

// These are the steps for one core that has no OpenBLAS. They are plain Go, since a factorisation has a task for every core.

// FactorOnCore returns 0, or else the number from 1 of the first row whose pivot is not positive.
func FactorOnCore[T Float](a FactorArgs[T]) (badRow int) {
	for i := range a.A.Size(0) {
		row := a.A.Row(i)[i:]
		subtractRows(row, i, fromColumn(a.A, i), fromColumn(a.A, i))
		root := T(math.Sqrt(float64(row[0])))
		if root == 0 || math.IsNaN(float64(root)) {
			return i + 1
		}
		divide(row, root)
	}
	return 0
}

// SolveOnCore does the work of Solve.
func SolveOnCore[T Float](a SolveArgs[T]) {
	if a.Back {
		solveBack(a)
		return
	}
	for i := range a.B.Size(0) {
		subtractRows(a.B.Row(i), i, fromColumn(a.U, i), fromColumn(a.B, 0))
		divide(a.B.Row(i), a.U.Row(i)[i])
	}
}

func solveBack[T Float](a SolveArgs[T]) {
	for i := a.B.Size(0) - 1; i >= 0; i-- {
		row, factors := a.B.Row(i), a.U.Row(i)
		for k := i + 1; k < len(factors); k++ {
			addOne(row, -factors[k], a.B.Row(k))
		}
		divide(row, factors[i])
	}
}

// UpdateOnCore does the work of Update.
func UpdateOnCore[T Float](a UpdateArgs[T]) {
	for y := range a.C.Size(0) {
		left := 0
		if a.Diagonal {
			left = y
		}
		subtractRows(a.C.Row(y)[left:], a.A.Size(0), fromColumn(a.A, y), fromColumn(a.B, left))
	}
}

// columns is a matrix from one of its columns on.
type columns[T Float] struct {
	elements []T
	stride   int
}

func fromColumn[T Float, M interface {
	Strided() []T
	Stride(int) int
}](matrix M, column int) columns[T] {
	elements := matrix.Strided()
	return columns[T]{elements[min(column, len(elements)):], matrix.Stride(0)}
}

func (c columns[T]) row(y int) []T { return c.elements[y*c.stride:] }

// subtractRows takes the first rows of b away from sums. Each is multiplied by the first element of that row of a.
func subtractRows[T Float](sums []T, rows int, a, b columns[T]) {
	if len(sums) == 0 {
		return
	}
	k := 0
	for ; k+4 <= rows; k += 4 {
		addFour(sums, -a.row(k)[0], -a.row(k + 1)[0], -a.row(k + 2)[0], -a.row(k + 3)[0], b.row(k), b.row(k+1), b.row(k+2), b.row(k+3))
	}
	for ; k < rows; k++ {
		addOne(sums, -a.row(k)[0], b.row(k))
	}
}

func divide[T Float](row []T, by T) {
	for x := range row {
		row[x] /= by
	}
}
