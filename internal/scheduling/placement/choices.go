package placement

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/sched"
)

// unknownRun is what a trial on a device is booked at until it ends.
const unknownRun = 2500 * time.Microsecond

// listChoices fills in p.choices, with those of one device next to each other.
// An error means that there is none, and comes with a device's name if only one failed.
func (plan *Plan) listChoices(p *selection) (device string, err error) {
	uses, w := p.Task.Uses, p.size()
	fits := func(t *Target) bool { return p.Avoid&(1<<t.Index()) == 0 && t.unfit(uses, w.bytes) == nil }
	p.choices = p.choices[:0]
	hasFirstChoice := false
	for _, c := range plan.candidates {
		if (!c.lastResort || !hasFirstChoice) && !slices.ContainsFunc(c.preferred, fits) && fits(c.Target) {
			p.choices = append(p.choices, Choice{Target: c.Target, work: w})
			hasFirstChoice = !c.lastResort
		}
	}
	if len(p.choices) == 0 {
		return plan.whyNone(uses, w.bytes)
	}
	plan.placer.dropNeedlessCards(p)
	for i := range p.choices {
		c := &p.choices[i]
		if i > 0 && c.Target.Device == p.choices[i-1].Target.Device {
			c.copies = p.choices[i-1].copies
		} else {
			c.copies = plan.placer.copyTime(uses, c.Target)
		}
		c.predict()
		if len(p.choices) > 1 {
			c.plan, c.delay = plan, c.Target.unavailableFor(c.trial)
			c.retrial = c.retrialIsDue(p.choices)
		}
	}
	return "", nil
}

// size returns the task's bytes and flops.
func (p *Placement) size() work {
	w := work{flops: p.Flops}
	for _, use := range p.Task.Uses {
		if use.Mode != 0 {
			w.bytes += min(use.Buffer.Bytes, math.MaxInt-w.bytes)
		}
	}
	return w
}

// predict fills in the expected run time, and whether the task would be a trial.
func (c *Choice) predict() {
	t := c.Target
	model, size := t.model(c.work)
	c.measured = model.Measured(size)
	c.Run, c.known = t.estimate(c.work)
	c.trial = !c.known && (t.Device != nil || len(t.codelet.Funcs) > 1)
}

// competingRun is the run time that a choice competes with. It is 0 for a retrial, so that the retrial wins.
func (c *Choice) competingRun() time.Duration {
	if c.retrial {
		return 0
	}
	return c.Run
}

// describeChoices turns the choices into what a policy sees: the one that would finish first on each device.
func (plan *Plan) describeChoices(p *selection, workerFree bool) *sched.Task {
	var storage [8]graph.Stream
	streams, policyTask := p.Task.Streams(storage[:0]), &p.policyTask
	policyTask.Codelet = plan.codelet.Name
	policyTask.Label = p.Task.Label
	policyTask.Priority = int(p.Priority)
	policyTask.Places = policyTask.Places[:0]
	for i := range p.choices {
		c := &p.choices[i]
		place := sched.Place{
			Device: c.Target.Name(), Wait: plan.placer.expectedWait(c.Target, workerFree, streams) + c.delay,
			Copy: c.copies.expected, Run: c.competingRun(), Known: c.known && !c.retrial,
		}
		if c.retrial {
			place.Copy = c.copies.least
		}
		if i == 0 || c.Target.Device != p.choices[i-1].Target.Device {
			policyTask.Places = append(policyTask.Places, place)
		} else if last := &policyTask.Places[len(policyTask.Places)-1]; place.Finish() < last.Finish() {
			*last = place
		}
	}
	return policyTask
}

// indexOf returns the memory node of the place with an index in the policy's Places.
func (p *selection) indexOf(place int) (index int, exists bool) {
	for i, c := range p.choices {
		if i > 0 && c.Target.Device != p.choices[i-1].Target.Device {
			place--
		}
		if place == 0 {
			return c.Target.Index(), true
		}
	}
	return 0, false
}

// whyNone explains why no target can run a task. It names a device if there is only one.
func (plan *Plan) whyNone(uses []coherence.Use, bytes int) (device string, err error) {
	if len(plan.candidates) == 1 {
		if err := plan.candidates[0].unfit(uses, bytes); err != nil {
			return plan.candidates[0].Name(), err
		}
	}
	reasons, seen := []error{ErrNoDevice}, map[string]bool{}
	for _, c := range plan.candidates {
		// Identical devices give identical logs.
		if err := c.unfit(uses, bytes); err != nil && !seen[err.Error()] {
			reasons = append(reasons, fmt.Errorf("%s: %w", c.Name(), err))
			seen[err.Error()] = true
		}
	}
	return "", errors.Join(reasons...)
}
