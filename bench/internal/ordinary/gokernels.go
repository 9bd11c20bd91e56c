package ordinary

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/starling-go/starling/bench/internal/gokernels"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// Each of these programs is there twice, as go-NAME with a Go kernel and as hand-NAME with a hand-written one.
// The inputs are small whole numbers wherever results are compared exactly, so that fusing and order do not matter.
func init() {
	addPair("copy", "LENGTH:TASKS", gokernels.Copy, copyProgram)
	addPair("triad", "LENGTH:TASKS", gokernels.Triad, triadProgram)
	addPair("axpy", "LENGTH:TASKS", gokernels.Axpy, axpyProgram)
	addPair("read", "LENGTH:TRIPS", gokernels.Axpy, readProgram)
	addPair("dot", "LENGTH:TASKS", gokernels.Dot, dotProgram)
	addPair("stencil", "SIDE:TASKS", gokernels.Diffuse, stencilProgram)
	addPair("histogram", "PIXELS:TASKS", gokernels.Histogram, histogramProgram)
	addPair("product", "SIDE:TASKS", gokernels.Multiply, productProgram)
	addPair("nbody", "BODIES:TASKS", gokernels.Attract, nbodyProgram)
	addPair("untiled", "SIDE:TASKS", gokernels.Untiled, productProgram)
	addPair("blur", "SIDE:TASKS", gokernels.Blur, blurProgram)
	addPair("sparse", "ROWS:TASKS", gokernels.Sparse, sparseProgram)
}

func addPair[A any](name, parameters string, pair gokernels.Pair[A], run func(t *trial, c *codelet.Codelet[A], size, tasks int)) {
	programs["go-"+name] = definition{parameters, func(t *trial, n []int) { run(t, pair.InGo, n[0], n[1]) }}
	programs["hand-"+name] = definition{parameters, func(t *trial, n []int) { run(t, pair.ByHand, n[0], n[1]) }}
}

// repeat times a chain of so many tasks with the same arguments.
func repeat[A any](t *trial, c *codelet.Codelet[A], args A, tasks int) {
	t.timed(tasks, func(g *runtime.Group) {
		for range tasks {
			runtime.Submit(g, c, args, t.on)
		}
	})
}

func tabulate[T any](n int, element func(int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = element(i)
	}
	return all
}

// expectEach checks every element of h, to within a fraction of what it should be, and frees it.
func expectEach[T float32 | float64 | uint32](t *trial, h data.Handle[T], tolerance float64, want func(int) T) {
	for i, got := range take(t, h) {
		if w := float64(want(i)); !(math.Abs(float64(got)-w) <= tolerance*w) {
			t.check(fmt.Errorf("element %d is %v, not %v", i, got, w))
			return
		}
	}
}

func ramp(i int) float32 { return float32(1 + i%period) }

func steps(i int) float32 { return float32(i % 7) }

func copyProgram(t *trial, c *codelet.Codelet[gokernels.CopyArgs], n, tasks int) {
	x, y := data.Clone(tabulate(n, ramp)), data.New[float32](n)
	repeat(t, c, gokernels.CopyArgs{X: x.In(), Y: y.Out()}, tasks)
	expectEach(t, y, 0, ramp)
	free(t, x)
}

func triadProgram(t *trial, c *codelet.Codelet[gokernels.TriadArgs], n, tasks int) {
	x, y := data.Clone(tabulate(n, ramp)), data.Clone(tabulate(n, steps))
	z := data.New[float32](n)
	repeat(t, c, gokernels.TriadArgs{A: 3, X: x.In(), Y: y.In(), Z: z.Out()}, tasks)
	expectEach(t, z, 0, func(i int) float32 { return ramp(i) + 3*steps(i) })
	free(t, x, y)
}

func axpyProgram(t *trial, c *codelet.Codelet[gokernels.AxpyArgs], n, tasks int) {
	x, y := data.Clone(tabulate(n, steps)), filled(n, 0)
	repeat(t, c, gokernels.AxpyArgs{A: 2, X: x.In(), Y: y.InOut()}, tasks)
	expectEach(t, y, 0, func(i int) float32 { return 2 * steps(i) * float32(rounds*tasks) })
	free(t, x)
}

// readProgram waits for each task's result before it submits the next.
func readProgram(t *trial, c *codelet.Codelet[gokernels.AxpyArgs], n, trips int) {
	x, y := filled(n, 1), filled(n, 0)
	got, launches := make([]float32, n), 0
	t.timed(trips, func(g *runtime.Group) {
		for range trips {
			runtime.Submit(g, c, gokernels.AxpyArgs{A: 1, X: x.In(), Y: y.InOut()}, t.on)
			launches++
			t.check(runtime.Read(g, y, got))
			t.check(allEqual(got, launches))
		}
	})
	free(t, x, y)
}

// dotProgram zeroes the sum before each task. That also makes the tasks a chain, which a reduction's are not.
func dotProgram(t *trial, c *codelet.Codelet[gokernels.DotArgs], n, tasks int) {
	xs := tabulate(n, func(i int) float64 { return float64(ramp(i)) })
	ys := tabulate(n, func(i int) float64 { return float64(steps(i)) })
	var want float64
	for i := range xs {
		want += xs[i] * ys[i]
	}
	x, y := data.Clone(xs), data.Clone(ys)
	sum := data.New[float64](1)
	t.timed(tasks, func(g *runtime.Group) {
		for range tasks {
			runtime.Fill(g, sum, 0, t.on)
			runtime.Submit(g, c, gokernels.DotArgs{X: x.In(), Y: y.In(), Sum: sum.Reduce(data.Sum[float64]())}, t.on)
		}
	})
	expectEach(t, sum, 0, func(int) float64 { return want })
	free(t, x, y)
}

// stencilProgram writes the inside of a plate, which is a view with gaps.
func stencilProgram(t *trial, c *codelet.Codelet[gokernels.StepArgs], side, tasks int) {
	const divisionError = 1e-6 // OpenCL C's division need not be exact
	w := side + 2
	plate, inside := newPlate(w, w), data.Span{From: 1, To: w - 1}
	now, next := data.Clone(plate, data.Shape(w, w)), data.Clone(plate, data.Shape(w, w))
	repeat(t, c, gokernels.StepArgs{Around: now.In(), Tile: next.Part(inside, inside).Out()}, tasks)
	expectEach(t, next, divisionError, func(i int) float32 {
		if y, x := i/w, i%w; min(y, x) == 0 || max(y, x) == w-1 {
			return plate[i]
		}
		return (plate[i-w] + plate[i+w] + plate[i-1] + plate[i+1] + plate[i]) / 5
	})
	free(t, now)
}

func histogramProgram(t *trial, c *codelet.Codelet[gokernels.HistogramArgs], n, tasks int) {
	random := make([]uint8, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // it never fails
	var counts [256]uint32
	pixels, bins := data.Clone(random), data.Clone(counts[:])
	for _, pixel := range random {
		counts[pixel]++
	}
	repeat(t, c, gokernels.HistogramArgs{Pixels: pixels.In(), Bins: bins.InOut()}, tasks)
	expectEach(t, bins, 0, func(i int) uint32 { return counts[i] * uint32(rounds*tasks) })
	free(t, pixels)
}

func productProgram(t *trial, c *codelet.Codelet[gokernels.MultiplyArgs], n, tasks int) {
	checkedProduct(t, n, func(product, a, b data.Handle[float32]) {
		repeat(t, c, gokernels.MultiplyArgs{A: a.In(), B: b.In(), C: product.Out()}, tasks)
	})
}

// checkedProduct has rows of A and columns of B that repeat, so that a corner of the product gives all of it.
func checkedProduct(t *trial, n int, multiply func(product, a, b data.Handle[float32])) {
	left := tabulate(n*n, func(i int) float32 { return float32((i/n%period*(i%n) + i%n) % 13) })
	right := tabulate(n*n, func(i int) float32 { return float32((i%n%period*(i/n) + 1) % 11) })
	var corner [period][period]float32
	for i := range min(n, period) {
		for k := range n {
			for j := range min(n, period) {
				corner[i][j] += left[i*n+k] * right[k*n+j]
			}
		}
	}
	a, b := data.Clone(left, data.Shape(n, n)), data.Clone(right, data.Shape(n, n))
	product := data.New[float32](n*n, data.Shape(n, n))
	multiply(product, a, b)
	expectEach(t, product, 0, func(i int) float32 { return corner[i/n%period][i%n%period] })
	free(t, a, b)
}

// blurProgram's pixels are the product of a row's number and a column's, so each sum is the product of two short ones.
func blurProgram(t *trial, c *codelet.Codelet[gokernels.BlurArgs], side, tasks int) {
	const radius = 3
	around := func(number func(int) float32) []float32 {
		return tabulate(side, func(at int) (sum float32) {
			for i := at - radius; i <= at+radius; i++ {
				sum += number(min(max(i, 0), side-1))
			}
			return sum
		})
	}
	image := data.Clone(tabulate(side*side, func(i int) float32 { return ramp(i/side) * steps(i%side) }), data.Shape(side, side))
	sums := data.New[float32](side*side, data.Shape(side, side))
	repeat(t, c, gokernels.BlurArgs{Radius: radius, Image: image.In(), Sums: sums.Out()}, tasks)
	down, across := around(ramp), around(steps)
	expectEach(t, sums, 0, func(i int) float32 { return down[i/side] * across[i%side] })
	free(t, image)
}

// sparseProgram has from 5 to 44 elements in each row, at random within a band.
func sparseProgram(t *trial, c *codelet.Codelet[gokernels.SparseArgs], rows, tasks int) {
	const band = 2000
	random := rand.New(rand.NewPCG(1, 2))
	allStarts, want := make([]int32, rows+1), make([]float32, rows)
	var allColumns []int32
	for i := range rows {
		for range 5 + random.IntN(40) {
			column := (i + random.IntN(band)) % rows
			want[i] += steps(len(allColumns)) * ramp(column)
			allColumns = append(allColumns, int32(column))
		}
		allStarts[i+1] = int32(len(allColumns))
	}
	starts, columns := data.Clone(allStarts), data.Clone(allColumns)
	values, x := data.Clone(tabulate(len(allColumns), steps)), data.Clone(tabulate(rows, ramp))
	y := data.New[float32](rows)
	repeat(t, c, gokernels.SparseArgs{Starts: starts.In(), Columns: columns.In(), Values: values.In(), X: x.In(), Y: y.Out()}, tasks)
	expectEach(t, y, 0, func(i int) float32 { return want[i] })
	free(t, starts, columns)
	free(t, values, x)
}

// nbodyProgram has bodies at only a few points, so that the pull at each of those gives all the results.
func nbodyProgram(t *trial, c *codelet.Codelet[gokernels.AttractArgs], n, tasks int) {
	all := tabulate(n, func(i int) gokernels.Body {
		at := i % period
		return gokernels.Body{X: float32(at % 4), Y: float32(at / 4 % 4), Z: float32(at / 16), Mass: 1 + steps(i)}
	})
	bodies, pulls := data.Clone(all), data.New[gokernels.Pull](n)
	repeat(t, c, gokernels.AttractArgs{Bodies: bodies.In(), Pulls: pulls.Out()}, tasks)
	t.check(expectPulls(take(t, pulls), all))
	free(t, bodies)
}

// expectPulls allows for the rounding of a long sum of float32, as a fraction of its terms' sizes.
func expectPulls(got []gokernels.Pull, bodies []gokernels.Body) error {
	const tolerance = 2e-3
	for at, own := range bodies[:min(len(bodies), period)] {
		var x, y, z, sizes float64
		for _, other := range bodies {
			dx, dy, dz := float64(other.X-own.X), float64(other.Y-own.Y), float64(other.Z-own.Z)
			distance := math.Sqrt(gokernels.Softening + dx*dx + dy*dy + dz*dz)
			scale := float64(other.Mass) / (distance * distance * distance)
			x += dx * scale
			y += dy * scale
			z += dz * scale
			sizes += (math.Abs(dx) + math.Abs(dy) + math.Abs(dz)) * scale
		}
		for i := at; i < len(got); i += period {
			off := math.Abs(float64(got[i].X)-x) + math.Abs(float64(got[i].Y)-y) + math.Abs(float64(got[i].Z)-z)
			if !(off <= tolerance*sizes) {
				return fmt.Errorf("the pull on body %d is %v, not {%g %g %g}", i, got[i], x, y, z)
			}
		}
	}
	return nil
}
