package main

//go:generate go tool starling gen

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

var (
	multiply  = codelet.New("multiply", multiplyRowsKernel)
	dot       = codelet.New("dot", addProductsKernel)
	advance   = codelet.New("advance", stepAlongKernel)
	turn      = codelet.New("turn", redirectKernel)
	converged = codelet.New("converged", testResidualKernel)
)

// csr is some rows of a sparse matrix. Columns and Values are views of the entries in those rows.
type csr struct {
	Starts, Columns data.In[int32]
	Values          data.In[float64]
}

// multiplyArgs sets Y to AX, where X is a view of the columns that the rows touch.
type multiplyArgs struct {
	A csr
	X data.In[float64]
	Y data.Out[float64]
}

//starling:kernel
func multiplyRows(r par.Range, a multiplyArgs) {
	starts := a.A.Starts.Slice()
	columns, values := a.A.Columns.Slice(), a.A.Values.Slice()
	x, y := a.X.Slice(), a.Y.Slice()
	firstEntry, firstColumn := a.A.Values.Origin(0), a.X.Origin(0)
	for i := range r.Each(len(y)) {
		sum := 0.0
		for at := int(starts[i]) - firstEntry; at < int(starts[i+1])-firstEntry; at++ {
			sum += values[at] * x[int(columns[at])-firstColumn]
		}
		y[i] = sum
	}
}

type dotArgs struct {
	X, Y data.In[float64]
	Sum  data.Reduce[float64]
}

//starling:kernel
func addProducts(r par.Range, a dotArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(x)) {
		par.Add(a.Sum.Value(), x[i]*y[i])
	}
}

// ratio is a step's length. It is 0 once the residual is.
type ratio struct{ Over, Under data.In[float64] }

func (r ratio) value() float64 {
	if *r.Under.Value() == 0 {
		return 0
	}
	return *r.Over.Value() / *r.Under.Value()
}

type advanceArgs struct {
	Alpha ratio
	P, Q  data.In[float64]
	X, R  data.InOut[float64]
}

//starling:kernel
func stepAlong(r par.Range, a advanceArgs) {
	alpha := a.Alpha.value()
	p, q := a.P.Slice(), a.Q.Slice()
	x, residual := a.X.Slice(), a.R.Slice()
	for i := range r.Each(len(x)) {
		x[i] += alpha * p[i]
		residual[i] -= alpha * q[i]
	}
}

type turnArgs struct {
	Beta ratio
	R    data.In[float64]
	P    data.InOut[float64]
}

//starling:kernel
func redirect(r par.Range, a turnArgs) {
	beta := a.Beta.value()
	residual, p := a.R.Slice(), a.P.Slice()
	for i := range r.Each(len(p)) {
		p[i] = residual[i] + beta*p[i]
	}
}

// convergedArgs sets Done to 1 if r·r is small enough, and otherwise to 0.
type convergedArgs struct {
	Enough float64
	RR     data.In[float64]
	Done   data.Out[int32]
}

// testResidual has no parallel loop. It is a kernel so that r·r can stay on the device.
//
//starling:kernel
func testResidual(_ par.Range, a convergedArgs) {
	*a.Done.Value() = 0
	if *a.RR.Value() <= a.Enough {
		*a.Done.Value() = 1
	}
}
