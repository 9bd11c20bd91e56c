package blas

import (
	"context"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/worker/cpu"
)

func productOnCores[T Float](vectors bool) codelet.Impl[kernels.ProductArgs[T]] {
	host := bindOpenBLAS[T]()
	if host == nil {
		return nil
	}
	return cpu.Func(func(ctx context.Context, args kernels.ProductArgs[T]) error {
		s := shapeOf(args, vectors)
		a, b, c := args.A.Strided(), args.B.Strided(), args.C.Strided()
		inBlocks(ctx, s, func(top, left, rows, columns int) {
			if vectors {
				clear(c[top:][:rows]) // some versions multiply what is there by beta, which keeps a NaN
				host.gemv(cblasRowMajor, cblasNoTrans, int32(rows), int32(s.k), 1, &a[top*s.strideA], int32(s.strideA), &b[0], 1, 0, &c[top], 1)
				return
			}
			host.gemm(cblasRowMajor, cblasNoTrans, cblasNoTrans, int32(rows), int32(columns), int32(s.k),
				1, &a[top*s.strideA], int32(s.strideA), &b[left], int32(s.strideB), 0, &c[top*s.strideC+left], int32(s.strideC))
		})
		return nil
	})
}

// inBlocks calls multiply for blocks that cover C, on all the idle cores if it is large enough to gain.
func inBlocks(ctx context.Context, s shape, multiply func(top, left, rows, columns int)) {
	const side, leastWork = 512, 1 << 20
	task := ctx.Value(gokernel.TaskKey{}).(*gokernel.Task)
	down, across := (s.m+side-1)/side, (s.n+side-1)/side
	if task.Spread == nil || down*across == 1 || float64(s.m)*float64(s.n)*float64(s.k) < leastWork {
		multiply(0, 0, s.m, s.n)
		return
	}
	task.RunLoop(new(gokernel.BriefRuns), 1, down*across, func(from, to int, _ bool) {
		for block := from; block < to; block++ {
			top, left := block/across*side, block%across*side
			multiply(top, left, min(side, s.m-top), min(side, s.n-left))
		}
	})
}
