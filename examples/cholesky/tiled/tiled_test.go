package tiled

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

// A machine runs only one of the two host libraries, so each is tried by itself.
func TestHostLibraries(t *testing.T) {
	t.Run("gonum", func(t *testing.T) {
		testRoutines(t, gonumBLAS[float32]())
		testRoutines(t, gonumBLAS[float64]())
	})
	t.Run("OpenBLAS", func(t *testing.T) {
		if _, err := openBLAS[float32](); err != nil {
			testenv.OpenBLAS.Missing(t, err)
		}
		testRoutines(t, hostBLAS[float32]())
		testRoutines(t, hostBLAS[float64]())
	})
}

// testRoutines factors a small matrix in steps of uneven shapes, which between them use every routine.
func testRoutines[T Float](t *testing.T, r *hostRoutines[T]) {
	t.Helper()
	const n = 6
	u, a := make([]T, n*n), make([]T, n*n)
	for i := range n {
		for j := i; j < n; j++ {
			u[i*n+j] = T(1 + (2*i+j)%3)
			for k := range i + 1 {
				a[i*n+j] += u[k*n+i] * u[k*n+j]
			}
		}
	}
	at := func(i, j int) []T { return a[i*n+j:] }
	first := r.potrf(2, a, n)
	r.trsm(2, 4, a, n, at(0, 2), n)
	r.syrk(1, 2, at(0, 2), n, at(2, 2), n)
	r.gemm(1, 3, 2, at(0, 2), n, at(0, 3), n, at(2, 3), n)
	r.syrk(3, 2, at(0, 3), n, at(3, 3), n)
	rest := r.potrf(4, at(2, 2), n)
	if first != 0 || rest != 0 || !slices.EqualFunc(a, u, func(x, y T) bool { return math.Abs(float64(x-y)) < 1e-3 }) {
		t.Errorf("got %v with statuses %d and %d, want %v", a, first, rest, u)
	}
	if minor := r.potrf(2, []T{1, 2, 0, 1}, 2); minor != 2 {
		t.Errorf("an indefinite matrix gave %d, want 2", minor)
	}
}

func TestSubmitRefusesABadShape(t *testing.T) {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	g := rt.Group(t.Context())
	defer g.Close()
	for tile, shape := range [][]int{{2, 2}, {1, 4}, {4}} {
		err := Submit(g, data.New[float32](4, data.Shape(shape...)), tile)
		if err == nil || !strings.Contains(err.Error(), "square matrix") {
			t.Errorf("the shape %v with tiles of %d gave %v", shape, tile, err)
		}
	}
}
