package gonumdata_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/ops/gonumdata"
	"github.com/starling-go/starling/runtime"
)

func Example() {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()

	a, x, y := mat.NewDense(2, 2, []float64{1, 2, 3, 4}), mat.NewVecDense(2, []float64{10, 1}), mat.NewVecDense(2, nil)
	g := rt.Group(context.Background())
	ops.MatVec(g, gonumdata.Vector(y), gonumdata.Matrix(a), gonumdata.Vector(x))
	err = g.Wait()
	fmt.Println(err, y.RawVector().Data)
	// Output: <nil> [12 34]
}

func TestSlicesAndColumnsAgreeWithGonum(t *testing.T) {
	rt, err := runtime.New(runtime.Config{Devices: []string{"cpu"}})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	random := rand.New(rand.NewPCG(1, 2))
	slice := func(rows, columns int) *mat.Dense {
		whole := mat.NewDense(rows+2, columns+3, nil)
		whole.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, whole)
		return whole.Slice(1, rows+1, 2, columns+2).(*mat.Dense)
	}
	a, b, c := slice(601, 37), slice(37, 541), slice(601, 541)
	x, y := slice(37, 3).ColView(1).(*mat.VecDense), slice(601, 3).ColView(2).(*mat.VecDense)
	g, wrapped := rt.Group(t.Context()), gonumdata.Matrix(a)
	ops.MatMul(g, gonumdata.Matrix(c), wrapped, gonumdata.Matrix(b))
	ops.MatVec(g, gonumdata.Vector(y), wrapped, gonumdata.Vector(x))
	if err := g.Wait(); err != nil {
		t.Fatal(err)
	}
	var wantC, wantY mat.Dense
	wantC.Mul(a, b)
	wantY.Mul(a, x)
	if !mat.EqualApprox(c, &wantC, 1e-12) || !mat.EqualApprox(y, &wantY, 1e-12) {
		t.Error("a product differs from gonum's")
	}
}
