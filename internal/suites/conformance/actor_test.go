package conformance

import (
	"context"
	"fmt"
	"slices"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// actor carries out a script, and keeps the serial model in step.
type actor struct {
	*stage
	script
	// ctx is nil in a rehearsal, which submits nothing and checks nothing.
	ctx     context.Context
	shape   []int
	sizes   [][]int
	parties []*party
	// cells has one for each of the script's plans, after that of the enclosing task if there is one.
	cells []*cell
	// tables are read by every script.
	tables []*cell
	// aborted are the requests that nobody has waited for yet.
	aborted []request
	// strangers look for leftovers.
	strangers []stranger
	// mismatch is the first thing that the model rules out.
	mismatch error
	// loopFailed says that an injected fault has cut a loop short.
	loopFailed bool
	// hasPanics says that a kernel in Go has been asked to panic.
	hasPanics bool
}

// party is a group, and what the model expects of it.
type party struct {
	group     *runtime.Group
	cancel    context.CancelFunc
	bit       uint8
	cancelled bool
	// cutShort says that it was Shutdown that cancelled it.
	cutShort bool
	// fates are the round's. submitted and tasks are those that After can name.
	fates, submitted []*fate
	tasks            []runtime.Task
	// calls counts the calls of codelets in all its rounds.
	calls          int64
	ran, succeeded bounds
	recording      *runtime.Recording
	recorded       []*call
}

func (a *actor) expect(holds bool, format string, args ...any) {
	if !holds && a.ctx != nil && a.mismatch == nil {
		a.mismatch = fmt.Errorf(format, args...)
	}
}

// begin opens the groups and makes the cells.
func (a *actor) begin() {
	for i := range a.Groups {
		a.parties = append(a.parties, &party{bit: 1 << i})
		a.open(a.parties[i])
	}
	// Every group has a cell to write.
	for _, plan := range append(slices.Clip(a.Cells), cellPlan{Kind: copiedCell}) {
		a.cells = append(a.cells, nil)
		a.makeCell(len(a.cells)-1, plan, a.parties[plan.Group])
	}
}

func (a *actor) open(g *party, options ...runtime.GroupOption) {
	*g = party{bit: g.bit, cancel: func() {}}
	if g.bit == 1 {
		options = append(options, runtime.Window(a.Window))
	}
	switch {
	case a.ctx == nil:
	case a.Inherits && g.bit != 0: // an aborted request is cancelled by its own task, which Close would wait for
		g.group = runtime.Nested(a.ctx, options...)
		g.cancel = g.group.Close
	default:
		ctx, cancel := context.WithCancel(a.ctx)
		g.group, g.cancel = a.rt.Group(ctx, options...), cancel
	}
}

// makeCell fills a slot. If the cell has no contents, g writes it.
func (a *actor) makeCell(slot int, plan cellPlan, g *party) {
	blank := plan.Kind == newOwnedCell || plan.Kind == temporaryCell
	if blank || len(a.shape) == 1 {
		plan.Gap = 0
	}
	c := newCell(a.shape, plan.Gap, plan.First)
	switch c.plan, a.cells[slot] = plan, c; plan.Kind {
	case lentCell, lockedCell:
		c.lent = a.clone(c.want, plan.Kind == lockedCell && a.ctx != nil)
		c.handle = data.Wrap(c.lent, c.options()...)
	case copiedCell:
		c.handle = data.Clone(c.want, c.options()...)
	case newOwnedCell:
		c.handle = data.New[uint32](len(c.want), data.Shape(a.shape...))
	case temporaryCell:
		c.handle = data.Temp[uint32](len(c.want), data.Shape(a.shape...))
	}
	if blank {
		c.whole().setState(state{verdict: spoiled, salvaged: spoiled})
	}
	if blank && !plan.Unwritten {
		a.submit(g, &call{step: step{Op: refillOp, K: plan.First}, c: c.whole(), after: -1})
	}
}

func (a *actor) play() {
	for i := 0; i < len(a.Steps) && a.mismatch == nil; i++ {
		a.take(a.Steps[i])
		a.admitStranger(a.Steps[i])
	}
	a.checkStrangers()
}

func (a *actor) take(s step) {
	g := a.parties[s.Group%len(a.parties)]
	switch s.Op {
	case readOp:
		a.read(g, a.operand(g, s, s.A, a.tables))
	case writeOp:
		a.write(g, a.operand(g, s, s.C, nil), s.K)
	case renewOp:
		a.renew(g, a.operand(g, s, s.C, nil).cell, s.K%2 == 0)
	case recordOp:
		a.record(g, s.Body)
		a.replay(g, s)
	case replayOp:
		a.replay(g, s)
	case repeatOp:
		a.repeat(g, s)
	case loopOp:
		a.loop(g, s)
	case waitOp:
		a.wait(g)
	case awaitOp:
		a.await(g, len(g.tasks)-s.Times)
	case salvageOp:
		a.salvage(g, a.operand(g, s, s.C, nil))
	case abortOp:
		a.abort(s)
	case cancelOp:
		if a.doubt(g.bit); s.K%2 == 0 {
			g.cancel()
		} else {
			g.group.Close()
		}
		g.cancelled = true
	default:
		for _, c := range a.calls(g, s, len(g.submitted)) {
			if c.after >= 0 && !g.submitted[c.after].call.orderly() {
				c.after = -1
			}
			a.submit(g, c)
		}
	}
}

// operand picks among the cells that a group may use, and some more.
func (a *actor) operand(g *party, s step, p pick, more []*cell) operand {
	usable := slices.DeleteFunc(slices.Clone(a.cells), func(c *cell) bool { return !c.plan.owned() && a.parties[c.plan.Group] != g })
	usable = append(usable, more...)
	return usable[p.Cell%len(usable)].partAt(a.sizes[s.Size%len(a.sizes)], p.Corner)
}

// calls looks up the operands of a step that follows some earlier calls.
func (a *actor) calls(g *party, s step, earlier int) (calls []*call) {
	if s.Op != commuteOp && s.Op != reduceOp {
		s.Times = 1
	}
	for i := range s.Times {
		c := &call{step: s, after: -1}
		c.A.Cell += i
		c.a, c.b, c.c = a.operand(g, s, c.A, a.tables), a.operand(g, s, s.B, a.tables), a.operand(g, s, s.C, nil)
		place := a.places[(s.Place+i)%len(a.places)]
		if a.Sticky && s.Place%10 != 9 {
			place = a.devices[0]
		}
		switch clash := c.c.clashes(c.a); {
		case s.Op == misuseOp && !clash:
			c.refused, place = true, "opencl63"
		case s.Op == misuseOp:
			c.refused = true
		case clash || c.c.clashes(c.b) || (s.Op == commuteOp || s.Op == reduceOp || s.Op == nestOp) && c.c.overlaps(c.a):
			continue
		case s.Op == wontUseOp && c.a.resident:
			continue
		case s.Op == nestOp:
			place = ""
		}
		c.place, c.options = place, []runtime.Option{runtime.On(place)}
		if s.Urgent {
			c.options = append(c.options, runtime.Priority(1))
		}
		if s.After > 0 && s.Op != wontUseOp && s.Op != prefetchOp {
			c.after = earlier - s.After
		}
		calls = append(calls, c)
	}
	return calls
}

func (a *actor) submit(g *party, c *call) {
	g.submitted = append(g.submitted, a.predict(g, c, g.submitted, 0))
	g.tasks = append(g.tasks, a.issue(g.group, c, g.tasks))
}

// issue hands a call to the runtime.
func (a *actor) issue(g *runtime.Group, c *call, earlier []runtime.Task) runtime.Task {
	options := c.options
	if c.after >= 0 && c.Behind {
		options = append(slices.Clip(options), runtime.Behind(earlier[c.after]))
	} else if c.after >= 0 {
		options = append(slices.Clip(options), runtime.After(earlier[c.after]))
	}
	if c.isTranslated() {
		return a.issueTranslated(g, c, options)
	}
	spare := sharedScratch(len(c.c.at))
	switch c.Op {
	case updateOp, misuseOp:
		return runtime.Submit(g, a.update, updateArgs{c.K, c.a.view.In(), c.c.view.InOut()}, options...)
	case combineOp:
		return runtime.Submit(g, either(c, a.combine, a.strided.combine), combineArgs{c.a.view.In(), c.b.view.In(), c.c.view.Out()}, options...)
	case refillOp:
		return runtime.Submit(g, either(c, a.fill, a.strided.fill), fillArgs{c.K, c.c.view.Out()}, options...)
	case commuteOp:
		return runtime.Submit(g, either(c, a.add, a.strided.add), addArgs{c.a.view.In(), spare, c.c.view.Commute()}, options...)
	case reduceOp:
		return runtime.Submit(g, a.reduce, reduceArgs{c.a.view.In(), spare, c.c.view.Reduce(data.Sum[uint32]())}, options...)
	case breakOp:
		return runtime.Submit(g, a.fail, failArgs{c.K, c.c.view.In(), c.c.view.InOut()}, options...)
	case nestOp:
		return runtime.Submit(g, a.nest, nestArgs{c.Inner, c.a.view.In(), c.c.view.InOut()}, options...)
	case fillOp:
		return runtime.Fill(g, c.c.view, c.K*(c.K%2), options...)
	case copyOp:
		return runtime.Copy(g, c.c.view, c.a.view, options...)
	case prefetchOp:
		runtime.Prefetch(g, c.a.view, options...)
	default:
		runtime.WontUse(g, c.a.view)
	}
	return runtime.Task{}
}

// renew replaces an owned cell or a temporary, and frees or just drops the old one.
func (a *actor) renew(g *party, c *cell, free bool) {
	if c.lent != nil {
		return
	}
	if c.dead = free; free {
		runtime.Free(g.group, c.handle)
	} else {
		for _, p := range a.parties { // the model follows only the cells in its slots
			p.recording, p.recorded = nil, nil
		}
	}
	a.makeCell(slices.Index(a.cells, c), c.plan, g)
}

func (a *actor) record(g *party, body []step) {
	var err error
	g.recorded = nil
	g.recording, err = runtime.Record(func(recorder *runtime.Group) {
		var tasks []runtime.Task
		for _, s := range body {
			for _, c := range a.calls(g, s, len(tasks)) {
				if c.after >= 0 && !g.recorded[c.after].orderly() {
					c.after = -1
				}
				g.recorded, tasks = append(g.recorded, c), append(tasks, a.issue(recorder, c, tasks))
			}
		}
	})
	a.expect(err == nil || len(g.recorded) == 0, "Record: %w", err)
}

func (a *actor) replay(g *party, s step) {
	updates := slices.ContainsFunc(g.recorded, func(c *call) bool { return c.Op == updateOp })
	for i := 0; i < s.Times && g.recording != nil; i++ {
		var (
			changes []runtime.Change
			varied  uint32
			earlier []*fate
		)
		if updates && i%3 != 0 {
			varied = s.K + uint32(i)
			changes = append(changes, runtime.Vary(a.update, func(_ int, args *updateArgs) { args.K += varied }))
		}
		for _, c := range g.recorded {
			earlier = append(earlier, a.predict(g, c, earlier, varied))
		}
		runtime.Replay(g.group, g.recording, changes...)
	}
}
