package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/scheduling/placement"
)

// fold is the task that ends a reduction: it combines the private copies with the data.
// It runs on a device if that has the only copy, and otherwise on the host.
type fold struct {
	*reduction
	// from is the fold's second argument, which stands for each copy in turn.
	from *access.Ref
}

// publishFold enters the fold of a reduction that a member has just opened.
func publishFold(member *Submission, o opening) {
	r, x := member.round, o.reduction
	k := &fold{reduction: x}
	s := Submission{Options: Options{Priority: member.Priority}, replay: member.replay, round: r, call: r.newCall(k, "")}
	r.slots = s.call.signature.Slots(r.slots[:0], s.draft())
	into := r.slots[0].Ref
	into.Handle = o.handle
	k.from = r.slots[1].Ref
	k.from.Handle = x.shape
	s.task.Uses = append(s.task.Uses, coherence.Use{Buffer: o.view.buffer, Ref: into, Mode: access.Read | access.Write})
	r.views = append(r.views[:0], o.view)
	s.publish()
	o.view.openReduction(x)
	r.reductions = appendPruned(r.reductions, x, func(x *reduction) bool { return x.closed.Load() })
}

func (k *fold) describe() traits {
	about := (*codeletKind)(k.reducer.Fold).describe()
	about.submitted = false
	return about
}

func (k *fold) bind(c *call) {
	c.plan = openPlan
	c.row = c.round.group.book.Tasks(c.name, cpuName)
	c.memberFailure = &k.mark
}

// release holds the fold back until the reduction is closed, and then makes it follow the members.
func (k *fold) release(t *graph.Task) bool {
	if !k.closedOrHolds(t) {
		return false
	}
	moveOn(t, stageChoosing)
	return t.FollowLate(k.members)
}

func (k *fold) place(t *graph.Task, by holder) bool {
	c, r := callOf(t), routeOf(t)
	if c.plan == openPlan {
		c.plan = k.takeCopies(t)
	}
	if c.plan.Chooses && r.err != nil {
		r.Book.Warn(fmt.Sprintf("the reducer %q folds on the host: %v", c.name, r.err))
		c.plan, r.err = hostPlan, nil
	}
	if !c.plan.Chooses {
		return leaveToHost(t)
	}
	return placeByPolicy(t, by)
}

// takeCopies makes the copies that have contributions inputs of the fold, and returns where it may run.
func (k *fold) takeCopies(t *graph.Task) *placement.Plan {
	used := slices.DeleteFunc(slices.Clone(k.copies), func(p *privateCopy) bool { return !p.used })
	t.Uses = slices.Clip(t.Uses) // the next task's come after them
	for _, p := range used {
		t.Uses = append(t.Uses, coherence.Use{Buffer: &p.buffers.Buffer, Ref: &p.ref, Mode: access.Read})
	}
	if len(used) == 1 && used[0].target != nil {
		if plan := callOf(t).round.group.rt.placer.FoldPlan(k.reducer, used[0].target); plan.Err == nil {
			return plan
		}
	}
	return hostPlan
}

func (k *fold) run(e *cpuExecutor, t *graph.Task) {
	if !e.admit(t) || !e.takeData(t) {
		return
	}
	ctx := e.begin(t)
	e.conclude(t, k.foldEach(ctx, t))
}

func (k *fold) foldEach(ctx context.Context, t *graph.Task) error {
	for _, use := range t.Uses[1:] {
		k.from.View = use.Ref.View
		if err := k.reducer.Fold.Funcs[0].Run(ctx, t.Args); err != nil {
			return err
		}
	}
	return nil
}

// finish frees the copies.
func (k *fold) finish(*coherence.Mark) {
	for _, p := range k.copies {
		p.buffers.Release()
	}
	k.copies, k.idle = nil, nil
	k.members, k.from = nil, nil
}
