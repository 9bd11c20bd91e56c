package gokernels

import "math"

// These are the plain Go loops that a program with no kernels would have.

func copyLoop(a CopyArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range y {
		y[i] = x[i]
	}
}

func triadLoop(a TriadArgs) {
	x, y, z := a.X.Slice(), a.Y.Slice(), a.Z.Slice()
	for i := range z {
		z[i] = x[i] + a.A*y[i]
	}
}

func axpyLoop(a AxpyArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range y {
		y[i] += a.A * x[i]
	}
}

func dotLoop(a DotArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	var sum float64
	for i := range x {
		sum += x[i] * y[i]
	}
	*a.Sum.Value() += sum
}

func diffuseLoop(a StepArgs) {
	for y := range a.Tile.Size(0) {
		up, row, down := a.Around.Row(y), a.Around.Row(y+1), a.Around.Row(y+2)
		out := a.Tile.Row(y)
		for x := range out {
			out[x] = (up[x+1] + down[x+1] + row[x] + row[x+2] + row[x+1]) / 5
		}
	}
}

func histogramLoop(a HistogramArgs) {
	bins := a.Bins.Slice()
	for _, pixel := range a.Pixels.Slice() {
		bins[pixel]++
	}
}

func multiplyLoop(a MultiplyArgs) {
	b := a.B.Slice()
	for i := range a.C.Size(0) {
		out := a.C.Row(i)
		clear(out)
		for k, left := range a.A.Row(i) {
			for j, right := range b[k*len(out):][:len(out)] {
				out[j] += left * right
			}
		}
	}
}

func attractLoop(a AttractArgs) {
	bodies, pulls := a.Bodies.Slice(), a.Pulls.Slice()
	for i, own := range bodies {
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

func multiplyUntiledLoop(a MultiplyArgs) {
	b, columns := a.B.Slice(), a.C.Size(1)
	for i := range a.C.Size(0) {
		row, out := a.A.Row(i), a.C.Row(i)
		for j := range out {
			var sum float32
			for k, left := range row {
				sum += left * b[k*columns+j]
			}
			out[j] = sum
		}
	}
}

func blurLoop(a BlurArgs) {
	image, sums := a.Image.Slice(), a.Sums.Slice()
	rows, columns, radius := a.Image.Size(0), a.Image.Size(1), int(a.Radius)
	for y := range rows {
		for x := range columns {
			var sum float32
			for dy := -radius; dy <= radius; dy++ {
				row := image[min(max(y+dy, 0), rows-1)*columns:]
				for dx := -radius; dx <= radius; dx++ {
					sum += row[min(max(x+dx, 0), columns-1)]
				}
			}
			sums[y*columns+x] = sum
		}
	}
}

func multiplySparseLoop(a SparseArgs) {
	starts, columns, values := a.Starts.Slice(), a.Columns.Slice(), a.Values.Slice()
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range y {
		var sum float32
		for j := starts[i]; j < starts[i+1]; j++ {
			sum += values[j] * x[columns[j]]
		}
		y[i] = sum
	}
}
