package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

func blocksOver(n, side int) int { return (n + side - 1) / side }

// TransposeArgs sets the rows of To to the columns of From.
type TransposeArgs[B Bits] struct {
	From data.In[B]
	To   data.Out[B]
}

// Transpose returns the kernel.
func Transpose[B Bits]() codelet.Impl[TransposeArgs[B]] { return transposeKernel[B]() }

// transpose goes through shared memory, so that it both reads and writes along rows.
//
//starling:kernel devices uint32 uint64
func transpose[B Bits](r par.Range, a TransposeArgs[B]) {
	const side = 32
	rows, columns := a.From.Size(0), a.From.Size(1)
	for row, column := range r.Groups2(blocksOver(rows, side), blocksOver(columns, side)) {
		top, left := row*side, column*side
		var block [side][side + 1]B // the spare column puts a column's elements in different banks
		for y, x := range par.Items2(side, side) {
			if top+y < rows && left+x < columns {
				block[y][x] = a.From.Row(top + y)[left+x]
			}
		}
		for x, y := range par.Items2(side, side) {
			if top+y < rows && left+x < columns {
				a.To.Row(left + x)[top+y] = block[y][x]
			}
		}
	}
}

// ProductArgs sets C to AB.
type ProductArgs[T any] struct {
	A, B data.In[T]
	C    data.Out[T]
}

// Product returns the kernel for three matrices.
func Product[T Summand]() codelet.Impl[ProductArgs[T]] { return productKernel[T]() }

func orZero[T Summand](m data.In[T], y, x int) T {
	if y < m.Size(0) && x < m.Size(1) {
		return m.Row(y)[x]
	}
	return 0
}

// product gives each work-item a patch of C, so that each element that it reads from shared memory serves several sums.
//
//starling:kernel devices uint32 uint64 float32 float64
func product[T Summand](r par.Range, a ProductArgs[T]) {
	const across, patch, depth = 16, 4, 16
	const side = across * patch
	rows, columns := a.C.Size(0), a.C.Size(1)
	down, along := blocksOver(rows, side), blocksOver(columns, side)
	parts := partsOf(a.A.Size(1), down*along, enoughGroups, 256)
	steps := blocksOver(a.A.Size(1), parts*depth)
	clearForParts(r, a, parts)
	for part, block := range r.Groups2(parts, down*along) {
		row, column := block/along, block%along
		top, left := row*side, column*side
		var fromA [side][depth + 1]T
		var fromB [depth][side]T
		var sums [across][across][patch][patch]T
		for step := part * steps; step < (part+1)*steps; step++ {
			for y, k := range par.Items2(side, depth) {
				fromA[y][k] = orZero(a.A, top+y, step*depth+k)
			}
			for k, x := range par.Items2(depth, side) {
				fromB[k][x] = orZero(a.B, step*depth+k, left+x)
			}
			for y, x := range par.Items2(across, across) {
				for k := range depth {
					for i := range patch {
						for j := range patch {
							sums[y][x][i][j] += fromA[y+i*across][k] * fromB[k][x+j*across]
						}
					}
				}
			}
		}
		for y, x := range par.Items2(across, across) {
			for i := range patch {
				for j := range patch {
					if y, x, sum := top+y+i*across, left+x+j*across, sums[y][x][i][j]; y < rows && x < columns {
						addPart(a.C.Row(y), x, sum, part, parts)
					}
				}
			}
		}
	}
}

// VectorProduct returns the kernel for which B and C are vectors with no gaps.
func VectorProduct[T Summand]() codelet.Impl[ProductArgs[T]] { return vectorProductKernel[T]() }

// vectorProduct gives each row some lanes, which read neighbouring elements.
//
//starling:kernel devices uint32 uint64 float32 float64
func vectorProduct[T Summand](r par.Range, a ProductArgs[T]) {
	const lanes = 32
	const rowsEach = items / lanes
	x, result := a.B.Slice(), a.C.Slice()
	groups := blocksOver(len(result), rowsEach)
	parts := partsOf(len(x), groups, enoughGroups, 2048)
	length := blocksOver(len(x), parts)
	clearVectorForParts(r, result, parts)
	for part, g := range r.Groups2(parts, groups) {
		own := result[g*rowsEach : min((g+1)*rowsEach, len(result))]
		var sums [rowsEach][lanes + 1]T
		for y, lane := range par.Items2(len(own), lanes) {
			row := a.A.Row(g*rowsEach + y)
			var sum T
			for i := part*length + lane; i < min((part+1)*length, len(row)); i += lanes {
				sum += row[i] * x[i]
			}
			sums[y][lane] = sum
		}
		for y := range par.Items(len(own)) {
			addPart(own, y, par.Sum(sums[y][:]), part, parts)
		}
	}
}
