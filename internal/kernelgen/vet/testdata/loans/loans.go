package loans

import (
	"context"
	"fmt"
	"slices"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernelgen/vet/testdata/library"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

type args = library.Args

var axpy = library.Axpy

func firstProgram(ctx context.Context, rt *runtime.Runtime) {
	xs, ys := []float32{1, 2}, []float32{10, 20}
	x, y := data.Wrap(xs), data.Wrap(ys)
	g := rt.Group(ctx)
	defer g.Close()
	ys[0] = 1
	runtime.Submit(g, axpy, args{A: ys[1], X: x.In(), Y: y.InOut()})
	fmt.Println(ys) // want `loans: this reads ys while it is lent to group g, whose task on line 24 writes it: call g.Wait\(\) first`
	xs[0] = 3       // want `this writes xs while it is lent to group g, whose task on line 24 reads it`
	fmt.Println(xs, xs[0], len(ys), cap(ys), library.Count(ys), ys == nil)
	for range ys {
	}
	_ = g.Wait()
	fmt.Println(ys)
	xs[0] = 4
}

func eachUse(g *runtime.Group, xs, ys []float32, text []byte) {
	library.Add(g, data.Wrap(xs), data.Wrap(ys[:]))
	library.Zero(g, text)
	for _, v := range ys { // want `reads ys`
		xs[1] += v // want `writes xs`
	}
	copy(xs, ys[1:])                         // want `writes xs` `reads ys`
	clear(xs)                                // want `writes xs`
	slices.Sort(xs)                          // want `writes xs`
	_ = append(xs, ys...)                    // want `reads ys`
	_ = library.Total(ys)                    // want `reads ys`
	_ = string(text)                         // want `reads text`
	_ = float64(ys[0]) + 1                   // want `reads ys`
	_ = runtime.Read(g, data.Clone(ys), xs)  // want `reads ys` `writes xs`
	_ = runtime.Write(g, data.Clone(xs), ys) // want `reads ys`
	_ = slices.Max(xs) + library.Total(xs)
}

func views(g *runtime.Group, pixels []float32) {
	tiles := data.Wrap(pixels, data.Shape(8, 8)).Tiles(2, 2)
	for i := range tiles.Count(0) {
		a := args{Y: tiles.At(i, 0).InOut()}
		runtime.Submit(g, axpy, a)
	}
	if pixels[0] > 0 { // want `reads pixels`
		return
	}
}

func nextTurn(g *runtime.Group, xs []float32, y data.Handle[float32]) {
	x := data.Wrap(xs)
	for step := range 10 {
		xs[0] = float32(step) // want `writes xs`
		runtime.Submit(g, axpy, args{X: x.In(), Y: y.InOut()})
	}
}

func values(g *runtime.Group) float32 {
	var sum float32
	var array [4]float32
	runtime.Copy(g, data.WrapValue(&sum), data.Wrap(array[:]))
	array[1] = float32(len(array)) // want `writes array`
	return sum                     // want `reads sum`
}

func operations(g *runtime.Group, xs []float32) {
	var least float32
	var at int
	ops.Min(g, data.WrapValue(&least), data.WrapValue(&at), data.Wrap(xs))
	fmt.Println(xs, least, at) // want `reads least` `reads at`
}

type plate struct{ now, next []float32 }

func (p *plate) swap()         { p.now, p.next = p.next, p.now }
func (p plate) first() float32 { return p.next[0] }

func fields(g *runtime.Group, p *plate) {
	library.Add(g, data.Wrap(p.now), data.Wrap(p.next))
	_ = p.now[0] + p.next[0] // want `reads p.next`
	_ = p.first()            // want `reads p.next`
	p.swap()
	_ = p.next[0]
}

func anotherGroupsWait(g, other *runtime.Group, ys []float32) {
	library.Zero(g, ys)
	_ = other.Wait()
	_ = ys[0] // want `reads ys while it is lent to group g`
}

func deferredWait(g *runtime.Group, ys []float32) float32 {
	defer g.Wait()
	runtime.Fill(g, data.Wrap(ys), 1)
	switch {
	case len(ys) > 0:
		return ys[0] // want `reads ys`
	}
	return 0
}

// The rest is correct.

func waitsInTheSameStatement(g *runtime.Group, ys []float32) (float32, error) {
	library.Zero(g, ys)
	fmt.Println(g.Wait(), ys)
	library.Zero(g, ys)
	return ys[0], g.Wait()
}

func waitsThroughAHelper(g *runtime.Group, ys []float32) {
	library.Zero(g, ys)
	_ = library.Finish(g)
	_ = ys[0]
	library.Zero(g, ys)
	finishAndPrint(g, ys)
	zeroAndFinish(g, ys)
	_ = ys[0]
}

func finishAndPrint(g *runtime.Group, ys []float32) {
	_ = g.Wait()
	fmt.Println(ys)
}

func zeroAndFinish(g *runtime.Group, ys []float32) {
	defer g.Wait()
	library.Zero(g, ys)
}

func waitsOutOfSight(a, b, c *runtime.Group, wait func(), xs, ys, zs []float32) {
	library.Keep(a)
	library.Zero(a, xs)
	_ = library.FinishKept()
	_ = xs[0]

	finish := func() { _ = b.Wait() }
	library.Zero(b, ys)
	finish()
	_ = ys[0]

	library.Zero(c, zs)
	wait()
	_ = zs[0]
}

func closesTheRuntime(rt *runtime.Runtime, g *runtime.Group, ys []float32) {
	library.Zero(g, ys)
	_ = rt.Close()
	_ = ys[0]
}

func branches(g *runtime.Group, ys []float32, onDevice bool) {
	if onDevice {
		library.Zero(g, ys)
	}
	if !onDevice {
		clear(ys)
	}
	switch {
	case onDevice:
		_ = g.Wait()
	default:
	}
	_ = ys[0]
}

func loops(g *runtime.Group, xs, ys []float32) {
	for step := range 10 {
		if step == 0 {
			clear(xs)
		}
		library.Zero(g, xs)
	}
	for step := range 10 {
		if step > 0 {
			_ = g.Wait()
		}
		ys[0] = 1
		library.Zero(g, ys)
	}
	for step := range 10 {
		if step == 0 {
			_ = g.Wait()
			continue
		}
		_ = ys[0]
	}
outer:
	for {
		library.Zero(g, ys)
		for {
			if g.Wait() == nil {
				break outer
			}
		}
	}
	_ = ys[0]
}

func newSliceEachTurn(g *runtime.Group, all [][]float32) {
	for range 10 {
		ys := make([]float32, 4)
		ys[0] = 1
		library.Zero(g, ys)
	}
	for _, ys := range all {
		ys[0] = 1
		library.Zero(g, ys)
	}
	for i := range all {
		all[i][0] = 1
		library.Zero(g, all[i])
	}
	for i := float32(0); i < 10; i++ {
		var v float32
		v = i
		runtime.Fill(g, data.WrapValue(&v), 0)
	}
}

func swaps(g *runtime.Group, xs, ys []float32) {
	x, y := data.Wrap(xs), data.Wrap(ys)
	for range 10 {
		library.Add(g, x, y)
		_ = xs[0]
		_ = g.Wait()
		x, y, xs, ys = y, x, ys, xs
	}
}

func otherMemory(g *runtime.Group, xs, ys, zs, ws []float32, option data.Option) {
	library.Zero(g, xs[:2])
	xs[3] = 1

	library.Zero(g, ys)
	ys = make([]float32, 4)
	ys[0] = 1

	runtime.Fill(g, data.Clone(zs), 0)
	runtime.Fill(g, data.Wrap(zs, data.Shape(2, 1), option), 0)
	zs[1] = 1

	h := data.Wrap(ws)
	replace := func() { h = data.New[float32](4) }
	replace()
	runtime.Fill(g, h, 0)
	ws[0] = 1
}

func usesItLater(g *runtime.Group, ys []float32) ([]float32, func() float32) {
	library.Zero(g, ys)
	defer fmt.Println(ys)
	defer g.Wait()
	_, _, _ = &ys[0], ys[1:], plate{now: ys}
	changeACopy(ys)
	return ys, func() float32 { return ys[0] }
}

func changeACopy(s []float32) {
	s = make([]float32, len(s))
	s[0] = 1
}

func recorded(ys []float32) {
	_, _ = runtime.Record(func(g *runtime.Group) {
		library.Zero(g, ys)
		_ = ys[0]
	})
}
