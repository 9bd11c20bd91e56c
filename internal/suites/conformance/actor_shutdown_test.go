package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// shutdownPlan has a program's runtime shut down beneath it. The scripts go on in the groups that they have, and wait for those only once it has closed.
type shutdownPlan struct {
	// At is the step of the first script before which Shutdown is called.
	At int
	// Impatient ends Shutdown's context when the scripts have submitted everything.
	Impatient bool
}

// drawShutdown gives a program a plan, and takes out the steps for which a script would need a new group.
func drawShutdown(t *rapid.T, p *program) {
	for i := range p.Scripts {
		s := &p.Scripts[i]
		s.Steps = slices.DeleteFunc(s.Steps, func(s step) bool { return s.Op == cancelOp || s.Op == abortOp })
	}
	p.Shutdown = &shutdownPlan{At: below(t, len(p.Scripts[0].Steps)+1, "shutdown"), Impatient: below(t, 3, "impatient") == 1}
}

type holdArgs struct{ Release chan struct{} }

// hold keeps Shutdown waiting, however long the scripts pause.
var hold = codelet.New("hold", cpu.Blocking(func(ctx context.Context, a holdArgs) error {
	select {
	case <-a.Release:
	case <-ctx.Done():
	}
	return nil
}))

// runToShutdown plays a program that has a plan.
func (s *stage) runToShutdown(ctx context.Context, actors []*actor, plan shutdownPlan) {
	holder, release, closed := s.rt.Group(ctx), make(chan struct{}), make(chan error, 1)
	runtime.Submit(holder, hold, holdArgs{release})
	patience, endPatience := context.WithCancel(ctx)
	defer endPatience()
	for _, a := range actors {
		a.begin()
	}
	var playing sync.WaitGroup
	for i, a := range actors {
		playing.Go(func() {
			steps := a.Steps
			if i == 0 {
				a.takeAll(steps[:plan.At])
				go func() { closed <- s.rt.Shutdown(patience) }()
				s.awaitRefusal(ctx)
				steps = steps[plan.At:]
			}
			a.takeAll(steps)
			a.readOwned()
		})
	}
	playing.Wait()
	if plan.Impatient {
		endPatience()
	} else {
		close(release)
	}
	if err := <-closed; errors.Is(err, context.Canceled) != plan.Impatient {
		s.report(fmt.Errorf("with Impatient %t, Shutdown returned: %w", plan.Impatient, err))
	}
	for _, a := range actors {
		a.settleAfterShutdown(plan.Impatient)
		s.report(a.mismatch)
	}
}

func (a *actor) takeAll(steps []step) {
	for i := 0; i < len(steps) && a.mismatch == nil; i++ {
		a.take(steps[i])
	}
}

// awaitRefusal returns once new groups are refused.
func (s *stage) awaitRefusal(ctx context.Context) {
	released := make(chan struct{})
	close(released)
	for refused := false; !refused; {
		g := s.rt.Group(ctx)
		runtime.Submit(g, hold, holdArgs{released})
		refused = errors.Is(g.Wait(), runtime.ErrClosed)
	}
}

// settleAfterShutdown checks that every task has ended, and that each Wait says what it would have said of an open runtime, or of a cancelled group.
func (a *actor) settleAfterShutdown(cutShort bool) {
	for _, g := range a.parties {
		if cutShort {
			a.doubt(g.bit)
			g.cancelled, g.cutShort = true, true
		}
	}
	for _, g := range a.parties {
		for i, task := range g.tasks {
			a.expect(hasEnded(task), "task %d has not ended after Shutdown", i)
		}
		a.settle(g)
		g.cancel()
	}
}
