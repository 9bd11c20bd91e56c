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

// survey fills in the options of a task, with those of one device next to each other.
// An error means that there is none, and comes with a device's name if only one failed.
func (plan *Plan) survey(p *deliberation) (device string, err error) {
	uses, w := p.Task.Uses, p.size()
	fits := func(t *Target) bool { return p.Avoid&(1<<t.Index()) == 0 && t.unfit(uses, w.bytes) == nil }
	p.options = p.options[:0]
	hasFirstChoice := false
	for _, c := range plan.candidates {
		if (!c.lastResort || !hasFirstChoice) && !slices.ContainsFunc(c.twins, fits) && fits(c.Target) {
			p.options, hasFirstChoice = append(p.options, Choice{Target: c.Target, work: w}), !c.lastResort
		}
	}
	if len(p.options) == 0 {
		return plan.whyNone(uses, w.bytes)
	}
	for i := range p.options {
		c := &p.options[i]
		if i > 0 && c.Target.Device == p.options[i-1].Target.Device {
			c.copies = p.options[i-1].copies
		} else {
			c.copies = plan.placer.copyTime(uses, c.Target)
		}
		c.predict()
		if len(p.options) > 1 {
			c.plan, c.delay = plan, c.Target.closedFor(c.trial)
			c.retrial = c.retrialIsDue(p.options)
		}
	}
	return "", nil
}

func (p *Placement) size() work {
	w := work{flops: p.Flops}
	for _, use := range p.Task.Uses {
		if use.Mode != 0 {
			w.bytes += min(use.Buffer.Bytes, math.MaxInt-w.bytes)
		}
	}
	return w
}

func (c *Choice) predict() {
	t := c.Target
	model, size := t.model(c.work)
	c.measured = model.Measured(size)
	c.Run, c.known = t.estimate(c.work)
	c.trial = !c.known && (t.Device != nil || len(t.codelet.Funcs) > 1)
}

// hoped is the run time that an option competes with.
func (c *Choice) hoped() time.Duration {
	if c.retrial {
		return 0
	}
	return c.Run
}

// describe turns the options into what a policy sees: the most promising on each device.
func (plan *Plan) describe(p *deliberation, atHand bool) *sched.Task {
	var storage [8]graph.Stream
	streams, offer := p.Task.Streams(storage[:0]), &p.offer
	offer.Codelet = plan.codelet.Name
	offer.Label = p.Task.Label
	offer.Priority = int(p.Priority)
	offer.Places = offer.Places[:0]
	for i := range p.options {
		c := &p.options[i]
		place := sched.Place{
			Device: c.Target.Name(), Wait: plan.placer.wait(c.Target, atHand, streams) + c.delay,
			Copy: c.copies.expected, Run: c.hoped(), Known: c.known && !c.retrial,
		}
		if c.retrial {
			place.Copy = c.copies.least
		}
		if i == 0 || c.Target.Device != p.options[i-1].Target.Device {
			offer.Places = append(offer.Places, place)
		} else if last := &offer.Places[len(offer.Places)-1]; place.Finish() < last.Finish() {
			*last = place
		}
	}
	return offer
}

// indexOf returns the memory index of one of the places that describe lists.
func (p *deliberation) indexOf(place int) (index int, exists bool) {
	for i, c := range p.options {
		if i > 0 && c.Target.Device != p.options[i-1].Target.Device {
			place--
		}
		if place == 0 {
			return c.Target.Index(), true
		}
	}
	return 0, false
}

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
			reasons, seen[err.Error()] = append(reasons, fmt.Errorf("%s: %w", c.Name(), err)), true
		}
	}
	return "", errors.Join(reasons...)
}
