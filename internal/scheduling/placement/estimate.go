package placement

import (
	"time"

	"github.com/starling-go/starling/internal/scheduling/cost"
)

// A core that has not been measured is taken to get through this much in a nanosecond.
const coreBytes, coreFlops = 1, 16

// work is the size of a task. flops is 0 unless it has a hint.
type work struct {
	bytes int
	flops int64
}

// model returns the cost model for a task, and the task's size in that model's unit.
func (t *Target) model(w work) (m *cost.Model, size int64) {
	if w.flops > 0 {
		return t.byFlops, w.flops
	}
	return t.byBytes, int64(w.bytes)
}

// estimate returns a run time, and whether the codelet's own runs vouch for it.
// A device of which nothing at all is known takes no time.
func (t *Target) estimate(w work) (run time.Duration, known bool) {
	m, size := t.model(w)
	if run, known = m.Estimate(size); known {
		return run, true
	}
	if w.flops > 0 {
		run, _ = t.hinted.Estimate(w.flops)
	}
	if run == 0 && t.Device == nil {
		run = time.Duration(min(max(int64(w.bytes)/coreBytes, w.flops/coreFlops), 1<<40))
	}
	return run, false
}

// Observe teaches the target how long the task took, and brings its rivals nearer to a retrial.
func (c *Choice) Observe(took time.Duration) {
	t := c.Target
	m, size := t.model(c.work)
	m.Observe(size, took)
	if c.flops > 0 {
		t.hinted.Observe(c.flops, took)
	}
	if c.retrial {
		t.retrials.Add(1)
	}
	if c.trial || c.plan == nil {
		return
	}
	spent := min(took, c.Run) // one disturbed run buys no retrial
	if t.Device == nil {
		spent /= time.Duration(c.plan.placer.settings.Workers)
	} else {
		spent *= time.Duration(c.gap())
	}
	for _, rival := range c.plan.candidates {
		if rival.Target != t {
			theirs, _ := rival.model(c.work)
			theirs.Forgo(size, spent)
		}
	}
}
