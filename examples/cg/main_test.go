package main

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/suites/cudatext"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func start(t *testing.T) *runtime.Runtime {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rt.Close() })
	return rt
}

func TestEveryBackEndSolves(t *testing.T) {
	for on, driver := range map[string]testenv.Driver{"": {}, "cpu": {}, "opencl": testenv.PoCL, "cuda": testenv.CUDA} {
		t.Run(on, func(t *testing.T) {
			rt := start(t)
			for _, s := range []settings{{on: on, n: 1, blocks: 1}, {on: on, n: 3, blocks: 9}, {on: on, n: 90, blocks: 3}} {
				g, b := rt.Group(t.Context()), sources(s.n)
				x, iterations, err := solve(g, poisson(s.n), b, s)
				if errors.Is(err, runtime.ErrNoDevice) {
					driver.Missing(t, err)
				} else if err == nil {
					_, err = check(x, b, s.n)
				}
				if err != nil {
					t.Fatal(err)
				}
				for _, link := range g.Stats().Links {
					if most := 1 + iterations/checkEvery + s.blocks; on != "" && link.To == "host" && link.Copies > int64(most) {
						t.Errorf("only the residuals and the solution should come back:\n%v", g.Stats())
					}
				}
			}
		})
	}
}

func TestTheCheckFindsAWrongSolution(t *testing.T) {
	s := settings{on: "cpu", n: 30, blocks: 2}
	x, _, err := solve(start(t).Group(t.Context()), poisson(s.n), sources(s.n), s)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range []float64{1e-5, math.NaN()} {
		x[100] += change
		if _, err := check(x, sources(s.n), s.n); err == nil {
			t.Errorf("a solution that is off by %g passed", change)
		}
	}
}

func TestBadInput(t *testing.T) {
	lopsided := poisson(4)
	lopsided.values[1] = 50
	if _, _, err := solve(start(t).Group(t.Context()), lopsided, sources(4), settings{on: "cpu", n: 4, blocks: 1}); err == nil {
		t.Error("a matrix that is not symmetric converged")
	}
	if _, err := run(t.Context(), settings{n: 2, blocks: 5}); err == nil || !strings.Contains(err.Error(), "-blocks") {
		t.Errorf("got %v", err)
	}
}

func TestTheKernelsCompileForCUDA(t *testing.T) {
	cudatext.MustCompile(t, multiply, dot, advance, turn, converged)
}
