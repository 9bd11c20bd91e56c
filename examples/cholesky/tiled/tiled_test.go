package tiled

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestSubmitRefusesABadShape(t *testing.T) {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	g := rt.Group(t.Context())
	defer g.Close()
	for tile, shape := range [][]int{{2, 2}, {1, 4}, {4}} {
		err := Submit(g, data.New[float32](4, data.Shape(shape...)), tile)
		if err == nil || !strings.Contains(err.Error(), "square matrix") {
			t.Errorf("the shape %v with tiles of %d gave %v", shape, tile, err)
		}
	}
}
