package conformance

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// branchingRig has a device on which every kernel is brief, and worth a stream or a branch of its own.
func branchingRig(t *testing.T, before func(fakedevice.Op, int) error) rig {
	return branchingRigFor(t, before, 90*time.Microsecond)
}

// branchingRigFor is branchingRig for kernels that seem to take some other time.
func branchingRigFor(t *testing.T, before func(fakedevice.Op, int) error, each time.Duration) rig {
	wide := roomy
	wide.WorkItems = 1 << 20
	r, d := fakeRig(t, before, wide)
	d.Maps = true
	d.Took = func(int) time.Duration { return each }
	return r
}

// loopCalls looks up the calls of a loop's body. Most loops keep to one device, and half of them to whole cells.
func (a *actor) loopCalls(g *party, s step) (calls []*call) {
	defer func(sticky bool) { a.Sticky = sticky }(a.Sticky)
	a.Sticky = a.Sticky || s.Place%4 != 3
	for _, inner := range s.Body {
		inner.After, inner.Urgent = 0, false
		if s.Size%2 == 0 {
			inner.Size = 0
		}
		calls = append(calls, a.calls(g, inner, 0)...)
	}
	return calls
}

// repeat submits the same calls again and again, which a device may notice.
func (a *actor) repeat(g *party, s step) {
	calls := a.loopCalls(g, s)
	for range 2 * s.Times {
		for _, c := range calls {
			a.submit(g, c)
		}
	}
}

// countdown is a row of words, through which a 1 moves by one place in each turn, until it stops a loop.
type countdown []data.Handle[uint32]

func newCountdown(turns int) (c countdown) {
	for i := range turns + 1 {
		c = append(c, data.CloneValue(uint32(i/turns)))
	}
	return c
}

func (c countdown) stop() data.Handle[uint32] { return c[0] }

func (c countdown) tick(g *runtime.Group, on runtime.Option) {
	for i := range len(c) - 1 {
		runtime.Copy(g, c[i], c[i+1], on)
	}
}

// loop replays some calls until a countdown ends or a limit is reached.
func (a *actor) loop(g *party, s step) {
	calls, count := a.loopCalls(g, s), newCountdown(1+s.Times)
	limit := 1 + int(s.K%9)
	recording, err := runtime.Record(func(recorder *runtime.Group) {
		count.tick(recorder, runtime.On(a.devices[0]))
		for _, c := range calls {
			a.issue(recorder, c, nil)
		}
	})
	a.expect(err == nil, "Record: %w", err)
	want, expected := min(1+s.Times, limit), state{}
	if g.cancelled {
		want, expected.verdict = 1, spoiled
	}
	turns, err := runtime.ReplayUntil(g.group, recording, count.stop(), limit)
	limited := errors.Is(err, runtime.ErrLimit)
	if limited {
		err = nil
	}
	a.expect(err != nil || limited == (limit <= s.Times), "ReplayUntil with a limit of %d turns, of %d: ErrLimit is %t", limit, 1+s.Times, limited)
	a.judge("ReplayUntil", g, expected.verdict, err)
	a.expect(err != nil || turns == want, "ReplayUntil ran %d turns, want %d", turns, want)
	if err != nil && a.ctx != nil {
		want = turns + 1
		a.loopFailed = a.loopFailed || a.faulted.Load()
	}
	g.fates = append(g.fates, &fate{ends: expected})
	for _, c := range slices.Repeat(calls, want) {
		a.predict(g, c, nil, 0)
	}
	for _, word := range count {
		runtime.Free(g.group, word)
	}
}
