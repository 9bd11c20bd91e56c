package recipes

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet/codelettest"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestConvertIsRight(t *testing.T) {
	rt, err := runtime.New(runtime.Config{Check: true, Devices: []string{"cpu"}})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()

	degrees := []float64{32, 212, -40}
	g := rt.Group(t.Context())
	runtime.Submit(g, convert, convertArgs{data.Wrap(degrees).InOut()})
	if err := g.Wait(); err != nil {
		t.Fatal(err)
	}
	if want := []float64{0, 100, -40}; !slices.Equal(degrees, want) {
		t.Errorf("got %v, want %v", degrees, want)
	}
}

func TestConvertIsTheSameEverywhere(t *testing.T) {
	codelettest.Build(t, convert)
	degrees := data.Wrap([]float64{-459.67, 0, 98.6, 451})
	codelettest.Compare(t, convert, convertArgs{degrees.InOut()}, codelettest.Tolerance{})
}
