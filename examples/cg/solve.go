package main

import (
	"errors"
	"slices"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

const (
	tolerance = 1e-8
	// checkEvery is how many iterations run between two looks at the residual. It is even, so that rr and next end as they began.
	checkEvery = 20
)

type vector = data.Handle[float64]

// block is some rows of the system. reach is the part of p that their entries touch.
type block struct {
	a                 csr
	x, r, p, q, reach vector
}

// solver has the solution x, the residual r, the direction p and q = Ap, in blocks.
type solver struct {
	on     runtime.Option
	blocks []block
	// rr and next are r·r before and after a step, and pq is p·q.
	rr, next, pq vector
}

func newSolver(a sparse, x, b []float64, s settings) *solver {
	z := &solver{on: runtime.On(s.on), rr: data.Temp[float64](1), next: data.Temp[float64](1), pq: data.Temp[float64](1)}
	starts := data.Wrap(a.starts)
	columns := data.Wrap(a.columns)
	values := data.Wrap(a.values)
	xs := data.Wrap(x).Blocks(s.blocks)
	r := data.Clone(b)
	p := data.Clone(b)
	q := data.Temp[float64](len(b))
	for i := range s.blocks {
		rows := data.Span{From: xs.At(i).Origin(0), To: xs.At(i).Origin(0) + xs.At(i).Len()}
		entries := data.Span{From: int(a.starts[rows.From]), To: int(a.starts[rows.To])}
		touched := a.columns[entries.From:entries.To]
		z.blocks = append(z.blocks, block{
			a: csr{starts.Part(data.Span{From: rows.From, To: rows.To + 1}).In(), columns.Part(entries).In(), values.Part(entries).In()},
			x: xs.At(i), r: r.Part(rows), p: p.Part(rows), q: q.Part(rows),
			reach: p.Part(data.Span{From: int(slices.Min(touched)), To: int(slices.Max(touched)) + 1}),
		})
	}
	return z
}

func (z *solver) dot(g *runtime.Group, sum vector, operands func(block) (x, y vector)) {
	runtime.Fill(g, sum, 0, z.on)
	for _, b := range z.blocks {
		x, y := operands(b)
		runtime.Submit(g, dot, dotArgs{x.In(), y.In(), sum.Reduce(data.Sum[float64]())}, z.on)
	}
}

func residuals(b block) (x, y vector) { return b.r, b.r }

func (z *solver) iterate(g *runtime.Group) {
	for _, b := range z.blocks {
		runtime.Submit(g, multiply, multiplyArgs{b.a, b.reach.In(), b.q.Out()}, z.on)
	}
	z.dot(g, z.pq, func(b block) (x, y vector) { return b.p, b.q })
	for _, b := range z.blocks {
		runtime.Submit(g, advance, advanceArgs{ratio{z.rr.In(), z.pq.In()}, b.p.In(), b.q.In(), b.x.InOut(), b.r.InOut()}, z.on)
	}
	z.dot(g, z.next, residuals)
	for _, b := range z.blocks {
		runtime.Submit(g, turn, turnArgs{ratio{z.next.In(), z.rr.In()}, b.r.In(), b.p.InOut()}, z.on)
	}
	z.rr, z.next = z.next, z.rr
}

// solve returns the x for which Ax is b. A must be symmetric and positive definite.
func solve(g *runtime.Group, a sparse, b []float64, s settings) (x []float64, iterations int, err error) {
	defer g.Close()
	x = make([]float64, len(b))
	z := newSolver(a, x, b, s)
	z.dot(g, z.rr, residuals)
	enough := 0.0
	for _, v := range b {
		enough += tolerance * tolerance * v * v
	}
	done := data.Temp[int32](1)
	stride, err := runtime.Record(func(g *runtime.Group) {
		for range checkEvery {
			z.iterate(g)
		}
		runtime.Submit(g, converged, convergedArgs{enough, z.rr.In(), done.Out()}, z.on)
	})
	if err != nil {
		return nil, 0, err
	}
	limit := len(b)/checkEvery + 3
	strides, err := runtime.ReplayUntil(g, stride, done, limit)
	if errors.Is(err, runtime.ErrLimit) {
		return nil, 0, errors.New("the iteration does not converge: the matrix is not symmetric and positive definite")
	}
	if err != nil {
		return nil, 0, err
	}
	return x, strides * checkEvery, g.Wait()
}
