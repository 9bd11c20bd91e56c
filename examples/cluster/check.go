package main

import (
	"cmp"
	"context"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/examples/cholesky/matrix"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// each calls do with a tile's elements on and above the matrix's diagonal, and their places in the matrix.
func (at corner) each(tile data.In[float64], do func(i, j int, u float64)) {
	for r := range tile.Size(0) {
		for c, u := range tile.Row(r) {
			if i, j := at.Row+r, at.Column+c; i <= j {
				do(i, j, u)
			}
		}
	}
}

type multiplyArgs struct {
	At corner
	U  data.In[float64]
	Ux data.Reduce[float64]
}

var multiply = codelet.New("multiply", cpu.Func(func(_ context.Context, a multiplyArgs) error {
	ux := a.Ux.Slice()
	a.At.each(a.U, func(i, j int, u float64) { ux[i] += u * matrix.Sign(a.At.N, j) })
	return nil
}))

type compareArgs struct {
	At          corner
	U, Ux       data.In[float64]
	Differences data.Reduce[float64]
}

var compare = codelet.New("compare", cpu.Func(func(_ context.Context, a compareArgs) error {
	n := a.At.N
	ux := a.Ux.Slice()
	differences := a.Differences.Slice()
	a.At.each(a.U, func(i, j int, u float64) {
		element := matrix.Element(n, i, j)
		differences[j] += element*matrix.Sign(n, i) - u*ux[i]
		if i < j {
			differences[i] += element * matrix.Sign(n, j)
		}
	})
	return nil
}))

// check sums Ax - UᵀUx with reductions, so the tiles stay where they are. Every rank gets the residual.
func (a *tiles) check(c *cluster.Cluster, g *runtime.Group) (float64, error) {
	ux, differences := cluster.New[float64](c, 0, a.n, data.Name("Ux")), cluster.New[float64](c, 0, a.n, data.Name("differences"))
	sum := data.Sum[float64]()
	runtime.Fill(g, ux, 0)
	runtime.Fill(g, differences, 0)
	for i := range a.count {
		for j := i; j < a.count; j++ {
			runtime.Submit(g, multiply, multiplyArgs{a.corner(i, j), a.at(i, j).In(), ux.Reduce(sum)})
		}
	}
	for i := range a.count {
		for j := i; j < a.count; j++ {
			runtime.Submit(g, compare, compareArgs{a.corner(i, j), a.at(i, j).In(), ux.In(), differences.Reduce(sum)})
		}
	}
	result := make([]float64, a.n)
	if err := cmp.Or(runtime.Read(g, differences, result), g.Wait()); err != nil {
		return 0, err
	}
	return matrix.Judge[float64](result)
}
