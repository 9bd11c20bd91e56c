package box

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/suites/seeded"
)

const side = 9

var anyBox = rapid.Custom(func(t *rapid.T) (b Box) {
	for axis := range b.Lo {
		b.Lo[axis] = rapid.IntRange(0, side-1).Draw(t, "from")
		b.Hi[axis] = rapid.IntRange(b.Lo[axis]+1, side).Draw(t, "to")
	}
	return b
})

// points lists a region's, as offsets in a cube, with repeats.
func points(r ...Box) (all []int) {
	for _, b := range r {
		for at, n := range Packed([3]int{side, side, side}).Part([3]int{}, b).Runs() {
			for i := range n {
				all = append(all, at+i)
			}
		}
	}
	return all
}

func TestARegionIsASetOfPoints(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var r Region
		model := map[int]bool{}
		for _, b := range rapid.SliceOfN(anyBox, 1, 8).Draw(t, "boxes") {
			inside := slices.DeleteFunc(points(b), func(p int) bool { return !model[p] })
			if r.Within(b).Len() != len(inside) || r.Lacks(b).Len() != b.Len()-len(inside) || r.Overlaps(b) != (len(inside) > 0) {
				t.Fatalf("%v has %d points of %v", r, len(inside), b)
			}
			adding := rapid.Bool().Draw(t, "adding")
			if r.Remove(b); adding {
				r.Add(b)
			}
			for _, p := range points(b) {
				if delete(model, p); adding {
					model[p] = true
				}
			}
			if !slices.Equal(slices.Sorted(slices.Values(points(r...))), slices.Sorted(maps.Keys(model))) {
				t.Fatalf("the region is %v", r)
			}
		}
	})
}

func TestAMapGivesEachPointItsLastValue(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var m Map[int]
		model := map[int]int{}
		for _, b := range rapid.SliceOfN(anyBox, 1, 30).Draw(t, "boxes") {
			inside := map[int]bool{}
			for _, p := range points(b) {
				inside[model[p]] = true
			}
			if got := m.Any(b); !inside[got] || got == 0 && len(inside) > 1 {
				t.Fatalf("%v has the values %v, not %d", b, inside, got)
			}
			value := rapid.IntRange(0, 3).Draw(t, "value")
			m.Set(b, value)
			for _, p := range points(b) {
				model[p] = value
			}
			maps.DeleteFunc(model, func(_, value int) bool { return value == 0 })
			if m.Empty() != (len(model) == 0) {
				t.Fatalf("Empty is %v with %d points", m.Empty(), len(model))
			}
		}
	})
}

func TestPiecesMakeUpABoxInOrder(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		whole, limit := Box{Hi: anyBox.Draw(t, "box").Size()}, rapid.IntRange(1, 100).Draw(t, "limit")
		pieces := slices.Collect(Pieces(whole.Hi, limit))
		if !slices.Equal(points(pieces...), points(whole)) || slices.ContainsFunc(pieces, func(b Box) bool { return b.Len() > limit }) {
			t.Fatalf("the pieces are %v", pieces)
		}
	})
}
