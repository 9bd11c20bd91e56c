package recipes

import (
	"context"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// A saver stores the state after some step. It must not keep the slice.
type saver func(step int, state []float64) error

type saveArgs struct {
	Write saver
	Step  int
	State data.In[float64]
}

var save = codelet.New("save", cpu.Blocking(func(_ context.Context, a saveArgs) error {
	return a.Write(a.Step, a.State.Slice())
}))

// simulate submits steps that change x, and a checkpoint after every few of them. It does not wait.
func simulate(g *runtime.Group, x data.Handle[float64], steps, every int, write saver) {
	y := data.Temp[float64](x.Len())
	var saved runtime.Task
	for step := 1; step <= steps && g.Err() == nil; step++ {
		runtime.Submit(g, relax, relaxArgs{x.In(), y.Out()})
		runtime.Submit(g, relax, relaxArgs{y.In(), x.Out()})
		if step%every == 0 {
			snapshot := data.Temp[float64](x.Len())
			runtime.Copy(g, snapshot, x)
			saved = runtime.Submit(g, save, saveArgs{write, step, snapshot.In()}, runtime.Behind(saved))
		}
	}
}
