package ops

import (
	"context"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/ops/internal/blas"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// ErrNotPositiveDefinite is the failure of [FactorTile] for a matrix that has no factor.
var ErrNotPositiveDefinite = blas.ErrNotPositiveDefinite

// FactorTile replaces the upper triangle of the symmetric matrix a with the triangular U for which a is UᵀU. It ignores the rest of a.
//
// It, [SolveTile], [UpdateTile] and [UpdateDiagonalTile] are the steps of a tiled Cholesky factorisation, which are LAPACK's potrf, trsm, gemm and syrk. Each is one
// task for one core or device. Like [MatMul], they call OpenBLAS and cuBLAS where those are installed, and also cuSOLVER.
func FactorTile[T float32 | float64](g *runtime.Group, a data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "FactorTile", options, untyped(a))
	needSquare(c, a)
	onDevices := func() codelet.Impl[kernels.FactorArgs[T]] {
		return failingWith(kernels.Factor[T](), ErrNotPositiveDefinite)
	}
	onCore := func(args kernels.FactorArgs[T]) error { return blas.BadRowError(kernels.FactorOnCore(args)) }
	n := float64(a.Size(0))
	return c.run(func() {
		submitStep(c, n*n*n/3, kernels.FactorArgs[T]{A: a.InOut()}, blas.Factor[T], onDevices, onCore, a)
	})
}

// SolveTile replaces the matrix b with U⁻ᵀb, where U is the upper triangle of u.
func SolveTile[T float32 | float64](g *runtime.Group, b, u data.Handle[T], options ...runtime.Option) runtime.Task {
	return solve(begin(g, "SolveTile", options, untyped(b)), b, u, false)
}

// BackSolveTile replaces the matrix b with U⁻¹b. After [SolveTile], that leaves the x for which UᵀUx is what b was.
func BackSolveTile[T float32 | float64](g *runtime.Group, b, u data.Handle[T], options ...runtime.Option) runtime.Task {
	return solve(begin(g, "BackSolveTile", options, untyped(b)), b, u, true)
}

func solve[T kernels.Float](c *call, b, u data.Handle[T], back bool) runtime.Task {
	c.needMatrices(untyped(b))
	needSquare(c, u)
	needSameRows(c, b, u)
	c.needApart(untyped(b), untyped(u))
	args, flops := kernels.SolveArgs[T]{B: b.InOut(), U: u.In(), Back: back}, float64(b.Len())*float64(b.Size(0))
	routine := func() blas.Routine[kernels.SolveArgs[T]] { return blas.Solve[T](back) }
	return c.run(func() {
		submitStep(c, flops, args, routine, kernels.Solve[T], neverFailing(kernels.SolveOnCore[T]), b, u)
	})
}

// UpdateTile subtracts aᵀb from the matrix dst.
func UpdateTile[T float32 | float64](g *runtime.Group, dst, a, b data.Handle[T], options ...runtime.Option) runtime.Task {
	return update(begin(g, "UpdateTile", options, untyped(dst)), dst, a, b, false)
}

// UpdateDiagonalTile subtracts aᵀa from the upper triangle of the matrix dst, and leaves the rest alone.
func UpdateDiagonalTile[T float32 | float64](g *runtime.Group, dst, a data.Handle[T], options ...runtime.Option) runtime.Task {
	return update(begin(g, "UpdateDiagonalTile", options, untyped(dst)), dst, a, a, true)
}

func update[T kernels.Float](c *call, dst, a, b data.Handle[T], diagonal bool) runtime.Task {
	c.needMatrices(untyped(dst), untyped(a), untyped(b))
	needSameRows(c, a, b)
	c.need(dst.Size(0) == a.Size(1), "data %v must have a row for each column of data %v", untyped(dst), untyped(a))
	c.need(dst.Size(1) == b.Size(1), "data %v must have as many columns as data %v", untyped(dst), untyped(b))
	c.needApart(untyped(dst), untyped(a), untyped(b))
	flops := float64(dst.Len()) * float64(a.Size(0))
	if !diagonal {
		flops *= 2
	}
	args := kernels.UpdateArgs[T]{C: dst.InOut(), A: a.In(), B: b.In(), Diagonal: diagonal}
	routine := func() blas.Routine[kernels.UpdateArgs[T]] { return blas.Update[T](diagonal) }
	return c.run(func() {
		submitStep(c, flops, args, routine, kernels.Update[T], neverFailing(kernels.UpdateOnCore[T]), dst, a, b)
	})
}

func needSquare[T any](c *call, a data.Handle[T]) {
	c.needMatrices(untyped(a))
	c.need(a.Size(0) == a.Size(1), "data %v must have as many rows as columns", untyped(a))
}

func needSameRows[T any](c *call, a, b data.Handle[T]) {
	c.need(a.Size(0) == b.Size(0), "data %v must have as many rows as data %v", untyped(a), untyped(b))
}

// submitStep submits a step on some matrices.
func submitStep[A, T any](
	c *call, flops float64, args A, routine func() blas.Routine[A], onDevices func() codelet.Impl[A], onCore func(A) error, matrices ...data.Handle[T],
) {
	c.hintFlops(flops)
	onCores := func() codelet.Impl[A] {
		return cpu.Func(func(_ context.Context, args A) error { return onCore(args) })
	}
	for _, m := range matrices {
		if !blas.Takes(m.Size(0), m.Size(1), rowStride(m)) {
			submit(c, ".go", args, onDevices, onCores)
			return
		}
	}
	submitRoutine(c, "", args, routine, onDevices, onCores)
}

func neverFailing[A any](step func(A)) func(A) error {
	return func(args A) error {
		step(args)
		return nil
	}
}

// failingWith returns a kernel for devices whose panic is an error of the caller's choice.
func failingWith[A any](kernel codelet.Impl[A], err error) codelet.Impl[A] {
	definition := kernel.Definition() // which is new, so that it can be changed
	for _, k := range spec.Impl[A](definition).Kernels() {
		k.Source.(*gokernel.Translation).Panic = func(int) error { return err }
	}
	return definition
}
