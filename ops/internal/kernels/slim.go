package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/par"
)

// Slim is the side below which a matrix would leave most of each block of the other kernels empty. These have no blocks.
const Slim = 12

// SlimTranspose returns the kernel.
func SlimTranspose[B Bits]() codelet.Impl[TransposeArgs[B]] { return slimTransposeKernel[B]() }

//starling:kernel uint32 uint64
func slimTranspose[B Bits](r par.Range, a TransposeArgs[B]) {
	rows, columns := a.From.Size(0), a.From.Size(1)
	for along := range r.Each(max(rows, columns)) {
		for across := range min(rows, columns) {
			y, x := along, across
			if rows < columns {
				y, x = x, y
			}
			a.To.Row(x)[y] = a.From.Row(y)[x]
		}
	}
}

// SlimProduct returns the kernel for three matrices.
func SlimProduct[T Summand]() codelet.Impl[ProductArgs[T]] { return slimProductKernel[T]() }

// slimProduct gives each turn one part of one sum.
//
//starling:kernel devices uint32 uint64 float32 float64
func slimProduct[T Summand](r par.Range, a ProductArgs[T]) {
	const enoughTurns = 1 << 16
	rows, columns, depth := a.C.Size(0), a.C.Size(1), a.A.Size(1)
	parts := partsOf(depth, rows*columns, enoughTurns, 64)
	length := blocksOver(depth, parts)
	for i := range r.Each(rows * columns) {
		a.C.Row(i / columns)[i%columns] = 0
	}
	for i := range r.Each(parts * rows * columns) {
		part, y, x := i/columns/rows, i/columns%rows, i%columns
		row := a.A.Row(y)
		var sum T
		for k := part * length; k < min((part+1)*length, len(row)); k++ {
			sum += row[k] * a.B.Row(k)[x]
		}
		par.Add(&a.C.Row(y)[x], sum)
	}
}

// SlimVectorProduct returns the kernel for which B and C are vectors with no gaps, and B is short.
func SlimVectorProduct[T Summand]() codelet.Impl[ProductArgs[T]] { return slimVectorProductKernel[T]() }

//starling:kernel devices uint32 uint64 float32 float64
func slimVectorProduct[T Summand](r par.Range, a ProductArgs[T]) { rowByRow(r, a) }

// rowByRow is a product with a vector, in which each turn has one row.
func rowByRow[T Summand](r par.Range, a ProductArgs[T]) {
	x, result := a.B.Slice(), a.C.Slice()
	for y := range r.Each(len(result)) {
		result[y] = dotOf(a.A.Row(y), x)
	}
}

func dotOf[T Summand](row, x []T) T {
	var sum T
	for i, element := range row {
		sum += element * x[i]
	}
	return sum
}
