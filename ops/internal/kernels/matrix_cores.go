package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/par"
)

// TransposeOnCores returns the kernel.
func TransposeOnCores[B Bits]() codelet.Impl[TransposeArgs[B]] { return transposeOnCoresKernel[B]() }

// transposeOnCores reads a few rows at a time, so that it fills each line of memory that it writes.
//
//starling:kernel cores uint32 uint64
func transposeOnCores[B Bits](r par.Range, a TransposeArgs[B]) {
	const side = 32
	rows, columns := a.From.Size(0), a.From.Size(1)
	for row, column := range r.Each2(blocksOver(rows, side), blocksOver(columns, side)) {
		y, bottom := row*side, min((row+1)*side, rows)
		left, right := column*side, min((column+1)*side, columns)
		for ; y+4 <= bottom; y += 4 {
			from0, from1, from2, from3 := a.From.Row(y), a.From.Row(y+1), a.From.Row(y+2), a.From.Row(y+3)
			for x := left; x < right; x++ {
				to := a.To.Row(x)[y:][:4]
				to[0], to[1], to[2], to[3] = from0[x], from1[x], from2[x], from3[x]
			}
		}
		for ; y < bottom; y++ {
			for x := left; x < right; x++ {
				a.To.Row(x)[y] = a.From.Row(y)[x]
			}
		}
	}
}

// ProductOnCores returns the kernel.
func ProductOnCores[T Summand]() codelet.Impl[ProductArgs[T]] { return productOnCoresKernel[T]() }

// productOnCores adds up multiples of B's rows. A turn has a block of C, for which a few of those rows stay in the cache.
//
//starling:kernel cores uint32 uint64 float32 float64
func productOnCores[T Summand](r par.Range, a ProductArgs[T]) {
	const height, width = 16, 128
	rows, columns, depth := a.C.Size(0), a.C.Size(1), a.A.Size(1)
	down, along := blocksOver(rows, height), blocksOver(columns, width)
	parts := partsOf(depth, down*along, enoughBlocks, 512)
	length := blocksOver(depth, parts)
	clearForParts(r, a, parts)
	for part, block := range r.Each2(parts, down*along) {
		top, left := block/along*height, block%along*width
		high, wide := min(height, rows-top), min(width, columns-left)
		var sums [height][width]T
		k, end := part*length, min((part+1)*length, depth)
		for ; k+4 <= end; k += 4 {
			row0, row1, row2, row3 := a.B.Row(k)[left:], a.B.Row(k + 1)[left:], a.B.Row(k + 2)[left:], a.B.Row(k + 3)[left:]
			for y := range high {
				by := a.A.Row(top + y)[k:][:4]
				addFour(sums[y][:wide], by[0], by[1], by[2], by[3], row0, row1, row2, row3)
			}
		}
		for ; k < end; k++ {
			for y := range high {
				addOne(sums[y][:wide], a.A.Row(top + y)[k], a.B.Row(k)[left:])
			}
		}
		for y := range high {
			row := a.C.Row(top + y)[left:]
			if part == 0 && parts == 1 {
				copy(row, sums[y][:wide])
				continue
			}
			for x, sum := range sums[y][:wide] {
				par.Add(&row[x], sum)
			}
		}
	}
}

// addOne adds a multiple of the start of a row to sums.
func addOne[T Summand](sums []T, by T, row []T) {
	row = row[:len(sums)]
	for x := range sums {
		sums[x] += by * row[x]
	}
}

// addFour is addOne for four rows, with a quarter of the stores.
func addFour[T Summand](sums []T, by0, by1, by2, by3 T, row0, row1, row2, row3 []T) {
	row0, row1, row2, row3 = row0[:len(sums)], row1[:len(sums)], row2[:len(sums)], row3[:len(sums)]
	for x := range sums {
		sums[x] += by0*row0[x] + by1*row1[x] + (by2*row2[x] + by3*row3[x])
	}
}

// VectorProductOnCores returns the kernel.
func VectorProductOnCores[T Summand]() codelet.Impl[ProductArgs[T]] {
	return vectorProductOnCoresKernel[T]()
}

//starling:kernel cores uint32 uint64 float32 float64
func vectorProductOnCores[T Summand](r par.Range, a ProductArgs[T]) {
	x, result := a.B.Slice(), a.C.Slice()
	parts := partsOf(len(x), len(result), enoughBlocks, 16<<10)
	if parts == 1 {
		rowByRow(r, a)
		return
	}
	length := blocksOver(len(x), parts)
	clearVectorForParts(r, result, parts)
	for i := range r.Each(parts * len(result)) { // Each2 would leave the sum no register
		part, y := i/len(result), i%len(result)
		from, to := part*length, min((part+1)*length, len(x))
		par.Add(&result[y], dotOf(a.A.Row(y)[from:to], x[from:to]))
	}
}
