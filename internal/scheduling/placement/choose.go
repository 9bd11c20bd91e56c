package placement

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/support/fault"
	"github.com/starling-go/starling/sched"
)

// Outcome is what became of a task in Choose.
type Outcome uint8

const (
	// Chosen tasks have a Target.
	Chosen Outcome = iota
	// Kept tasks wait in the placer, until it passes them to Settings.Resume.
	Kept
	// AskAgain says that something has changed, which may be that the task's group is cancelled.
	AskAgain
	// unavailable says that the task's place is busy with a build or with trials. Choose parks the task, and never returns this.
	unavailable
)

// Choose asks the policy for a ready task's device, and picks an implementation there. workerFree says that a CPU worker is free to run
// the task now. An error means that it can run nowhere, and comes with a device's name if only one failed.
func (plan *Plan) Choose(placement *Placement, workerFree bool) (_ Outcome, device string, err error) {
	waiting := &plan.placer.waiting
	epoch := waiting.epoch.Load()
	p := selections.Get().(*selection)
	p.Placement = placement
	outcome, device, err := plan.choose(p, workerFree)
	p.Placement = nil
	selections.Put(p)
	if outcome == unavailable {
		outcome = waiting.park(placement, epoch)
	}
	return outcome, device, err
}

// ChooseEarly chooses for a brief task that has only one place, before it is ready. That takes the
// work off the goroutine that will release it, which in a chain is the one that launches.
func (plan *Plan) ChooseEarly(p *Placement) {
	t := plan.sole
	if t == nil || t.finishedBuild() == nil {
		return
	}
	p.Choice = Choice{Target: t, work: p.size()}
	p.predict()
	p.chosenEarly = p.Brief() && t.unfit(p.Task.Uses, p.bytes) == nil
}

// selection is a placement during one call of Choose, with reusable storage.
type selection struct {
	*Placement
	// choices has an entry for each target that could run the task.
	choices []Choice
	// policyTask is what the policy is shown.
	policyTask sched.Task
}

var selections = sync.Pool{New: func() any { return new(selection) }}

// choose is Choose without the parking.
func (plan *Plan) choose(p *selection, workerFree bool) (_ Outcome, device string, err error) {
	pl := plan.placer
	pl.unbook(p.Placement)
	p.Choice = Choice{}
	device, err = plan.listChoices(p)
	if err != nil {
		return 0, device, err
	}
	if p.hasSlot && !plan.chooseImplementation(p, p.slot) {
		pl.releaseSlot(p.Placement)
	}
	if p.hasSlot {
		return Chosen, "", nil
	}
	decision, home, err := plan.decide(p, workerFree)
	if err != nil {
		return 0, "", err
	}
	p.Task.Priority, p.Local = int64(decision.Priority), decision.Local
	if home == sched.Anywhere || decision.Stealable {
		return plan.placeAnywhere(p, home), "", nil
	}
	if plan.chooseImplementation(p, home) {
		return Chosen, "", nil
	}
	if len(p.choices) > 1 {
		at := slices.IndexFunc(p.choices, func(c Choice) bool { return c.Target.Index() == home })
		pl.resumeWithin(p.choices[at].delay)
	}
	return unavailable, "", nil
}

// decide returns the policy's decision, and the memory node of its place.
func (plan *Plan) decide(p *selection, workerFree bool) (d sched.Decision, home int, err error) {
	pl := plan.placer
	if len(p.choices) == 1 && pl.byDefault {
		return sched.Decision{Priority: int(p.Priority), Local: true}, p.choices[0].Target.Index(), nil
	}
	policyTask := plan.describeChoices(p, workerFree)
	if p.Explains {
		p.explain()
	}
	d, err = pl.ask(policyTask)
	if err != nil || d.Place == sched.Anywhere {
		return d, sched.Anywhere, err
	}
	home, exists := p.indexOf(d.Place)
	if !exists {
		err = fmt.Errorf("the scheduling policy chose place %d of %d: it must return an index into Places, or sched.Anywhere", d.Place, len(policyTask.Places))
	}
	return d, home, err
}

// ask calls the policy. It turns a panic or Goexit in a user's policy into an error, because the caller may hold locks and other ready tasks.
func (pl *Placer) ask(policyTask *sched.Task) (sched.Decision, error) {
	if pl.builtIn {
		return pl.settings.Policy.Place(policyTask), nil
	}
	var d sched.Decision
	if abort := fault.Contain("the scheduling policy", func() { d = pl.settings.Policy.Place(policyTask) }); abort != nil {
		return d, abort
	}
	return d, nil
}

// placeAnywhere gives a task to whichever place has a free slot first. home is the place that it prefers, or sched.Anywhere.
func (plan *Plan) placeAnywhere(p *selection, home int) Outcome {
	var places uint64
	for i := range p.choices {
		if c := &p.choices[i]; plan.ensureBuilt(p, c.Target) {
			places |= 1 << c.Target.Index()
		}
	}
	if places == 0 {
		return unavailable
	}
	index := bits.TrailingZeros64(places)
	if !p.turnedDown() && bits.OnesCount64(places) > 1 {
		if !plan.placer.takeSlot(p.Placement, places, home) {
			return Kept
		}
		index = p.slot
	}
	if plan.chooseImplementation(p, index) {
		return Chosen
	}
	plan.placer.releaseSlot(p.Placement)
	return unavailable
}

// turnedDown reports whether a device has turned the task down. Tasks that are committed
// there may be waiting for it, so it must not wait for their slots or their trials.
func (p *selection) turnedDown() bool { return p.Avoid != 0 }

// ensureBuilt reports whether a target is built and can take tasks. If it is not built yet, ensureBuilt starts
// the build, whose end resumes the parked tasks.
func (plan *Plan) ensureBuilt(p *selection, t *Target) bool {
	a := t.finishedBuild()
	if a == nil {
		plan.placer.build(t, buildRequest{book: p.Book, forTask: true, hasFallback: len(plan.candidates) > 1})
	}
	return a != nil && a.err == nil
}

// chooseImplementation picks the best of the choices in one place, and reports whether any can take the task now.
func (plan *Plan) chooseImplementation(p *selection, index int) bool {
	var best *Choice
	p.Provisional = false
	for i := range p.choices {
		c := &p.choices[i]
		switch t := c.Target; {
		case t.Index() != index:
			p.Provisional = p.Provisional || !c.known || t.finishedBuild() == nil
		case best != nil && c.sortKey() >= best.sortKey() || !plan.ensureBuilt(p, t):
		case c.delay == 0 || t.Device == nil || p.hasSlot || p.turnedDown():
			best = c
		}
	}
	if best == nil {
		return false
	}
	p.Choice = *best
	if p.Run == 0 && p.trial {
		p.Run = unknownRun
	}
	return true
}

// sortKey orders the implementations for one device, lowest first. Those that have room for a trial come first.
func (c *Choice) sortKey() time.Duration {
	switch {
	case c.delay > 0:
		return math.MaxInt64
	case c.trial:
		return 0
	}
	return c.competingRun()
}
