// Package matrix makes a symmetric positive definite matrix of any size, and checks its factor.
package matrix

import (
	"fmt"
	"math"
	goruntime "runtime"
	"sync"

	"github.com/starling-go/starling/examples/cholesky/tiled"
)

// Element is the matrix for i ≤ j. It is a formula, so that the check needs no second copy.
// Every value is exact in a float32.
func Element(n, i, j int) float64 {
	if i == j {
		return diagonal(n)
	}
	return noise(i, j)
}

// diagonal outweighs the rest, whose eigenvalues lie within about 1.2√n of 0, but not by so
// much that the updates between tiles would vanish in the rounding.
func diagonal(n int) float64 { return math.Ceil(2*math.Sqrt(float64(n))) + 1 }

// noise is uniform from -1 to 1.
func noise(i, j int) float64 {
	x := (uint64(i)<<32 | uint64(j)) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29) * 0x94d049bb133111eb
	return float64(int64(x)>>40) / (1 << 23)
}

// onEveryCore deals the rows out in turn, which evens out their lengths.
func onEveryCore(work func(first, step int)) {
	var workers sync.WaitGroup
	step := goruntime.GOMAXPROCS(0)
	for first := range step {
		workers.Go(func() { work(first, step) })
	}
	workers.Wait()
}

// Generate writes the upper triangle of a row-major n×n matrix.
func Generate[T tiled.Float](a []T, n int) {
	onEveryCore(func(first, step int) {
		for i := first; i < n; i += step {
			row := a[i*n:][:n]
			for j := i; j < n; j++ {
				row[j] = T(Element(n, i, j))
			}
		}
	})
}

// Sign is an element of the vector that a factor is checked with.
func Sign(n, i int) float64 { return math.Copysign(1, noise(n, i)) }

// differences returns Ax - UᵀUx. x is random signs, so that an error counts in full wherever it is.
func differences[T tiled.Float](u []T, n int) []float64 {
	x, total := make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = Sign(n, i)
	}
	var mu sync.Mutex
	onEveryCore(func(first, step int) {
		part := make([]float64, n)
		for i := first; i < n; i += step {
			row := u[i*n:][:n]
			ux := 0.0
			ax := 0.0
			for j := i; j < n; j++ {
				ux += float64(row[j]) * x[j]
			}
			for j := i + 1; j < n; j++ {
				a := Element(n, i, j)
				ax += a * x[j]
				part[j] += a*x[i] - float64(row[j])*ux
			}
			part[i] += ax + Element(n, i, i)*x[i] - float64(row[i])*ux
		}
		mu.Lock()
		defer mu.Unlock()
		for i := range part {
			total[i] += part[i]
		}
	})
	return total
}

// Tolerance is the largest residual that Check accepts. It allows for n roundings that add up like a random walk.
func Tolerance[T tiled.Float](n int) float64 {
	epsilon := T(1)
	for 1+epsilon/2 > 1 {
		epsilon /= 2
	}
	return 4 * float64(epsilon) * (1 + math.Sqrt(float64(n)))
}

// Check returns the residual of a factor of what Generate wrote, and an error unless it is within the tolerance.
func Check[T tiled.Float](u []T, n int) (float64, error) { return Judge[T](differences(u, n)) }

// Judge is Check for one who has Ax - UᵀUx. The residual is its largest element, as a share of the diagonal, or NaN if one is.
func Judge[T tiled.Float](differences []float64) (float64, error) {
	worst, n := 0.0, len(differences)
	for _, difference := range differences {
		worst = max(worst, math.Abs(difference))
	}
	got, limit := worst/diagonal(n), Tolerance[T](n)
	if !(got <= limit) {
		return got, fmt.Errorf("the factor is wrong: its residual is %.2g, and rounding explains only %.2g", got, limit)
	}
	return got, nil
}
