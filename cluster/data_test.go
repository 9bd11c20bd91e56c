package cluster

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/cluster/flow"
)

func TestLayouts(t *testing.T) {
	c := &Cluster{flow: &flow.Flow{Size: 6}}
	var blocks, tiles []int
	for i := range 12 {
		blocks, tiles = append(blocks, c.Block(i, 12)), append(tiles, c.BlockCyclic(i/4, i%4))
	}
	if want := []int{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5}; !slices.Equal(blocks, want) {
		t.Errorf("the blocks' owners are %v, want %v", blocks, want)
	}
	if want := []int{0, 1, 2, 0, 3, 4, 5, 3, 0, 1, 2, 0}; !slices.Equal(tiles, want) {
		t.Errorf("the tiles' owners are %v, want %v", tiles, want)
	}
}
