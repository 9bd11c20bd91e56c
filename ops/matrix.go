package ops

import (
	"reflect"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/ops/internal/blas"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/runtime"
)

func (c *call) needMatrices(handles ...*access.Handle) {
	for _, h := range handles {
		c.need(h == nil || h.Dims == 2, "data %v is not a matrix: give it a data.Shape of rows and columns", h)
	}
}

// Transpose sets the rows of the matrix dst to the columns of src, which must be other data.
func Transpose[T Number](g *runtime.Group, dst, src data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "Transpose", options, untyped(dst))
	c.needMatrices(untyped(dst), untyped(src))
	c.need(dst.Size(0) == src.Size(1) && dst.Size(1) == src.Size(0), "data %v must have a row for each column of data %v, and a column for each row", untyped(dst), untyped(src))
	c.needApart(untyped(dst), untyped(src))
	apply := transpose[uint64, T]
	if isNarrow[T]() {
		apply = transpose[uint32, T]
	}
	return c.run(func() { apply(c, dst, src) })
}

func transpose[B kernels.Bits, T Number](c *call, dst, src data.Handle[T]) {
	args := kernels.TransposeArgs[B]{From: as[B](src).In(), To: as[B](dst).Out()}
	if min(src.Size(0), src.Size(1)) < kernels.Slim {
		submit(c, ".slim", args, kernels.SlimTranspose[B])
	} else {
		submit(c, "", args, kernels.Transpose[B], kernels.TransposeOnCores[B])
	}
}

// MatMul sets the matrix dst to the product of the matrices a and b. Integers wrap around. For floats it calls cuBLAS on CUDA and OpenBLAS
// on the cores, where those are installed, so the rounding depends on the device. It sets OpenBLAS to one thread, for the whole process.
func MatMul[T Number](g *runtime.Group, dst, a, b data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "MatMul", options, untyped(dst))
	c.needMatrices(untyped(dst), untyped(a), untyped(b))
	c.need(a.Size(1) == b.Size(0), "data %v must have a column for each row of data %v", untyped(a), untyped(b))
	c.need(dst.Size(0) == a.Size(0) && dst.Size(1) == b.Size(1), "data %v must have the rows of data %v and the columns of data %v", untyped(dst), untyped(a), untyped(b))
	c.needApart(untyped(dst), untyped(a), untyped(b))
	return c.run(func() { productAny(c, dst, a, b, false) })
}

// MatVec is [MatMul] for the product of the matrix a and the vector x, which is the vector dst.
func MatVec[T Number](g *runtime.Group, dst, a, x data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "MatVec", options, untyped(dst))
	c.needMatrices(untyped(a))
	c.need(a.Size(1) == x.Len(), "data %v must have a column for each element of data %v", untyped(a), untyped(x))
	c.need(a.Size(0) == dst.Len(), "data %v must have a row for each element of data %v", untyped(a), untyped(dst))
	c.needApart(untyped(dst), untyped(a), untyped(x))
	return c.run(func() { productAny(c, output[T](c, dst), a, input[T](c, x), true) })
}

func productAny[T Number](c *call, dst, a, b data.Handle[T], vectors bool) {
	switch summandOf[T]() {
	case reflect.Float32:
		product(c, as[float32](dst), as[float32](a), as[float32](b), vectors, blas.Product[float32])
	case reflect.Float64:
		product(c, as[float64](dst), as[float64](a), as[float64](b), vectors, blas.Product[float64])
	case reflect.Uint32:
		product(c, as[uint32](dst), as[uint32](a), as[uint32](b), vectors, nil)
	default:
		product(c, as[uint64](dst), as[uint64](a), as[uint64](b), vectors, nil)
	}
}

// product submits a product. libraries is nil for a type that they lack.
func product[U kernels.Summand](c *call, dst, a, b data.Handle[U], vectors bool, libraries func(vectors bool) blas.Routine[kernels.ProductArgs[U]]) {
	onDevices, onCores, step := kernels.Product[U], kernels.ProductOnCores[U], ""
	switch {
	case vectors && a.Size(1) < kernels.Slim:
		onDevices, onCores, step = kernels.SlimVectorProduct[U], kernels.VectorProductOnCores[U], ".slim"
	case vectors:
		onDevices, onCores = kernels.VectorProduct[U], kernels.VectorProductOnCores[U]
	case min(dst.Size(0), dst.Size(1)) < kernels.Slim:
		onDevices, step = kernels.SlimProduct[U], ".slim"
	}
	args := kernels.ProductArgs[U]{A: a.In(), B: b.In(), C: dst.Out()}
	c.hintFlops(2 * float64(dst.Len()) * float64(a.Size(1)))
	if libraries == nil || !blas.Takes(a.Size(0), a.Size(1), dst.Len()/max(1, a.Size(0)), rowStride(a), rowStride(b), rowStride(dst)) {
		submit(c, step+".go", args, onDevices, onCores)
		return
	}
	submitRoutine(c, step, args, func() blas.Routine[kernels.ProductArgs[U]] { return libraries(vectors) }, onDevices, onCores)
}

// rowStride returns the greatest distance that a matrix's rows have in any memory.
func rowStride[T any](h data.Handle[T]) int {
	if h.Dims() < 2 {
		return 1
	}
	return untyped(h).Root().Layout.RowStride
}

// submitRoutine is submit for a task that calls the libraries, and has the kernels for wherever those are missing.
func submitRoutine[A any](c *call, step string, args A, routine func() blas.Routine[A], onDevices, onCores func() codelet.Impl[A]) {
	defined := codeletOf(c.name+step, func() []codelet.Impl[A] {
		libraries := routine()
		onCPU := libraries.OpenBLAS
		if onCPU == nil {
			onCPU = onCores()
		}
		fallback := spec.Impl[A](onDevices().Definition()).AsFallback(device.CUDA)
		return []codelet.Impl[A]{libraries.CUDA, onCPU, codelet.Definition[A](fallback)}
	})
	c.last = runtime.Submit(c.g, defined, args, c.options...)
}
