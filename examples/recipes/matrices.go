package recipes

import (
	"gonum.org/v1/gonum/mat"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/ops/gonumdata"
	"github.com/starling-go/starling/runtime"
)

// A columnMajor is a matrix as Fortran and LAPACK keep it: row i of column j is values[i+j*leading].
type columnMajor struct {
	values                 []float64
	rows, columns, leading int
}

func (m columnMajor) transposed() data.Handle[float64] {
	return data.Wrap(m.values, data.Shape(m.columns, m.rows), data.Strides(m.leading))
}

// multiply sets c to ab. The transpose of ab is that of b times that of a.
func multiply(g *runtime.Group, c, a, b columnMajor) error {
	ops.MatMul(g, c.transposed(), b.transposed(), a.transposed())
	return g.Wait()
}

// gram sets dst to the transpose of x times x.
func gram(g *runtime.Group, dst, x *mat.Dense) error {
	rows, columns := x.Dims()
	wrapped := gonumdata.Matrix(x)
	transposed := data.Temp[float64](rows*columns, data.Shape(columns, rows))
	ops.Transpose(g, transposed, wrapped)
	ops.MatMul(g, gonumdata.Matrix(dst), transposed, wrapped)
	return g.Wait()
}
