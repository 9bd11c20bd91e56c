package recipes

import (
	"math"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
)

type relaxArgs struct {
	From data.In[float64]
	To   data.Out[float64]
}

// average gives each point of a rod the mean temperature of its neighbours. The ends keep theirs.
//
//starling:kernel
func average(r par.Range, a relaxArgs) {
	from, to := a.From.Slice(), a.To.Slice()
	for i := range r.Each(len(to)) {
		if i == 0 || i == len(to)-1 {
			to[i] = from[i]
		} else {
			to[i] = (from[i-1] + from[i+1]) / 2
		}
	}
}

var relax = codelet.New("relax", averageKernel)

type convergedArgs struct {
	X, Y data.In[float64]
	Done data.Out[int32]
}

//starling:kernel
func compare(r par.Range, a convergedArgs) {
	x, y := a.X.Slice(), a.Y.Slice()
	var change float64
	for i := range r.Each(len(x)) {
		par.Max(&change, math.Abs(x[i]-y[i]))
	}
	*a.Done.Value() = 0
	if change < 1e-9 {
		*a.Done.Value() = 1
	}
}

var converged = codelet.New("converged", compareKernel)

// solve relaxes x until it stops changing, and returns the number of turns.
func solve(g *runtime.Group, x data.Handle[float64], limit int) (int, error) {
	y, done := data.Temp[float64](x.Len()), data.Temp[int32](1)
	turn, err := runtime.Record(func(g *runtime.Group) {
		runtime.Submit(g, relax, relaxArgs{x.In(), y.Out()})
		runtime.Submit(g, relax, relaxArgs{y.In(), x.Out()})
		runtime.Submit(g, converged, convergedArgs{x.In(), y.In(), done.Out()})
	})
	if err != nil {
		return 0, err
	}
	return runtime.ReplayUntil(g, turn, done, limit)
}
