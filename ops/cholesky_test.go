package ops_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/backends"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

func TestTheStepsOfAFactorisation(t *testing.T) {
	backends.Each(t, func(r backends.Rig) {
		checkSteps[float32](r)
		if !r.Emulated || testenv.Long() {
			checkSteps[float64](r)
		}
	})
}

// knownFactor returns a U whose arithmetic is exact, and the upper triangle of UᵀU. Both have a marker below the diagonal, which no step may use or change.
func knownFactor[T float32 | float64](n int) (u, a []T) {
	random := rand.New(rand.NewPCG(uint64(n), 3))
	u = slices.Repeat([]T{T(math.Inf(1))}, n*n)
	a = slices.Clone(u)
	for i := range n {
		for j := i; j < n; j++ {
			u[i*n+j] = T(random.IntN(3) - 1)
			if i == j {
				u[i*n+j] = 64
			}
			a[i*n+j] = 0
			for k := range i + 1 {
				a[i*n+j] += u[k*n+i] * u[k*n+j]
			}
		}
	}
	return u, a
}

// rowSums returns the products of a symmetric matrix, given its upper triangle, with a column of ones and a column of twos.
func rowSums[T float32 | float64](a []T, n int) (sums []T) {
	for i := range n {
		var sum T
		for j := range n {
			sum += a[min(i, j)*n+max(i, j)]
		}
		sums = append(sums, sum, 2*sum)
	}
	return sums
}

// factorInBands factors a matrix whose rows and columns are cut at some edges.
func factorInBands[T float32 | float64](g *runtime.Group, matrix data.Handle[T], edges []int, on runtime.Option) {
	at := func(i, j int) data.Handle[T] {
		return matrix.Part(data.Span{From: edges[i], To: edges[i+1]}, data.Span{From: edges[j], To: edges[j+1]})
	}
	bands := len(edges) - 1
	for k := range bands {
		ops.FactorTile(g, at(k, k), on)
		for j := k + 1; j < bands; j++ {
			ops.SolveTile(g, at(k, j), at(k, k), on)
			ops.UpdateDiagonalTile(g, at(j, j), at(k, j), on)
			for i := k + 1; i < j; i++ {
				ops.UpdateTile(g, at(i, j), at(k, i), at(k, j), on)
			}
		}
	}
}

func checkSteps[T float32 | float64](r backends.Rig) {
	cuts := [][]int{{0, 1}, {0, 7, 8, 19}, {0, 67, 72, 373, 410}}
	if r.Simulated {
		cuts = cuts[:2]
	}
	if !r.Emulated { // an empty tile has codelets of its own, and on the cores those do not call OpenBLAS
		cuts = append(cuts, []int{0, 3, 3, 9})
	}
	for _, edges := range cuts {
		r.Run(fmt.Sprintf("%T/%v", T(0), edges), func(t *testing.T) {
			n, g := edges[len(edges)-1], r.Runtime.Group(t.Context())
			u, a := knownFactor[T](n)
			sides := rowSums(a, n)
			matrix, solutions, on := data.Wrap(a, data.Shape(n, n)), data.Wrap(sides, data.Shape(n, 2)), runtime.On(r.Backend)
			factorInBands(g, matrix, edges, on)
			ops.SolveTile(g, solutions, matrix, on)
			ops.BackSolveTile(g, solutions, matrix, on)
			if err := g.Wait(); err != nil {
				t.Fatal(err)
			}
			for i, got := range sides {
				if want := T(1 + i%2); !(math.Abs(float64(got-want)) < 1e-4) {
					t.Fatalf("row %d of a solution is %v, want %v", i/2, got, want)
				}
			}
			for i, want := range u {
				if got := a[i]; got != want && !(math.Abs(float64(got-want)) < 1e-4) {
					t.Fatalf("row %d has %v in column %d, want %v", i/n, got, i%n, want)
				}
			}
		})
	}
	for _, pivot := range []T{-1, 1, T(math.NaN())} {
		g := r.Runtime.Group(r.Context())
		ops.FactorTile(g, data.Wrap([]T{1, 1, 0, pivot}, data.Shape(2, 2)), runtime.On(r.Backend))
		if err := g.Wait(); !errors.Is(err, ops.ErrNotPositiveDefinite) {
			r.Errorf("%v on the diagonal gave %v", pivot, err)
		}
	}
}
