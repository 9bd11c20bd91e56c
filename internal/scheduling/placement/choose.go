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
	// Kept tasks are the placer's, until it passes them to Settings.Resume.
	Kept
	// AskAgain says that something has changed, which may be that the task's group is cancelled.
	AskAgain
	// closed says that the task's place takes none yet. Choose parks the task, and never returns this.
	closed
)

// Choose asks the policy for a ready task's device, and picks an implementation there. atHand says that a CPU worker is free to run
// the task now. An error means that it can run nowhere, and comes with a device's name if only one failed.
func (plan *Plan) Choose(placement *Placement, atHand bool) (_ Outcome, device string, err error) {
	waiting := &plan.placer.waiting
	epoch := waiting.epoch.Load()
	p := deliberations.Get().(*deliberation)
	p.Placement = placement
	outcome, device, err := plan.choose(p, atHand)
	p.Placement = nil
	deliberations.Put(p)
	if outcome == closed {
		outcome = waiting.park(placement, epoch)
	}
	return outcome, device, err
}

// Foresee chooses for a brief task that has only one place, before it is ready. That takes the
// work off the goroutine that will release it, which in a chain is the one that launches.
func (plan *Plan) Foresee(p *Placement) {
	t := plan.sole
	if t == nil || t.built() == nil {
		return
	}
	p.Choice = Choice{Target: t, work: p.size()}
	p.predict()
	p.foreseen = p.Brief() && t.unfit(p.Task.Uses, p.bytes) == nil
}

// deliberation is a placement with the storage that choosing needs.
type deliberation struct {
	*Placement
	options []Choice
	offer   sched.Task
}

var deliberations = sync.Pool{New: func() any { return new(deliberation) }}

func (plan *Plan) choose(p *deliberation, atHand bool) (_ Outcome, device string, err error) {
	pl := plan.placer
	pl.unbook(p.Placement)
	p.Choice = Choice{}
	if device, err = plan.survey(p); err != nil {
		return 0, device, err
	}
	if p.hasSlot && !plan.implement(p, p.slot) {
		pl.leaveSlot(p.Placement)
	}
	if p.hasSlot {
		return Chosen, "", nil
	}
	decision, home, err := plan.decide(p, atHand)
	if err != nil {
		return 0, "", err
	}
	p.Task.Priority, p.Local = int64(decision.Priority), decision.Local
	if home == sched.Anywhere || decision.Stealable {
		return plan.roam(p, home), "", nil
	}
	if plan.implement(p, home) {
		return Chosen, "", nil
	}
	if len(p.options) > 1 {
		at := slices.IndexFunc(p.options, func(c Choice) bool { return c.Target.Index() == home })
		pl.resumeWithin(p.options[at].delay)
	}
	return closed, "", nil
}

// decide returns the policy's decision, and the memory index of its place.
func (plan *Plan) decide(p *deliberation, atHand bool) (d sched.Decision, home int, err error) {
	pl := plan.placer
	if len(p.options) == 1 && pl.byDefault {
		return sched.Decision{Priority: int(p.Priority), Local: true}, p.options[0].Target.Index(), nil
	}
	offer := plan.describe(p, atHand)
	if p.Explains {
		p.explain()
	}
	if d, err = pl.ask(offer); err != nil || d.Place == sched.Anywhere {
		return d, sched.Anywhere, err
	}
	home, exists := p.indexOf(d.Place)
	if !exists {
		err = fmt.Errorf("the scheduling policy chose place %d of %d: it must return an index into Places, or sched.Anywhere", d.Place, len(offer.Places))
	}
	return d, home, err
}

// ask contains a user's policy, because its caller may hold locks and other ready tasks.
func (pl *Placer) ask(offer *sched.Task) (sched.Decision, error) {
	if pl.builtIn {
		return pl.settings.Policy.Place(offer), nil
	}
	var d sched.Decision
	if abort := fault.Contain("the scheduling policy", func() { d = pl.settings.Policy.Place(offer) }); abort != nil {
		return d, abort
	}
	return d, nil
}

// roam places a task wherever there is a slot first.
func (plan *Plan) roam(p *deliberation, home int) Outcome {
	var places uint64
	for i := range p.options {
		if c := &p.options[i]; plan.built(p, c.Target) {
			places |= 1 << c.Target.Index()
		}
	}
	if places == 0 {
		return closed
	}
	index := bits.TrailingZeros64(places)
	if !p.urgent() && bits.OnesCount64(places) > 1 {
		if !plan.placer.enter(p.Placement, places, home) {
			return Kept
		}
		index = p.slot
	}
	if plan.implement(p, index) {
		return Chosen
	}
	plan.placer.leaveSlot(p.Placement)
	return closed
}

// urgent reports whether a device has turned the task down. Tasks that are committed
// there may be waiting for it, so it must not wait for their slots or their trials.
func (p *deliberation) urgent() bool { return p.Avoid != 0 }

// built reports whether a target can take tasks, and otherwise has it built, after which parked tasks are resumed.
func (plan *Plan) built(p *deliberation, t *Target) bool {
	a := t.built()
	if a == nil {
		plan.placer.build(t, order{book: p.Book, forTask: true, spare: len(plan.candidates) > 1})
	}
	return a != nil && a.err == nil
}

// implement chooses among the options in one memory, and reports whether any can take the task now.
func (plan *Plan) implement(p *deliberation, index int) bool {
	var best *Choice
	p.Provisional = false
	for i := range p.options {
		c := &p.options[i]
		switch t := c.Target; {
		case t.Index() != index:
			p.Provisional = p.Provisional || !c.known || t.built() == nil
		case best != nil && c.promise() >= best.promise() || !plan.built(p, t):
		case c.delay == 0 || t.Device == nil || p.hasSlot || p.urgent():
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

// promise orders the implementations for one device. Those that have room for a trial come first.
func (c *Choice) promise() time.Duration {
	switch {
	case c.delay > 0:
		return math.MaxInt64
	case c.trial:
		return 0
	}
	return c.hoped()
}
