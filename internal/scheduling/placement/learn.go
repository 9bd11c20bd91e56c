package placement

import (
	"time"

	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/support/clock"
)

const (
	// maxTrials bounds the tasks that a target gets before it is known to deserve them.
	maxTrials = 2
	// retrialShare is how many times the cost of a retrial its rivals must have worked first.
	retrialShare = 64
	// A core that has not been measured is taken to get through this much in a nanosecond.
	coreBytes, coreFlops = 1, 16
)

// work is the size of a task. flops is 0 unless it has a hint.
type work struct {
	bytes int
	flops int64
}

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
	} else if c.Brief() {
		spent *= sampleGap
	}
	for _, rival := range c.plan.candidates {
		if rival.Target != t {
			theirs, _ := rival.model(c.work)
			theirs.Forgo(size, spent)
		}
	}
}

// retrialIsDue reports whether an option that keeps losing should be tried again.
// Its estimate may come from bad samples, and only running there can tell.
func (c *Choice) retrialIsDue(rivals []Choice) bool {
	t := c.Target
	m, size := t.model(c.work)
	budget := m.Forgone(size) / retrialShare
	if budget == 0 || t.trials.Load() > 0 || t.Device == nil && !c.known { // a guess puts no bound on what it could cost
		return false
	}
	return budget >= t.hope(c.Run, c.work, rivals)+c.copies.expected
}

// hope lowers a run time to that of an identical device, doubled for each retrial so far.
func (t *Target) hope(run time.Duration, w work, rivals []Choice) time.Duration {
	for _, c := range rivals {
		rival := c.Target
		if t.Device == nil || rival.impl != t.impl || rival.Device.Info.Model != t.Device.Info.Model {
			continue
		}
		if theirs, known := rival.estimate(w); known && theirs < run>>t.retrials.Load() {
			run = theirs << t.retrials.Load()
		}
	}
	return run
}

func (t *Target) beginTrial() {
	t.closedAt.Store(int64(clock.Now()))
	t.trials.Add(1)
}

// closedFor returns how long the target has been building or, for one more trial, busy with as many as it may have.
func (t *Target) closedFor(trial bool) time.Duration {
	if a := t.attempt.Load(); a != nil && !a.over.Load() {
		return max(1, clock.Now()-a.began)
	}
	if trial && t.trials.Load() >= maxTrials {
		return max(1, clock.Now()-time.Duration(t.closedAt.Load()))
	}
	return 0
}
