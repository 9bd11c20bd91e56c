// Package par is what a kernel written in Go uses to say which of its loops are parallel.
//
// A kernel is a function with the directive //starling:kernel, which takes a [Range] and a codelet's
// arguments. "starling gen" translates it for the cores, OpenCL and CUDA, as docs/go-kernels.md describes.
// The functions here are plain, serial Go. They define what a kernel means, and run only when it is called directly.
package par

import "iter"

// Range starts a kernel's parallel loops. Pass the zero value to call a kernel as an ordinary function.
//
// The turns of a parallel loop may run in any order and at the same time, so no turn may use
// an element that another writes, except through [Add] and its like. A count below 1 gives no turns.
type Range struct{ _ struct{} }

// Index3 is a turn of a loop in three dimensions.
type Index3 struct {
	// Plane changes most slowly in plain Go, and Column most quickly.
	Plane, Row, Column int
}

// Each has a turn for each index below n.
func (Range) Each(n int) iter.Seq[int] { return line(n) }

// Each2 has a turn for each row and column.
func (Range) Each2(rows, columns int) iter.Seq2[int, int] { return plane(rows, columns) }

// Each3 has a turn for each plane, row and column.
func (Range) Each3(planes, rows, columns int) iter.Seq[Index3] { return block(planes, rows, columns) }

// Groups has a turn for each of n groups. A group shares its variables among the work-items of its [Items] loops.
func (Range) Groups(n int) iter.Seq[int] { return line(n) }

// Groups2 has a group for each row and column.
func (Range) Groups2(rows, columns int) iter.Seq2[int, int] { return plane(rows, columns) }

// Groups3 has a group for each plane, row and column.
func (Range) Groups3(planes, rows, columns int) iter.Seq[Index3] { return block(planes, rows, columns) }

// Items is a parallel loop within a group, with a turn for each of n work-items.
// All its turns end before the group goes on, so the end of the loop is a barrier.
func Items(n int) iter.Seq[int] { return line(n) }

// Items2 has a work-item for each row and column.
func Items2(rows, columns int) iter.Seq2[int, int] { return plane(rows, columns) }

// Items3 has a work-item for each plane, row and column.
func Items3(planes, rows, columns int) iter.Seq[Index3] { return block(planes, rows, columns) }

func line(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func plane(rows, columns int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := range block(1, rows, columns) {
			if !yield(at.Row, at.Column) {
				return
			}
		}
	}
}

func block(planes, rows, columns int) iter.Seq[Index3] {
	return func(yield func(Index3) bool) {
		if min(planes, rows, columns) < 1 {
			return
		}
		for z := range planes {
			for y := range rows {
				for x := range columns {
					if !yield(Index3{z, y, x}) {
						return
					}
				}
			}
		}
	}
}
