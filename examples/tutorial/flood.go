package main

//go:generate go tool starling gen

import (
	"context"
	"os"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
)

type surveyArgs struct {
	Sea     float32
	Heights data.In[float32]
	Dry     data.InOut[int32]
}

//starling:kernel
func countDry(r par.Range, a surveyArgs) {
	heights := a.Heights.Slice()
	for i := range r.Each(len(heights)) {
		if heights[i] > a.Sea {
			par.Add(a.Dry.Value(), 1)
		}
	}
}

var survey = codelet.New("survey", countDryKernel)

// device is where surveys run. If it is empty, Starling chooses.
var device = runtime.On(os.Getenv("DEVICE"))

// flood raises the sea a metre at a time, until half of the land is gone.
func flood(ctx context.Context, rt *runtime.Runtime, heights data.Handle[float32]) (float32, error) {
	var atFirst int32
	for sea := float32(0); ; sea++ {
		var dry int32
		g := rt.Group(ctx)
		runtime.Submit(g, survey, surveyArgs{sea, heights.In(), data.WrapValue(&dry).InOut()}, device)
		if err := g.Wait(); err != nil {
			return 0, err
		}
		atFirst = max(atFirst, dry)
		if dry <= atFirst/2 {
			return sea, nil
		}
	}
}
