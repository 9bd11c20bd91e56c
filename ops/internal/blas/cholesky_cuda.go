package blas

import (
	"unsafe" // the libraries take scalars by pointer

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/worker/cuda"
)

// The steps are not Strided, so a device holds only the tiles that they use, which is one triangle of the matrix.

// transposed is a row-major tile with no gaps, as a column-major library sees it. So each call below is the transpose of its step.
type transposed struct{ mem, rows, columns uintptr }

func onDevice(c *cuda.Call, tile codelet.Access) transposed {
	return transposed{c.Mem(tile), uintptr(tile.Size(1)), uintptr(tile.Size(0))}
}

func factorOnCUDA[T Float]() codelet.Impl[kernels.FactorArgs[T]] {
	return cuda.Func[kernels.FactorArgs[T]]{
		Run: func(c *cuda.Call, a kernels.FactorArgs[T]) error { return potrf[T](c, onDevice(c, a.A)) },
		Prepare: func(c *cuda.Call) error {
			return warmUp[T](c, 0, func(t transposed) error {
				_, elements, err := solverFor[T](c, t)
				if err != nil {
					return err
				}
				return warmUp[T](c, bytesOf[T](elements), func(t transposed) error { return potrf[T](c, t) })
			})
		},
	}
}

func solveOnCUDA[T Float](back bool) codelet.Impl[kernels.SolveArgs[T]] {
	return trusted(cuda.Func[kernels.SolveArgs[T]]{
		Run: func(c *cuda.Call, a kernels.SolveArgs[T]) error {
			return trsm[T](c, onDevice(c, a.B), onDevice(c, a.U), back)
		},
		Prepare: func(c *cuda.Call) error {
			return warmUp[T](c, 0, func(t transposed) error { return trsm[T](c, t, t, back) })
		},
	})
}

func updateOnCUDA[T Float](diagonal bool) codelet.Impl[kernels.UpdateArgs[T]] {
	return trusted(cuda.Func[kernels.UpdateArgs[T]]{
		Run: func(c *cuda.Call, a kernels.UpdateArgs[T]) error {
			return subtract[T](c, onDevice(c, a.C), onDevice(c, a.A), onDevice(c, a.B), diagonal)
		},
		Prepare: func(c *cuda.Call) error {
			return warmUp[T](c, 0, func(t transposed) error { return subtract[T](c, t, t, t, diagonal) })
		},
	})
}

func bytesOf[T Float](elements int) int { return elements * forType[T](4, 8) }

// warmUp runs a step on a tile of whatever the workspace holds past its first bytes. The result does not matter, so one tile can be all
// the operands. The libraries choose their kernels by size and load each at its first use, so the tile is one that fills a large GPU.
func warmUp[T Float](c *cuda.Call, skip int, step func(transposed) error) error {
	const side = 2048
	const alignment = 256 // which the choice of kernel depends on too
	skip = (skip + alignment - 1) / alignment * alignment
	start, err := c.Workspace(skip + bytesOf[T](side*side))
	if err != nil {
		return err
	}
	return step(transposed{start + uintptr(skip), side, side})
}

// solverFor returns the stream's handle, and the elements of workspace that it needs to factor a.
func solverFor[T Float](c *cuda.Call, a transposed) (handle uintptr, elements int, err error) {
	handle, err = solverHandles.Get(c)
	if err != nil {
		return 0, 0, err
	}
	var needed int32
	status := routinesOf[T]().potrfSize.Call(handle, cublasLower, a.rows, a.mem, a.rows, uintptr(unsafe.Pointer(&needed)))
	return handle, max(1, int(needed)), check("cuSOLVER's potrf_bufferSize", status)
}

func potrf[T Float](c *cuda.Call, a transposed) error {
	handle, elements, err := solverFor[T](c, a)
	if err != nil {
		return err
	}
	workspace, err := c.Workspace(bytesOf[T](elements))
	if err != nil {
		return err
	}
	info, err := c.Status(ErrNotPositiveDefinite)
	if err != nil {
		return err
	}
	return check("cuSOLVER's potrf", routinesOf[T]().potrf.Call(handle, cublasLower, a.rows, a.mem, a.rows, workspace, uintptr(elements), info))
}

func trsm[T Float](c *cuda.Call, b, u transposed, back bool) error {
	handle, err := blasHandles.Get(c)
	if err != nil {
		return err
	}
	one, operation := T(1), uintptr(cublasTrans)
	if back {
		operation = cublasNoTrans
	}
	return check("cuBLAS's trsm", routinesOf[T]().trsm.Call(handle, cublasRight, cublasLower, operation, cublasNonUnit,
		b.rows, b.columns, uintptr(unsafe.Pointer(&one)), u.mem, u.rows, b.mem, b.rows))
}

func subtract[T Float](c *cuda.Call, from, a, b transposed, diagonal bool) error {
	handle, err := blasHandles.Get(c)
	if err != nil {
		return err
	}
	minusOne, one := T(-1), T(1)
	if diagonal {
		return check("cuBLAS's syrk", routinesOf[T]().syrk.Call(handle, cublasLower, cublasNoTrans, from.rows, a.columns,
			uintptr(unsafe.Pointer(&minusOne)), a.mem, a.rows, uintptr(unsafe.Pointer(&one)), from.mem, from.rows))
	}
	return check("cuBLAS's gemm", routinesOf[T]().gemm.Call(handle, cublasNoTrans, cublasTrans, from.rows, from.columns, a.columns,
		uintptr(unsafe.Pointer(&minusOne)), b.mem, b.rows, a.mem, a.rows, uintptr(unsafe.Pointer(&one)), from.mem, from.rows))
}
