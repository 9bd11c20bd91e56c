package cost

import (
	"fmt"
	"math"
	"testing"
	"time"
)

const mib = 1 << 20

func TestModelIgnoresWarmUpAndFollowsAChange(t *testing.T) {
	var m Model
	expect := func(bytes int64, want time.Duration) {
		t.Helper()
		if got, known := m.Estimate(bytes); got != want || known != (want != 0) {
			t.Errorf("the estimate for %d bytes is %v, %v; want %v", bytes, got, known, want)
		}
	}
	m.Observe(mib, time.Second)
	expect(mib, 0)
	m.Observe(mib, time.Millisecond)
	expect(mib, time.Millisecond)
	expect(2*mib, 2*time.Millisecond)
	expect(100*mib, 0)
	for range maxSamples {
		m.Observe(mib, 5*time.Millisecond)
	}
	expect(mib, 5*time.Millisecond)
}

func teach(m *Model, size int64, took time.Duration) *Model {
	for range minSamples {
		m.Observe(size, took)
	}
	return m
}

func near(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if (got - want).Abs() > want/100 {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestModelInterpolatesAndExtrapolatesALittle(t *testing.T) {
	for name, law := range map[string]func(size float64) float64{
		"overhead and rate": func(size float64) float64 { return 5000 + size/100 },
		"matrix product":    func(size float64) float64 { return math.Pow(size, 1.5) / 100 },
	} {
		var m Model
		for _, size := range []int64{1 << 12, 1 << 28} {
			teach(&m, size, time.Duration(law(float64(size))))
		}
		for size := int64(1 << 13); size < 1<<28; size *= 3 {
			got, _ := m.Estimate(size)
			near(t, name, got, time.Duration(law(float64(size))))
		}
		for size, want := range map[int64]bool{0: false, 1 << 9: false, 1 << 10: true, 1 << 30: true, 1 << 31: false, math.MaxInt64: false} {
			if _, known := m.Estimate(size); known != want || m.Measured(size) {
				t.Errorf("%s: at %d, known is %v and measured %v", name, size, known, m.Measured(size))
			}
		}
	}
}

func TestALinkLearnsItsLatencyAndSpeed(t *testing.T) {
	var l Link
	truth := func(bytes int) time.Duration { return time.Duration(3000 + bytes/40) }
	near(t, "a copy on a new link", l.Copy(mib), TypicalCopy(mib))
	teach(&l.Model, 64, truth(64))
	near(t, "a long copy, after short ones", l.Copy(1<<30), TypicalCopy(1<<30))
	teach(&l.Model, 64*mib, truth(64*mib))
	for _, bytes := range []int{1, 64, 1 << 12, mib, 1 << 30} {
		near(t, fmt.Sprint("a copy of ", bytes), l.Copy(bytes), truth(bytes))
	}
}
