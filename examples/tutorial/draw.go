package main

import (
	"context"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/worker/cpu"
)

type drawArgs struct {
	Sea     float32
	Heights data.In[float32]
	Picture data.Out[string]
}

var draw = codelet.New("draw", cpu.Func(func(_ context.Context, a drawArgs) error {
	const shades = ".+*#@" // water, and then one for each 150 m
	var picture strings.Builder
	for y := size / 20; y < size; y += size / 10 {
		for x := 0; x < size; x += size / 48 {
			above := a.Heights.Row(y)[x] - a.Sea
			picture.WriteByte(shades[min(max(int(above+149)/150, 0), 4)])
		}
		picture.WriteByte('\n')
	}
	*a.Picture.Value() = picture.String()
	return nil
}))
