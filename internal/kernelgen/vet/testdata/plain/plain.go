package plain

import (
	"context"
	"fmt"
	"sync"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernelgen/vet/testdata/library"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

type args struct {
	I     int
	X     []float32
	Token data.InOut[int32]
}

var (
	double = codelet.New("double", cpu.Func(func(_ context.Context, a args) error {
		x := a.X
		for i := range x {
			x[i] *= 2
		}
		return nil
	}))
	show   = codelet.New("show", cpu.Blocking(print))
	setOne = codelet.New("setOne", cpu.Func(func(_ context.Context, a args) error {
		a.X[a.I] = 1
		return nil
	}))
	measure = codelet.New("measure", cpu.Func(func(_ context.Context, a args) error { return fmt.Errorf("%d", len(a.X)) }))
)

func print(_ context.Context, a args) error {
	_, err := fmt.Println(library.Total(a.X))
	return err
}

func twoTasks(g *runtime.Group, xs []float32) {
	runtime.Submit(g, double, args{X: xs})
	runtime.Submit(g, show, args{X: xs}, runtime.Label("show")) // want `slices: this task reads xs through the plain slice X, so nothing orders it after the task on line 45, which writes it: make X a data.In, from a handle that wraps xs`
}

func eachTurn(g *runtime.Group, xs []float32) {
	for range 3 {
		runtime.Submit(g, double, args{X: xs}) // want `writes xs through the plain slice X, so nothing orders it after the task of the loop's last turn, which writes it: make X a data.InOut`
	}
}

func piecesThenTheWhole(g *runtime.Group, xs []float32) {
	for i := range xs {
		runtime.Submit(g, setOne, args{I: i, X: xs})
	}
	runtime.Submit(g, show, args{X: xs}) // want `reads xs through the plain slice X`
}

func afterAnAccess(g *runtime.Group, xs []float32) {
	library.Zero(g, xs)
	runtime.Submit(g, show, args{X: xs}) // want `this task reads xs through the plain slice X, past the handle that has lent it to group g since line 63`
}

func beforeAnAccess(g *runtime.Group, xs []float32, y data.Handle[float32]) {
	runtime.Submit(g, double, args{X: xs}) // want `this task writes xs through the plain slice X, so nothing orders it before the task on line 69, which reads it`
	runtime.Submit(g, library.Axpy, library.Args{X: data.Wrap(xs).In(), Y: y.InOut()})
}

func takenForACopy(g *runtime.Group, xs []float32) {
	runtime.Submit(g, show, args{X: xs})
	xs[0] = 1 // want `slices: this writes xs while the task on line 73 reads it through the plain slice X, which is not a copy: call g.Wait\(\) first`
}

func captured(g *runtime.Group) {
	xs, ys := make([]float32, 4), make([]float32, 4)
	x := data.Wrap(xs)
	scale := codelet.New("scale", cpu.Func(func(context.Context, library.Args) error {
		for i := 0; i < len(xs); i++ {
			xs[i] *= 2
		}
		return nil
	}))
	runtime.Submit(g, scale, library.Args{Y: x.InOut()}) // want `this task writes xs as a captured slice, past the handle .*: give the signature a data.InOut for it`

	empty := cpu.Func(func(context.Context, struct{}) error {
		clear(ys)
		return nil
	})
	c := codelet.New("empty", empty)
	runtime.Submit(g, c, struct{}{})
	runtime.Submit(g, c, struct{}{}) // want `this task writes ys as a captured slice, so nothing orders it`
}

var table = make([]float32, 4)

var lookUp = codelet.New("lookUp", cpu.Func(func(_ context.Context, i int) error { return fmt.Errorf("%v", table[i]) }))

func packageVariable(g *runtime.Group) {
	runtime.Fill(g, data.Wrap(table), 1)
	runtime.Submit(g, lookUp, 0) // want `this task reads table as a captured slice, past the handle`
}

var onDevices = codelet.New("onDevices",
	cuda.Kernel[args]{Name: "k"},   // want `slices: field X is a plain slice, which no kernel can be given: make it a data.In\[float32\]`
	opencl.Kernel[args]{Name: "k"}, // want `field X is a plain slice`
)

// The rest is correct.

var (
	hooked   = codelet.New("hooked", cuda.Kernel[args]{Name: "k", Launch: func(a args, l *codelet.Launch) { l.Args(a.Token) }})
	accesses = codelet.New("accesses", cuda.Kernel[struct{ Tiles []data.In[float32] }]{Name: "k"})
)

func onlyReaders(g *runtime.Group, xs []float32, y data.Handle[float32]) {
	library.Add(g, data.Wrap(xs), y)
	for range 3 {
		runtime.Submit(g, show, args{X: xs})
	}
	_ = xs[0]
}

func onlyTheLength(g *runtime.Group, xs []float32) {
	library.Zero(g, xs)
	runtime.Submit(g, measure, args{X: xs})
}

func piecesOfItsOwn(g *runtime.Group, xs, ys []float32, rows [][]float32) {
	for i := range xs {
		xs[i] = 0
		runtime.Submit(g, setOne, args{I: i, X: xs})
	}
	for i := range ys {
		runtime.Submit(g, double, args{X: ys[i : i+1]})
	}
	for i := range rows {
		runtime.Submit(g, double, args{X: rows[i]})
	}
	_ = g.Wait()
	for _, row := range rows {
		runtime.Submit(g, double, args{X: row})
	}
}

func orderedByOtherMeans(g *runtime.Group, xs []float32, token data.Handle[int32], done chan int, options []runtime.Option) {
	first := runtime.Submit(g, double, args{X: xs})
	runtime.Submit(g, double, args{X: xs}, runtime.After(first))
	runtime.Submit(g, double, args{X: xs}, options...)
	_ = g.Wait()
	for range 3 {
		runtime.Submit(g, double, args{X: xs, Token: token.InOut()})
	}
	_ = runtime.Read(g, token, make([]int32, 1))
	runtime.Submit(g, show, args{X: xs})
	<-done
	xs[0] = 1
}

func synchronisesItself(g *runtime.Group) {
	var mutex sync.Mutex
	totals := make([]float32, 4)
	add := codelet.New("add", cpu.Func(func(context.Context, int) error {
		mutex.Lock()
		defer mutex.Unlock()
		for i := range totals {
			totals[i]++
		}
		return nil
	}))
	everyOther := codelet.New("everyOther", cpu.Func(func(_ context.Context, parity int) error {
		for i := range table {
			if i%2 == parity {
				table[i]++
			}
		}
		return nil
	}))
	for i := range 2 {
		runtime.Submit(g, add, i)
		runtime.Submit(g, everyOther, i)
	}
}
