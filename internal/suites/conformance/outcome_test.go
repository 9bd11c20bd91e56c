package conformance

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

// judge checks the outcome of something that waits.
func (a *actor) judge(what string, g *party, v verdict, err error) {
	a.expect(v != spoiled || err != nil, "%s succeeded, but should have failed", what)
	if v == sound && err != nil {
		a.expect(a.faulted.Load() && errors.Is(err, errInjected), "%s: %w", what, err)
	}
	a.expect(g.cancelled || !errors.Is(err, context.Canceled), "%s passes off another group's cancellation as its own: %w", what, err)
}

// visit accounts for a Read or a Write, given the state of what it reads. Its failure is the round's too.
func (a *actor) visit(what string, g *party, o operand, s state, err error) state {
	if o.used = true; o.dead || g.cancelled {
		s.verdict = spoiled
	}
	a.judge(what, g, s.verdict, err)
	g.fates = append(g.fates, &fate{ends: s})
	return s
}

// await waits for one of the round's tasks, if there is such a one, and checks how it has ended.
func (a *actor) await(g *party, index int) {
	if index < 0 || a.ctx == nil {
		return
	}
	<-g.tasks[index].Done()
	a.checkEnd(g, index)
}

func (a *actor) checkEnd(g *party, index int) {
	f, err := g.submitted[index], g.tasks[index].Err()
	if f.call.orderly() {
		a.judge("Task.Err", g, f.ends.verdict, err)
	}
	if after := f.call.after; after >= 0 && err == nil {
		a.expect(hasEnded(g.tasks[after]), "task %d has ended before task %d, which it follows", index, after)
	}
}

func hasEnded(task runtime.Task) bool {
	select {
	case <-task.Done():
		return true
	default:
		return false
	}
}

func (a *actor) read(g *party, o operand) {
	got := make([]uint32, len(o.at))
	err := runtime.Read(g.group, o.view, got)
	a.visit("Read", g, o, o.state(), err)
	a.expect(err != nil || o.state().verdict == unknown || slices.Equal(got, o.values()), "Read saw %v, want %v", got, o.values())
}

func (a *actor) write(g *party, o operand, k uint32) {
	values := counting(k, len(o.at))
	s := a.visit("Write", g, o, state{}, runtime.Write(g.group, o.view, values))
	if s.verdict == sound {
		o.change(func(out []uint32) { copy(out, values) })
	}
	a.leave(g, o, &fate{runs: s, ends: s})
}

func (a *actor) salvage(g *party, o operand) {
	before := o.state()
	expected := state{verdict: before.salvaged, groups: before.groups}
	err := runtime.Salvage(g.group, o.view)
	faulted := a.faulted.Load() // then any task may have been skipped, and Salvage gives back what came before it
	if faulted {
		expected.verdict = unknown
	}
	outcome := a.visit("Salvage", g, o, expected, err).verdict
	for _, at := range o.at {
		if s := &o.states[at]; (s.verdict != sound || faulted) && outcome != spoiled {
			s.verdict, s.groups = outcome, expected.groups
		}
	}
}

func (g *party) outcome() (worst verdict) {
	for _, f := range g.fates {
		worst = max(worst, f.ends.verdict)
	}
	if g.cancelled {
		return spoiled
	}
	return worst
}

// wait ends a round, and readies the party for another.
func (a *actor) wait(g *party) {
	a.settle(g)
	if g.cancelled {
		g.group.Close()
		a.open(g)
	}
	for slot, c := range a.cells {
		if c.plan.Kind == temporaryCell && a.parties[c.plan.Group] == g && c.used {
			c.dead = true
			a.makeCell(slot, c.plan, g)
		}
	}
}

func (a *actor) settle(g *party) {
	err := g.group.Wait()
	a.judge("Wait", g, g.outcome(), err)
	cause := context.Canceled
	if g.cutShort {
		cause = runtime.ErrClosed
	}
	a.expect(!g.cancelled || errors.Is(err, cause), "Wait does not report the cancellation: %w", err)
	a.checkCounts(g, err)
	a.checkTotals(g)
	for i := 0; i < len(g.tasks) && a.ctx != nil; i++ {
		a.expect(hasEnded(g.tasks[i]), "task %d has not ended after Wait", i)
		a.checkEnd(g, i)
	}
	for _, c := range a.cells {
		if c.lent != nil && a.parties[c.plan.Group] == g {
			a.takeBack(c, err != nil)
		}
	}
	g.fates, g.submitted, g.tasks = nil, nil, nil
	a.forget(g.bit)
}

// checkCounts checks how many tasks have run, and how many of them Wait blames.
func (a *actor) checkCounts(g *party, err error) {
	var broke bounds
	for _, f := range g.fates {
		if f.call != nil && f.call.counted() {
			g.ran.count(f.runs.verdict)
		}
		if f.call != nil && f.call.Op == breakOp {
			broke.count(f.runs.verdict)
		}
	}
	a.countLatePanics(g)
	if a.faulted.Load() {
		g.ran.least, broke.least = 0, 0
	}
	if len(causes(err)) >= 16 || err != nil && strings.Contains(err.Error(), "more failures") { // past 16, repeats are only counted
		broke.least = 0
	}
	stats := g.group.Stats()
	stats.Tasks = slices.DeleteFunc(stats.Tasks, func(row trace.TaskStats) bool { return row.Codelet == "data.Sum" || row.Codelet == a.fail.Name() })
	a.expect(g.ran.allow(tasksOn(stats, "")), "%d tasks ran, want %+v", tasksOn(stats, ""), g.ran)
	blamed := int64(len(slices.DeleteFunc(causes(err), func(cause *runtime.TaskError) bool {
		return !a.isBreak(cause)
	})))
	a.expect(broke.allow(blamed), "Wait blames %d tasks that break, want %+v: %w", blamed, broke, err)
}

// checkTotals checks what a progress bar would show.
func (a *actor) checkTotals(g *party) {
	for _, f := range g.fates {
		if f.call != nil && f.call.isCodelet() {
			g.calls++
			g.succeeded.count(f.ends.verdict)
			if !f.call.orderly() && f.ends.verdict == spoiled && f.runs.verdict != spoiled { // only its sum is spoiled
				g.succeeded.most++
			}
		}
	}
	s := g.group.Stats()
	a.expect(s.Submitted == s.Succeeded+s.Failed+s.Skipped, "the totals do not add up:\n%v", s)
	if !a.faulted.Load() {
		a.expect(s.Submitted == g.calls, "%d tasks were submitted, want %d", s.Submitted, g.calls)
		a.expect(g.succeeded.allow(s.Succeeded), "%d tasks succeeded, want %+v", s.Succeeded, g.succeeded)
	}
}

func causes(err error) (all []*runtime.TaskError) {
	switch err := err.(type) { //nolint:errorlint // what a task's error wraps is not a cause of its own
	case *runtime.TaskError:
		return []*runtime.TaskError{err}
	case interface{ Unwrap() []error }:
		for _, joined := range err.Unwrap() {
			all = append(all, causes(joined)...)
		}
	}
	return all
}

// takeBack checks a slice that Wait has handed back. It then writes what may be spoiled,
// which the race detector would see if the runtime were still at work on it.
func (a *actor) takeBack(c *cell, failed bool) {
	for _, at := range c.whole().at {
		if v := c.states[at].verdict; v == unknown || failed && (v != sound || a.faulted.Load()) {
			c.lent[at] = c.want[at]
		}
		if c.states[at] = (state{}); c.lent[at] != c.want[at] {
			a.expect(false, "Wait handed back %d at %d, want %d", c.lent[at], at, c.want[at])
		}
	}
	a.expect(c.sharesGaps || slices.Equal(c.lent, c.want), "the gaps in a slice have changed")
}

// finish reads what is left in the owned cells, and ends every group from the first to be waited for.
func (a *actor) finish(first int) {
	for _, g := range a.parties {
		if g.cancelled {
			a.wait(g)
		}
	}
	a.readOwned()
	for _, g := range a.parties[first:] {
		a.settle(g)
		g.cancel()
	}
	a.endAborted()
}

func (a *actor) readOwned() {
	for _, c := range a.cells {
		if c.plan.owned() {
			a.read(a.parties[len(a.parties)-1], c.whole())
		}
	}
}
