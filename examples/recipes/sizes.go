package recipes

import (
	"context"
	"strconv"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type splitArgs struct {
	Line     string
	Readings data.Out[[]float64]
}

var split = codelet.New("split", cpu.Func(func(_ context.Context, a splitArgs) error {
	var readings []float64
	for field := range strings.FieldsSeq(a.Line) {
		reading, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return err
		}
		readings = append(readings, reading)
	}
	*a.Readings.Value() = readings
	return nil
}))

type convertArgs struct{ Degrees data.InOut[float64] }

//starling:kernel
func toCelsius(r par.Range, a convertArgs) {
	degrees := a.Degrees.Slice()
	for i := range r.Each(len(degrees)) {
		degrees[i] = (degrees[i] - 32) * 5 / 9
	}
}

var convert = codelet.New("convert", toCelsiusKernel)

type convertAllArgs struct{ Readings data.InOut[[]float64] }

var convertAll = codelet.New("convert all", cpu.Func(func(ctx context.Context, a convertAllArgs) error {
	g := runtime.Nested(ctx)
	runtime.Submit(g, convert, convertArgs{data.Wrap(*a.Readings.Value()).InOut()})
	return g.Wait()
}))

// celsius converts a line with any number of readings in Fahrenheit.
func celsius(g *runtime.Group, line string) ([]float64, error) {
	var result []float64
	readings := data.WrapValue(&result) // one element, which is a slice
	runtime.Submit(g, split, splitArgs{line, readings.Out()})
	runtime.Submit(g, convertAll, convertAllArgs{readings.InOut()})
	err := g.Wait()
	return result, err
}

// above returns the readings that are over a limit, in ascending order.
func above(g *runtime.Group, readings data.Handle[float64], limit float64) ([]float64, error) {
	room, count := data.Temp[float64](readings.Len()), data.Temp[int](1)
	ops.Filter(g, room, count, readings, ops.Greater, limit)
	n, err := runtime.ReadValue(g, count)
	if err != nil {
		return nil, err
	}
	kept := room.Part(data.Span{To: n})
	ops.Sort(g, kept)
	result := make([]float64, n)
	return result, runtime.Read(g, kept, result)
}
