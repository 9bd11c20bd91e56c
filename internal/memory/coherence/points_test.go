package coherence

import (
	"math/rand/v2"
	"testing"

	"github.com/starling-go/starling/internal/memory/box"
)

func TestPointsAgreeWithARegion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	draw := func() (b box.Box) {
		for axis := range b.Lo {
			b.Lo[axis] = random.IntN(6)
			b.Hi[axis] = b.Lo[axis] + 1 + random.IntN(4)
		}
		return b
	}
	var (
		got  points
		want box.Region
	)
	for step := range 3000 {
		if b := draw(); random.IntN(2) == 0 {
			got.add(b)
			want.Add(b)
		} else {
			got.remove(b)
			want.Remove(b)
		}
		b := draw()
		n := want.Within(b).Len()
		if got.count(b) != n || got.within(b).Len() != n || got.lacks(b).Len() != b.Len()-n || got.overlaps(b) != (n > 0) {
			t.Fatalf("after step %d the set has %v of %v, want %v", step, got.within(b), b, want.Within(b))
		}
	}
}

func TestTheTilesOfAGridBecomeOneBox(t *testing.T) {
	const count, side = 64, 3
	var set points
	for i := range count * count {
		row, column := i/count*side, i%count*side
		set.add(box.Box{Lo: [3]int{0, row, column}, Hi: [3]int{1, row + side, column + side}})
	}
	if all := (box.Box{Hi: [3]int{1, count * side, count * side}}); !set.is(all) {
		t.Errorf("the set has %d boxes", len(set.within(all)))
	}
}
