package cost

import "time"

// Typical figures for a GPU on PCI Express, with copies staged through page-locked memory.
const (
	// Launch is what a task costs a device besides its kernel.
	Launch           = 5 * time.Microsecond
	copyLatency      = 20 * time.Microsecond
	copyBytesPerNano = 8
	// largeCopy is the size from which a copy's time shows the link's speed, and not its latency.
	largeCopy = 1 << 20
)

// Link learns the time of copies in one direction between the host and a device,
// or to a device from its peers. The zero value assumes typical figures.
type Link struct{ Model }

// TypicalCopy estimates a copy on a link that has not been measured.
func TypicalCopy(bytes int) time.Duration {
	return copyLatency + duration(float64(bytes)/copyBytesPerNano)
}

// Copy estimates one copy. Typical figures stand in for the latency until a short
// copy has been seen, and for the speed until a long one has.
func (l *Link) Copy(bytes int) time.Duration {
	below, above := l.around(int64(bytes))
	switch x := float64(max(1, bytes)); {
	case below.size == 0 && above.size == 0:
		return TypicalCopy(bytes)
	case below.size == 0:
		return duration(interpolate(point{1, min(above.took, float64(copyLatency))}, above, x))
	case above.size > below.size:
		return duration(interpolate(below, above, x))
	case below.size >= largeCopy:
		return duration(below.scaled(x))
	default:
		return duration(max(below.took+(x-below.size)/copyBytesPerNano, below.took/2))
	}
}
