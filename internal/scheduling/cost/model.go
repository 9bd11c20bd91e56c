// Package cost predicts how long tasks and copies take, and keeps what it learns between runs.
package cost

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxSamples is how many samples a class keeps. The fastest of them is the
	// estimate, because warm-up and interference only ever add time.
	maxSamples = 4
	// minSamples is how many samples make an estimate. The first may be a warm-up.
	minSamples = 2
	// maxScale is the factor by which an estimate may lie outside the sizes seen. Further
	// off, a model does not guess: a tiny task's time is all overhead.
	maxScale = 4
	// maxDuration bounds samples and estimates, so that sums of them cannot overflow.
	maxDuration = 24 * time.Hour
	// classCount is the number of size classes, one for each bit of a size.
	classCount = 64
)

// Sample is one run. Its size is in the model's unit: bytes or flops.
type Sample struct {
	Size int64         `json:"size"`
	Took time.Duration `json:"ns"`
}

// byPace orders samples by their time for each unit of size, the fastest first.
func byPace(a, b Sample) int {
	return cmp.Compare(float64(a.Took)/float64(a.Size), float64(b.Took)/float64(b.Size))
}

// Model learns the time of one kind of work on one device, in a class for each
// doubling of its size. The zero value knows nothing. Estimates take no lock.
type Model struct {
	// known has a bit for each class that has a point.
	known   atomic.Uint64
	classes [classCount]class
	mu      sync.Mutex
	// hostTimed says that the device's clock is wrong, so that the host takes the samples.
	hostTimed bool
}

// class is what a model knows of the sizes from one power of two to the next.
type class struct {
	// fastest is the fastest sample, as pack encodes it.
	fastest atomic.Uint64
	// forgone is the time that other devices have spent on such work since the last sample.
	forgone atomic.Int64

	samples [maxSamples]Sample // a ring buffer
	// count is the number of samples so far, and fresh the number that this process took.
	count, fresh int
	// restored is the part of forgone that came from the file.
	restored time.Duration
	// hostTimed says that the samples from the file were taken by the host.
	hostTimed bool
}

func classOf(size int64) int { return bits.Len64(uint64(max(1, size))) - 1 }

// point is a sample as floats, for interpolation. Its zero value means no sample.
type point struct{ size, took float64 }

// pack encodes a sample as two float32s, so that it fits in one atomic word.
func pack(s Sample) uint64 {
	return uint64(math.Float32bits(float32(s.Size)))<<32 | uint64(math.Float32bits(float32(s.Took)))
}

// point returns a class's fastest sample.
func (m *Model) point(class int) point {
	packed := m.classes[class].fastest.Load()
	return point{float64(math.Float32frombits(uint32(packed >> 32))), float64(math.Float32frombits(uint32(packed)))}
}

// scaled returns the time for another size, at the same rate.
func (p point) scaled(size float64) float64 { return p.took * size / p.size }

// duration rounds an estimate, and keeps it between 1 ns and maxDuration.
func duration(nanoseconds float64) time.Duration {
	return time.Duration(math.Round(min(max(1, nanoseconds), float64(maxDuration))))
}

// Observe records one run.
func (m *Model) Observe(size int64, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(Sample{max(1, size), min(max(1, took), maxDuration)})
	c := &m.classes[classOf(size)]
	c.fresh++
	c.restored = 0
	c.forgone.Store(0)
}

func (m *Model) add(s Sample) {
	at := classOf(s.Size)
	c := &m.classes[at]
	c.samples[c.count%maxSamples] = s
	c.count++
	if c.count >= minSamples {
		c.fastest.Store(pack(slices.MinFunc(c.samples[:min(c.count, maxSamples)], byPace)))
		m.known.Or(1 << at)
	}
}

// TimeByHost records that the device's clock is wrong, and drops the restored samples that came
// from that clock. Call it before any Observe.
func (m *Model) TimeByHost() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.hostTimed {
		return
	}
	m.hostTimed = true
	for at := range m.classes {
		if c := &m.classes[at]; !c.hostTimed {
			m.known.And(^(1 << at))
			c.count, c.fresh = 0, 0
		}
	}
}

// Measured reports whether the estimate for a size comes from runs of about that size.
func (m *Model) Measured(size int64) bool { return m.known.Load()&(1<<classOf(size)) != 0 }

// around returns the nearest points on each side of a size, zero where there is none.
// If the size's own class has a point, that point is both results.
func (m *Model) around(size int64) (below, above point) {
	known := m.known.Load()
	own := classOf(size)
	if smaller := known << (classCount - 1 - own); smaller != 0 {
		below = m.point(own - bits.LeadingZeros64(smaller))
	}
	if larger := known >> own; larger != 0 {
		above = m.point(own + bits.TrailingZeros64(larger))
	}
	return below, above
}

// Estimate predicts the time for a size. It interpolates between the sizes seen, and scales a little beyond them.
func (m *Model) Estimate(size int64) (run time.Duration, known bool) {
	below, above := m.around(size)
	switch x := float64(max(1, size)); {
	case below.size != 0 && above.size > below.size:
		return duration(interpolate(below, above, x)), true
	case below.size != 0 && x <= below.size*maxScale:
		return duration(below.scaled(x)), true
	case above.size != 0 && x >= above.size/maxScale:
		return duration(above.scaled(x)), true
	}
	return 0, false
}

// interpolate takes the lower of a line, which fits an overhead plus a rate, and a
// power law, which fits a matrix product. Each is too high where the other fits.
func interpolate(a, b point, size float64) float64 {
	line := a.took + (b.took-a.took)*(size-a.size)/(b.size-a.size)
	power := a.took * math.Pow(b.took/a.took, math.Log(size/a.size)/math.Log(b.size/a.size))
	return min(line, power)
}

// Forgo records that another device spent some time on work of this size.
func (m *Model) Forgo(size int64, spent time.Duration) {
	m.classes[classOf(size)].forgone.Add(int64(spent))
}

// Forgone returns the time that other devices have spent on work of about this size since such
// work last ran on this model's device.
func (m *Model) Forgone(size int64) time.Duration {
	return time.Duration(m.classes[classOf(size)].forgone.Load())
}
