// Package gokernels has kernels that are written as users write them, one for each way in which
// "starling gen" translates. Its tests compare every back end with the plain call.
package gokernels

//go:generate go tool starling gen

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

type axpyArgs[T any] struct {
	A T
	X data.In[T]
	Y data.InOut[T]
}

//starling:kernel float32 int16
func axpy[T float32 | float64 | int16](r par.Range, a axpyArgs[T]) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(y)) {
		y[i] += a.A * x[i]
	}
}

type stepArgs struct {
	Around data.In[float32]
	Tile   data.Out[float32]
}

//starling:kernel
func diffuse(r par.Range, a stepArgs) {
	for y, x := range r.Each2(a.Tile.Size(0), a.Tile.Size(1)) {
		up, row, down := a.Around.Row(y), a.Around.Row(y+1), a.Around.Row(y+2)
		a.Tile.Row(y)[x] = (up[x+1] + down[x+1] + row[x] + row[x+2] + row[x+1]) / 5
	}
}

type dotArgs struct {
	X, Y data.In[float64]
	Sum  data.Reduce[float64]
}

//starling:kernel
func dot(r par.Range, a dotArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(x)) {
		par.Add(a.Sum.Value(), x[i]*y[i])
	}
}

type histogramArgs struct {
	Pixels data.In[uint8]
	Bins   data.InOut[uint32]
}

//starling:kernel
func histogram(r par.Range, a histogramArgs) {
	const chunk = 16 << 10
	pixels, bins := a.Pixels.Slice(), a.Bins.Slice()
	for g := range r.Groups((len(pixels) + chunk - 1) / chunk) {
		var counts [256]uint32
		for t := range par.Items(256) {
			for i := g*chunk + t; i < min((g+1)*chunk, len(pixels)); i += 256 {
				par.Add(&counts[pixels[i]], 1)
			}
		}
		for t := range par.Items(256) {
			par.Add(&bins[t], counts[t])
		}
	}
}

//starling:kernel
func plainHistogram(r par.Range, a histogramArgs) {
	pixels, bins := a.Pixels.Slice(), a.Bins.Slice()
	for i := range r.Each(len(pixels)) {
		par.Add(&bins[pixels[i]], 1)
	}
}

type productArgs struct {
	A, B data.In[float32]
	C    data.Out[float32]
}

const tile = 16

func tilesOver(n int) int { return (n + tile - 1) / tile }

func orZero(m data.In[float32], y, x int) float32 {
	if y < m.Size(0) && x < m.Size(1) {
		return m.Row(y)[x]
	}
	return 0
}

//starling:kernel
func product(r par.Range, a productArgs) {
	rows, columns := a.C.Size(0), a.C.Size(1)
	for row, column := range r.Groups2(tilesOver(rows), tilesOver(columns)) {
		var left, right, sum [tile][tile]float32
		for k := range tilesOver(a.A.Size(1)) {
			for y, x := range par.Items2(tile, tile) {
				left[y][x] = orZero(a.A, row*tile+y, k*tile+x)
				right[y][x] = orZero(a.B, k*tile+y, column*tile+x)
			}
			for y, x := range par.Items2(tile, tile) {
				for i := range tile {
					sum[y][x] += left[y][i] * right[i][x]
				}
			}
		}
		for y, x := range par.Items2(tile, tile) {
			if row*tile+y < rows && column*tile+x < columns {
				a.C.Row(row*tile + y)[column*tile+x] = sum[y][x]
			}
		}
	}
}

type pairArgs struct {
	X data.In[float32]
	Y data.InOut[float32]
}

// relative reads X before its loop, so it must cope with Y being the same data.
//
//starling:kernel
func relative(r par.Range, a pairArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	first := x[0]
	for i := range r.Each(len(y)) {
		y[i] = float32(math.Sqrt(float64(x[i] / first)))
	}
}

// normalise has serial code before, between and after two loops.
//
//starling:kernel
func normalise(r par.Range, a pairArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	var greatest float32
	for i := range r.Each(len(x)) {
		par.Max(&greatest, x[i])
	}
	if greatest == 0 {
		return
	}
	for i := range r.Each(len(y) - 1) {
		y[i] = x[i] / greatest
	}
	y[len(y)-1] = greatest
}

type compactArgs struct {
	X      data.In[int32]
	Kept   data.InOut[int32]
	Counts data.InOut[int32]
}

// compact moves the even numbers of each chunk to its start. It skips a chunk that has none, and marks one whose sum is large.
//
//starling:kernel
func compact(r par.Range, a compactArgs) {
	const chunk = 300
	for g := range r.Groups(a.Counts.Len()) {
		var values, places [chunk]int32
		n := copy(values[:], a.X.Slice()[g*chunk:])
		for t := range par.Items(n) {
			places[t] = 1 - values[t]&1
		}
		count := par.Scan(places[:n])
		a.Counts.Slice()[g] = count
		if count == 0 {
			continue
		}
		a.Counts.Slice()[g] += 1000
		for t := range par.Items(n) {
			if values[t]&1 == 0 {
				a.Kept.Slice()[g*chunk+int(places[t])] = values[t]
			}
		}
		if par.Sum(values[:]) > 50*chunk {
			a.Counts.Slice()[g] *= -1
		}
	}
}

type mixArgs struct {
	Label   string
	Inputs  []data.In[float32]
	Weights [3]float32
	Y       data.Out[float32]
}

//starling:kernel
func mix(r par.Range, a mixArgs) {
	for at := range r.Each3(a.Y.Size(0), a.Y.Size(1), a.Y.Size(2)) {
		var sum float32
		for i, input := range a.Inputs {
			sum += a.Weights[i%3] * input.Row(at.Plane, at.Row)[at.Column]
		}
		a.Y.Row(at.Plane, at.Row)[at.Column] = sum
	}
}

type lookupArgs struct {
	Index data.In[int32]
	Y     data.InOut[int32]
}

// lookup panics in a different way for each of the indices from -1 to -4, and for one that is too large.
//
//starling:kernel
func lookup(r par.Range, a lookupArgs) {
	squares := [...]int32{0, 1, 4, 9, 16}
	for i := range r.Each(a.Y.Len()) {
		y := &a.Y.Slice()[i]
		switch index := a.Index.Slice()[i]; index {
		case -1:
			*y /= index + 1
		case -2:
			*y <<= index
		case -3:
			panic("minus three")
		case -4:
			*y = squares[:][1 : -index+2][0]
		default:
			*y = squares[index]
		}
	}
}

type waveArgs struct {
	Turned data.Out[complex64]
	Hashes data.Out[uint32]
}

//starling:kernel
func wave(r par.Range, a waveArgs) {
	for i := range r.Each(a.Turned.Len()) {
		length, angle := cmplx.Polar(cmplx.Exp(complex(0.5, float64(i+1))))
		a.Turned.Slice()[i] = complex64(cmplx.Conj(cmplx.Rect(length, angle))) // which rounds away the functions' errors
		a.Hashes.Slice()[i] = bits.RotateLeft32(0x80000003, i-3)
	}
}

func bump(count *uint32) { *count++ }

// racyHistogram has writes that commute, so their order does not show.
//
//starling:kernel
func racyHistogram(r par.Range, a histogramArgs) {
	for i := range r.Each(a.Pixels.Len()) {
		bump(&a.Bins.Slice()[a.Pixels.Slice()[i]])
	}
}

//starling:kernel
func racyGroup(r par.Range, a histogramArgs) {
	for range r.Groups(1) {
		var counts [256]uint32
		for t := range par.Items(a.Pixels.Len()) {
			counts[a.Pixels.Slice()[t]] += 2
		}
		copy(a.Bins.Slice(), counts[:])
	}
}
