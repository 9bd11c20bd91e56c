// Package library has codelets and helpers for the other cases.
package library

import (
	"context"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type Args struct {
	A float32
	X data.In[float32]
	Y data.InOut[float32]
}

var Axpy = codelet.New("axpy", cpu.Func(func(context.Context, Args) error { return nil }))

func Add(g *runtime.Group, x, y data.Handle[float32]) {
	runtime.Submit(g, Axpy, Args{1, x.In(), y.InOut()})
}

func Zero[T any](g *runtime.Group, s []T) {
	var zero T
	runtime.Fill(g, data.Wrap(s), zero)
}

func Finish(g *runtime.Group) error { return g.Wait() }

var kept *runtime.Group

func Keep(g *runtime.Group) { kept = g }

func FinishKept() error { return kept.Wait() }

func Total(s []float32) (total float32) {
	for _, v := range s {
		total += v
	}
	return total
}

func Count(s []float32) int { return len(s) }
