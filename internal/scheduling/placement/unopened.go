package placement

import (
	"slices"

	"github.com/starling-go/starling/internal/scheduling/graph"
)

// Opening a card takes a context and its memory, for as long as the runtime lasts. Yet a card that is not open looks free and
// instant, so it would win a task from one that is building, and then be given trials. The built-in policies are
// therefore shown such a card only when there is work for it. A user's policy may want a certain card, and sees them all.

// isUnopened reports whether nothing has begun to open the target's device.
func (t *Target) isUnopened() bool {
	return t.Device != nil && !t.Device.IsOpen() && t.attempt.Load() == nil
}

func (t *Target) isBuilding() bool {
	a := t.attempt.Load()
	return a != nil && !a.over.Load()
}

// isTwinOf reports whether two targets are one implementation on two cards of the same model.
func (t *Target) isTwinOf(other *Target) bool {
	return t != other && t.Device != nil && t.impl == other.impl && t.Device.Info.Model == other.Device.Info.Model
}

// dropNeedlessCards takes out of the choices each unopened card that the task has no need of. It leaves at least one device.
func (pl *Placer) dropNeedlessCards(p *selection) {
	if !pl.builtIn || len(p.choices) < 2 || !slices.ContainsFunc(p.choices, func(c Choice) bool { return c.Target.isUnopened() }) {
		return
	}
	// Each build that is under way will take one of the tasks that wait.
	builds := 0
	for _, c := range p.choices {
		if c.Target.isBuilding() {
			builds++
		}
	}
	buildsSuffice := builds > 0 && pl.waiting.countParked() < builds
	// The choices are dropped from the last, so that of several unopened twins the first stays.
	for i, choice := range slices.Backward(p.choices) {
		t := choice.Target
		stands := func(c Choice) bool {
			return t.isTwinOf(c.Target) && (c.Target.isUnopened() && c.Target.Index() < t.Index() || pl.servesAtOnce(c.Target, p.Task))
		}
		if t.isUnopened() && (buildsSuffice || slices.ContainsFunc(p.choices, stands)) {
			p.choices = slices.Delete(p.choices, i, i+1)
		}
	}
}

// servesAtOnce reports whether no other card could start a task sooner than the target's, which is idle or has the chain that the task continues.
func (pl *Placer) servesAtOnce(t *Target, task *graph.Task) bool {
	if !t.Device.IsOpen() || t.isBuilding() {
		return false
	}
	if tasks, _ := t.load.now(); tasks == 0 {
		return true
	}
	var storage [8]graph.Stream
	return task.FollowsPrevious() && slices.ContainsFunc(task.Streams(storage[:0]), func(s graph.Stream) bool { return s.Device() == t.Index() })
}

func (w *waiting) countParked() (count int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, group := range w.groups {
		count += len(group.parked)
	}
	return count
}
