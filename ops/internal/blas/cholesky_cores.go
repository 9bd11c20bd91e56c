package blas

import (
	"context"
	"math"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/worker/cpu"
)

func factorOnCore[T Float]() codelet.Impl[kernels.FactorArgs[T]] {
	host := bindOpenBLAS[T]()
	if host == nil || host.potrf == nil {
		return nil
	}
	return cpu.Func(func(_ context.Context, t kernels.FactorArgs[T]) error {
		var badRow int32
		host.potrf("L", new(int32(t.A.Size(0))), &t.A.Strided()[0], new(int32(t.A.Stride(0))), &badRow, 1) // LAPACK is column-major
		for i := 0; badRow == 0 && i < t.A.Size(0); i++ {
			if math.IsNaN(float64(t.A.Row(i)[i])) { // which OpenBLAS takes for a pivot
				return BadRowError(i + 1)
			}
		}
		return BadRowError(int(badRow))
	})
}

func solveOnCore[T Float]() codelet.Impl[kernels.SolveArgs[T]] {
	host := bindOpenBLAS[T]()
	if host == nil {
		return nil
	}
	return cpu.Func(func(_ context.Context, t kernels.SolveArgs[T]) error {
		operation := int32(cblasTrans)
		if t.Back {
			operation = cblasNoTrans
		}
		host.trsm(cblasRowMajor, cblasLeft, cblasUpper, operation, cblasNonUnit, int32(t.B.Size(0)), int32(t.B.Size(1)),
			1, &t.U.Strided()[0], int32(t.U.Stride(0)), &t.B.Strided()[0], int32(t.B.Stride(0)))
		return nil
	})
}

func updateOnCore[T Float]() codelet.Impl[kernels.UpdateArgs[T]] {
	host := bindOpenBLAS[T]()
	if host == nil {
		return nil
	}
	return cpu.Func(func(_ context.Context, t kernels.UpdateArgs[T]) error {
		rows, columns, depth := int32(t.C.Size(0)), int32(t.C.Size(1)), int32(t.A.Size(0))
		a, b, c := &t.A.Strided()[0], &t.B.Strided()[0], &t.C.Strided()[0]
		if t.Diagonal {
			host.syrk(cblasRowMajor, cblasUpper, cblasTrans, rows, depth, -1, a, int32(t.A.Stride(0)), 1, c, int32(t.C.Stride(0)))
			return nil
		}
		host.gemm(cblasRowMajor, cblasTrans, cblasNoTrans, rows, columns, depth, -1, a, int32(t.A.Stride(0)), b, int32(t.B.Stride(0)), 1, c, int32(t.C.Stride(0)))
		return nil
	})
}
