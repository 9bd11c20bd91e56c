package gokernels

import (
	"math"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

//go:generate go tool starling gen

// CopyArgs asks for Y = X.
type CopyArgs struct {
	X data.In[float32]
	Y data.Out[float32]
}

//starling:kernel
func duplicate(r par.Range, a CopyArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(y)) {
		y[i] = x[i]
	}
}

// TriadArgs asks for Z = X + A×Y.
type TriadArgs struct {
	A    float32
	X, Y data.In[float32]
	Z    data.Out[float32]
}

//starling:kernel
func triad(r par.Range, a TriadArgs) {
	x, y, z := a.X.Slice(), a.Y.Slice(), a.Z.Slice()
	for i := range r.Each(len(z)) {
		z[i] = x[i] + a.A*y[i]
	}
}

// AxpyArgs asks for Y += A×X.
type AxpyArgs struct {
	A float32
	X data.In[float32]
	Y data.InOut[float32]
}

//starling:kernel
func axpy(r par.Range, a AxpyArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(y)) {
		y[i] += a.A * x[i]
	}
}

// DotArgs asks for the dot product of X and Y to be added to Sum.
type DotArgs struct {
	X, Y data.In[float64]
	Sum  data.Reduce[float64]
}

//starling:kernel
func dot(r par.Range, a DotArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(x)) {
		par.Add(a.Sum.Value(), x[i]*y[i])
	}
}

// StepArgs asks for the mean of five points at each of Tile's. Around has one more on every side.
type StepArgs struct {
	Around data.In[float32]
	Tile   data.Out[float32]
}

//starling:kernel
func diffuse(r par.Range, a StepArgs) {
	for y, x := range r.Each2(a.Tile.Size(0), a.Tile.Size(1)) {
		up, row, down := a.Around.Row(y), a.Around.Row(y+1), a.Around.Row(y+2)
		a.Tile.Row(y)[x] = (up[x+1] + down[x+1] + row[x] + row[x+2] + row[x+1]) / 5
	}
}

// HistogramArgs asks for each pixel to be counted in one of 256 bins.
type HistogramArgs struct {
	Pixels data.In[uint8]
	Bins   data.InOut[uint32]
}

// chunk is how many pixels a group counts.
const chunk = 16 << 10

//starling:kernel
func histogram(r par.Range, a HistogramArgs) {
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

// MultiplyArgs asks for the matrix product C = A×B.
type MultiplyArgs struct {
	A, B data.In[float32]
	C    data.Out[float32]
}

// tile is the side of the square of C that a group makes.
const tile = 16

//starling:kernel
func multiply(r par.Range, a MultiplyArgs) {
	rows, columns, inner := a.C.Size(0), a.C.Size(1), a.A.Size(1)
	for i, j := range r.Groups2((rows+tile-1)/tile, (columns+tile-1)/tile) {
		var left, right, sums [tile][tile]float32
		for from := 0; from < inner; from += tile {
			for y, x := range par.Items2(tile, tile) {
				var fromA, fromB float32
				if i*tile+y < rows && from+x < inner {
					fromA = a.A.Row(i*tile + y)[from+x]
				}
				if from+y < inner && j*tile+x < columns {
					fromB = a.B.Row(from + y)[j*tile+x]
				}
				left[y][x], right[y][x] = fromA, fromB
			}
			for y, x := range par.Items2(tile, tile) {
				for k := range tile {
					sums[y][x] += left[y][k] * right[k][x]
				}
			}
		}
		for y, x := range par.Items2(tile, tile) {
			if i*tile+y < rows && j*tile+x < columns {
				a.C.Row(i*tile + y)[j*tile+x] = sums[y][x]
			}
		}
	}
}

// A Body is a point with a mass.
type Body struct{ X, Y, Z, Mass float32 }

// A Pull is an acceleration.
type Pull struct{ X, Y, Z float32 }

// Softening is added to the square of each distance, so that a body's pull on itself is zero.
const Softening = 0.01

// AttractArgs asks for the pull of all the bodies on each.
type AttractArgs struct {
	Bodies data.In[Body]
	Pulls  data.Out[Pull]
}

//starling:kernel fastmath
func attract(r par.Range, a AttractArgs) {
	bodies, pulls := a.Bodies.Slice(), a.Pulls.Slice()
	for i := range r.Each(len(bodies)) {
		own := bodies[i]
		var pull Pull
		for _, other := range bodies {
			dx, dy, dz := other.X-own.X, other.Y-own.Y, other.Z-own.Z
			inverse := 1 / float32(math.Sqrt(float64(Softening+dx*dx+dy*dy+dz*dz)))
			scale := other.Mass * inverse * inverse * inverse
			pull.X += dx * scale
			pull.Y += dy * scale
			pull.Z += dz * scale
		}
		pulls[i] = pull
	}
}
