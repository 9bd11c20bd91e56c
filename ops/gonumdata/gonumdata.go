// Package gonumdata wraps gonum's matrices and vectors, for package ops or any codelet. It is
// apart from package ops, so that only a program which uses gonum links it.
package gonumdata

import (
	"gonum.org/v1/gonum/mat"

	"github.com/starling-go/starling/data"
)

// Matrix is data.Wrap for a matrix such as a *mat.Dense, or a slice of one.
func Matrix(m mat.RawMatrixer, options ...data.Option) data.Handle[float64] {
	raw := m.RawMatrix()
	return data.Wrap(raw.Data, append([]data.Option{data.Shape(raw.Rows, raw.Cols), data.Strides(raw.Stride)}, options...)...)
}

// Vector is data.Wrap for a vector such as a *mat.VecDense. A column of a matrix, whose elements are not adjacent, gives a matrix of one column.
func Vector(v mat.RawVectorer, options ...data.Option) data.Handle[float64] {
	raw := v.RawVector()
	if raw.Inc <= 1 {
		return data.Wrap(raw.Data[:raw.N], options...)
	}
	return data.Wrap(raw.Data, append([]data.Option{data.Shape(raw.N, 1), data.Strides(raw.Inc)}, options...)...)
}
