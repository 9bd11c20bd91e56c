package kernels

import (
	"context"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

func onCore[A any](g *runtime.Group, step func(A), args A) {
	runtime.Submit(g, codelet.New("step", cpu.Func(func(_ context.Context, a A) error {
		step(a)
		return nil
	})), args)
}

// Package ops uses these only on a machine that has no OpenBLAS.
func TestTheStepsForOneCoreAgreeWithGonum(t *testing.T) {
	const n, tile = 25, 9
	random, square := rand.New(rand.NewPCG(1, 2)), mat.NewSymDense(n, nil)
	for i := range n {
		square.SetSym(i, i, n)
		for j := i + 1; j < n; j++ {
			square.SetSym(i, j, random.Float64())
		}
	}
	var want mat.Cholesky
	want.Factorize(square)
	rt, err := runtime.New(runtime.Config{Devices: []string{"cpu"}})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	g, got := rt.Group(t.Context()), square.RawSymmetric().Data
	whole := data.Wrap(got, data.Shape(n, n))
	at := whole.Tiles(tile, tile).At
	factor := func(badRow int) func(FactorArgs[float64]) {
		return func(a FactorArgs[float64]) {
			if row := FactorOnCore(a); row != badRow {
				t.Errorf("the bad row is %d, want %d", row, badRow)
			}
		}
	}
	for k := range 3 {
		onCore(g, factor(0), FactorArgs[float64]{at(k, k).InOut()})
		for j := k + 1; j < 3; j++ {
			onCore(g, SolveOnCore, SolveArgs[float64]{B: at(k, j).InOut(), U: at(k, k).In()})
			for i := k + 1; i <= j; i++ {
				onCore(g, UpdateOnCore, UpdateArgs[float64]{at(i, j).InOut(), at(k, i).In(), at(k, j).In(), i == j})
			}
		}
	}
	solution, wantSolution := mat.NewDense(n, 2, nil), new(mat.Dense)
	solution.Apply(func(_, _ int, _ float64) float64 { return random.Float64() }, solution)
	if err := want.SolveTo(wantSolution, solution); err != nil {
		t.Fatal(err)
	}
	sides := data.Wrap(solution.RawMatrix().Data, data.Shape(n, 2))
	onCore(g, SolveOnCore, SolveArgs[float64]{B: sides.InOut(), U: whole.In()})
	onCore(g, SolveOnCore, SolveArgs[float64]{B: sides.InOut(), U: whole.In(), Back: true})
	onCore(g, factor(2), FactorArgs[float64]{data.Wrap([]float64{1, 2, 0, 1}, data.Shape(2, 2)).InOut()})
	if err := g.Wait(); err != nil || !mat.EqualApprox(mat.NewDense(n, n, got), want.RawU(), 1e-12) {
		t.Errorf("got %v and %v, want %v", err, got, want.RawU())
	}
	if !mat.EqualApprox(solution, wantSolution, 1e-12) {
		t.Errorf("the solution is %v, want %v", solution, wantSolution)
	}
}
