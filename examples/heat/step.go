package main

//go:generate go tool starling gen

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// stepArgs advances one tile. Around is the tile with one more point on every side.
type stepArgs struct {
	Around data.In[float32]
	Tile   data.Out[float32]
}

var step = codelet.New("step", diffuseKernel)

// diffuse works in place on every back end, so the rows of a tile have gaps between them.
//
//starling:kernel
func diffuse(r par.Range, a stepArgs) {
	for y, x := range r.Each2(a.Tile.Size(0), a.Tile.Size(1)) {
		above, row, below := a.Around.Row(y), a.Around.Row(y+1), a.Around.Row(y+2)
		a.Tile.Row(y)[x] = (above[x+1] + below[x+1] + row[x] + row[x+2] + row[x+1]) / 5
	}
}
