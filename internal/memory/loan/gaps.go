package loan

import "github.com/starling-go/starling/internal/memory/box"

// gaps describes a loan that has only some of its stretch, such as the left half of a matrix.
type gaps struct {
	// layout counts bytes from the start of the stretch.
	layout box.Layout
	band   band
}

func newGaps(start uintptr, layout box.Layout) *gaps {
	period := 0
	if layout.Size[box.Rows] > 1 {
		period = layout.RowStride
	}
	if layout.Size[box.Planes] > 1 {
		period = gcd(period, layout.PlaneStride)
	}
	from := int(start % uintptr(period))
	return &gaps{layout, band{period, from, from + layout.Size[box.Columns]}}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// band is the addresses whose remainders, for a period, lie from one number up to another, which may be past the period.
// Columns of one matrix have stretches that all overlap, and only their bands tell them apart quickly. The zero band is every address.
type band struct{ period, from, to int }

// with returns a band that has both.
func (b band) with(other band) band {
	if b.period != other.period {
		return band{}
	}
	return band{b.period, min(b.from, other.from), max(b.to, other.to)}
}

// misses reports whether the bands are known to share no address.
func (b band) misses(other band) bool {
	if b.period == 0 || b.period != other.period {
		return false
	}
	ahead := (other.from - b.from + b.period) % b.period
	return ahead >= b.to-b.from && b.period-ahead >= other.to-other.from
}

func (n *node) ownBand() band {
	if n.gaps == nil {
		return band{}
	}
	return n.gaps.band
}

// meets reports whether two loans, whose stretches overlap, share a byte.
func (n *node) meets(other *node) bool {
	if n.gaps == nil {
		n, other = other, n
	}
	switch {
	case n.gaps == nil:
		return true
	case other.gaps == nil:
		return n.gaps.layout.Touches(int(other.start-n.start), int(other.end-n.start))
	case n.gaps.band.misses(other.gaps.band):
		return false
	}
	distance := int(other.start - n.start)
	for at, length := range other.gaps.layout.Runs() {
		if n.gaps.layout.Touches(distance+at, distance+at+length) {
			return true
		}
	}
	return false
}
