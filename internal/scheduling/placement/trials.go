package placement

import (
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

const (
	// maxTrials bounds the tasks that a target gets before it is known to deserve them.
	maxTrials = 2
	// retrialShare spaces retrials: the other targets must first work for this many times the retrial's cost.
	retrialShare = 64
)

// retrialIsDue reports whether a target that keeps losing should be tried again.
// Its estimate may come from bad samples, and only running there can tell.
func (c *Choice) retrialIsDue(rivals []Choice) bool {
	t := c.Target
	m, size := t.model(c.work)
	budget := m.Forgone(size) / retrialShare
	if budget == 0 || t.trials.Load() > 0 || t.Device == nil && !c.known { // a guess puts no bound on what it could cost
		return false
	}
	return budget >= t.optimisticRun(c.Run, c.work, rivals)+c.copies.expected
}

// optimisticRun lowers a run time to the estimate on an identical device, doubled for each retrial so far.
func (t *Target) optimisticRun(run time.Duration, w work, rivals []Choice) time.Duration {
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
	t.lastTrialAt.Store(int64(clock.Now()))
	t.trials.Add(1)
}

// unavailableFor returns how long the target has been building or, for one more trial, busy with as many as it may have.
func (t *Target) unavailableFor(trial bool) time.Duration {
	if a := t.attempt.Load(); a != nil && !a.over.Load() {
		return max(1, clock.Now()-a.began)
	}
	if trial && t.trials.Load() >= maxTrials {
		return max(1, clock.Now()-time.Duration(t.lastTrialAt.Load()))
	}
	return 0
}
