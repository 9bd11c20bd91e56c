package box

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/suites/seeded"
)

func appendValues(values []int, nodes ...*Node[int]) []int {
	for _, n := range nodes {
		if n.Leaves() == 1 {
			values = append(values, n.Value)
		} else {
			values = appendValues(values, n.Children[:]...)
		}
	}
	return values
}

func TestATreeFindsWhatOverlaps(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var tree Tree[int]
		leaves := map[int]*Node[int]{}
		boxes := rapid.SliceOfNDistinct(anyBox, 1, 60, rapid.ID).Draw(t, "boxes")
		for i, b := range boxes {
			leaves[i] = tree.Add(b)
			leaves[i].Value = i
			if old := rapid.IntRange(0, 2*i).Draw(t, "removed"); leaves[old] != nil {
				tree.Remove(leaves[old])
				delete(leaves, old)
			}
		}
		for i, leaf := range leaves {
			var want []int
			for j, b := range boxes {
				if j != i && leaves[j] != nil && b.Overlaps(boxes[i]) {
					want = append(want, j)
				}
			}
			got := appendValues(nil, leaf.Overlapping(nil)...)
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Fatalf("%v overlaps %v, not %v", boxes[i], want, got)
			}
		}
	})
}

func TestRowsOfOneValueAreOnePatch(t *testing.T) {
	var m Map[int]
	for _, row := range []int{0, 2, 4, 1, 3} {
		m.Set(Box{[3]int{0, row, 0}, [3]int{1, row + 1, 9}}, 7)
	}
	if want := (Box{Hi: [3]int{1, 5, 9}}); m.root.Box != want {
		t.Errorf("the first patch is %v, want %v", m.root.Box, want)
	}
}
