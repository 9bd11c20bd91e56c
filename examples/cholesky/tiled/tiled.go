// Package tiled factors a symmetric positive definite matrix as UᵀU, a tile per task.
//
// The matrix is row-major. Only the tiles on and above its diagonal are used, so only
// they travel. To a column-major library that is the lower triangle, its faster case.
package tiled

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

// Float is the precisions of a matrix.
type Float interface{ float32 | float64 }

// CUDATile is a tile that fills a large GPU.
const CUDATile = 2048

// Codelets returns those of the four steps, which a matrix of three tiles a side uses.
func Codelets[T Float]() []codelet.Any {
	steps, _ := runtime.Record(func(g *runtime.Group) { _ = Submit(g, data.New[T](9, data.Shape(3, 3)), 1) }) // neither can fail
	return steps.Codelets()
}

// Prepare loads the libraries and builds the kernels, which the first tasks would otherwise wait for.
// If some device cannot run a codelet, it still prepares the rest, and returns the first such error.
func Prepare[T Float](ctx context.Context, rt *runtime.Runtime, options ...runtime.Option) (err error) {
	for _, c := range Codelets[T]() {
		err = cmp.Or(err, rt.Prepare(ctx, c, options...))
	}
	return err
}

// Submit adds the tasks that replace the upper triangle of a square matrix with U, each with the options.
// It fails only for a bad shape: the rest is for the group's Wait.
func Submit[T Float](g *runtime.Group, matrix data.Handle[T], tile int, options ...runtime.Option) error {
	if matrix.Dims() != 2 || matrix.Size(0) != matrix.Size(1) || tile < 1 {
		return fmt.Errorf("cholesky needs a square matrix and a positive tile size, not %d×%d and %d", matrix.Size(0), matrix.Size(1), tile)
	}
	if matrix.Len() == 0 {
		return nil
	}
	a := matrix.Tiles(tile, tile)
	SubmitTiles(g, a.Count(0), func(i, j int) data.Handle[T] { return a.At(i, j) }, options...)
	return nil
}

// SubmitTiles is Submit for a matrix that is count tiles a side. It asks only for those with i ≤ j.
func SubmitTiles[T Float](g *runtime.Group, count int, at func(i, j int) data.Handle[T], options ...runtime.Option) {
	tile := at(0, 0).Size(0)
	// The longest chain behind step k of tile (i, j) finishes that tile, and then every row
	// below. So it shortens with both k and i, and the diagonal's is a little longer.
	hints := func(k, i, j int) []runtime.Option {
		priority := 2 * (2*count - k - i)
		if i == j {
			priority++
		}
		return slices.Concat([]runtime.Option{runtime.Priority(priority)}, options)
	}
	for k := 0; k < count && g.Err() == nil; k++ {
		diagonal, label := at(k, k), runtime.Label(fmt.Sprint("the tile at row ", k*tile))
		ops.FactorTile(g, diagonal, append(hints(k, k, k), label)...)
		runtime.Prefetch(g, diagonal) // it is final, so it can go home while the rest is computed
		for j := k + 1; j < count; j++ {
			ops.SolveTile(g, at(k, j), diagonal, hints(k, k, j)...)
			runtime.Prefetch(g, at(k, j))
		}
		for i := k + 1; i < count; i++ {
			ops.UpdateDiagonalTile(g, at(i, i), at(k, i), hints(k, i, i)...)
			for j := i + 1; j < count; j++ {
				ops.UpdateTile(g, at(i, j), at(k, i), at(k, j), hints(k, i, j)...)
			}
		}
	}
}
