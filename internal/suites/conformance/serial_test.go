package conformance

import (
	"slices"

	"github.com/starling-go/starling/runtime"
)

// The serial model applies each call as it is submitted. That leaves two things open. What depends on
// which tasks go before a failure that they commute with is doubtful: it may fail, but if it does
// not, it has the serial value. What depends on which tasks a cancellation catches is unknown: it may also
// have a value from before them. An abortOp leaves nothing open, and so tests the rules of cancellation exactly.
type verdict uint8

const (
	sound verdict = iota
	doubtful
	unknown
	spoiled
)

// orOvertaken is the verdict on a task that may go before the one that has this verdict.
func (v verdict) orOvertaken() verdict {
	if v == spoiled {
		return doubtful
	}
	return v
}

// state is that of an element or a task.
type state struct {
	verdict verdict
	// groups has a bit for each whose cancellation could still reach it.
	groups uint8
	// salvaged is the verdict that an element would have after a Salvage.
	salvaged verdict
}

func (s state) and(other state) state {
	return state{max(s.verdict, other.verdict), s.groups | other.groups, max(s.salvaged, other.salvaged)}
}

func (s *state) doubtIfIn(groups uint8) {
	if s.groups&groups != 0 {
		s.verdict, s.salvaged = unknown, unknown
	}
}

// fate is what a task is expected to do.
type fate struct {
	call *call
	// runs is sound if it must run, and ends if it must succeed.
	runs, ends state
}

// call is a step with its operands looked up.
type call struct {
	step
	a, b, c operand
	// after is an index into the calls of the round or the recording, or negative.
	after   int
	place   string
	options []runtime.Option
	// refused says that Submit will, whatever the data holds.
	refused bool
}

func (c *call) operands() (inputs []operand, writes bool) {
	switch c.Op {
	case updateOp, misuseOp, commuteOp, reduceOp, nestOp:
		return []operand{c.a, c.c}, true
	case combineOp:
		return []operand{c.a, c.b}, true
	case copyOp:
		return []operand{c.a}, true
	case breakOp:
		return []operand{c.c}, true
	case prefetchOp, wontUseOp:
		return []operand{c.a}, false
	default:
		return nil, true
	}
}

// counted reports whether the statistics count the task when it has run.
func (c *call) counted() bool {
	return c.isTranslated() || !slices.Contains([]op{fillOp, copyOp, prefetchOp, wontUseOp, breakOp}, c.Op)
}

// isCodelet reports whether the call is a Submit.
func (c *call) isCodelet() bool { return c.counted() || c.Op == breakOp }

// orderly reports whether the call's outcome depends on nothing later, so that After may name it.
func (c *call) orderly() bool {
	return !slices.Contains([]op{commuteOp, reduceOp, prefetchOp, wontUseOp}, c.Op)
}

// predict applies a call to the model. earlier is what its after indexes, and varied is added to an update's K.
func (a *actor) predict(g *party, c *call, earlier []*fate, varied uint32) *fate {
	inputs, writes := c.operands()
	f, named := &fate{call: c, runs: state{groups: g.bit}}, inputs
	if writes {
		named = append(slices.Clip(inputs), c.c)
	}
	for _, o := range named {
		if o.used = true; o.dead || c.refused || g.cancelled {
			f.runs.verdict = spoiled
		}
	}
	if c.after >= 0 && !c.Behind {
		f.runs = f.runs.and(earlier[c.after].ends)
	}
	f.ends = f.runs
	for i, o := range inputs {
		if !writes { // a hint
			break
		}
		s := o.state()
		if f.ends = f.ends.and(s); i == 1 && !c.orderly() { // the task may go before whatever spoils its sum
			s.verdict = s.verdict.orOvertaken()
		}
		f.runs = f.runs.and(s)
	}
	if c.Op == commuteOp {
		a.overtake(f)
	}
	if writes && f.ends.verdict != spoiled {
		c.c.change(func(out []uint32) { f.ends.verdict = max(f.ends.verdict, a.compute(c, varied, out)) })
	}
	if writes {
		a.leave(g, c.c, f)
	}
	g.fates = append(g.fates, f)
	return f
}

// leave gives a task's output the state in which the task leaves it.
func (a *actor) leave(g *party, out operand, f *fate) {
	skipped := f.runs.verdict == spoiled
	for _, at := range out.at {
		before, after := out.states[at], f.ends
		switch {
		case after.verdict == sound:
			after.salvaged = sound
		case f.runs.verdict == sound && f.call != nil && f.call.Op == breakOp && f.call.place == "cpu":
			after.salvaged = spoiled
		case !skipped || f.call != nil && !f.call.orderly():
			after.salvaged = unknown
		default: // a device may have run it on spoiled input all the same
			after.salvaged = max(before.salvaged, doubtful)
			after.groups |= before.groups
		}
		if g.cancelled && out.plan.owned() { // it is spared, unless the group has changed some part
			after.verdict = max(before.verdict, doubtful)
		}
		out.states[at] = after
	}
}

// overtake passes a commuting task's doubts back to those that it may go before.
func (a *actor) overtake(later *fate) {
	doubts := state{verdict: later.ends.verdict.orOvertaken(), groups: later.ends.groups}
	for _, g := range a.parties {
		for _, f := range g.fates {
			if f.call != nil && f.call.Op == commuteOp && f.call.c.overlaps(later.call.c) {
				f.runs, f.ends = f.runs.and(doubts), f.ends.and(doubts)
			}
		}
	}
}

// compute does what a task does to its output, and returns how it ends.
func (a *actor) compute(c *call, varied uint32, out []uint32) verdict {
	switch c.Op {
	case updateOp:
		update(c.K+varied, c.a.values(), out)
	case combineOp:
		combine(c.a.values(), c.b.values(), out)
	case refillOp:
		fill(c.K, out)
	case commuteOp, reduceOp:
		add(c.a.values(), make([]uint32, len(out)), out)
	case fillOp:
		copy(out, slices.Repeat([]uint32{c.K * (c.K % 2)}, len(out)))
	case copyOp:
		copy(out, c.a.values())
	case nestOp:
		return a.predictNested(c, out)
	default:
		return spoiled
	}
	return sound
}

// doubt accounts for the cancellation of some groups.
func (a *actor) doubt(groups uint8) {
	a.eachState(func(s *state) { s.doubtIfIn(groups) })
}

// forget accounts for the end of their rounds.
func (a *actor) forget(groups uint8) {
	a.eachState(func(s *state) { s.groups &^= groups })
}

func (a *actor) eachState(do func(*state)) {
	for _, c := range a.cells {
		for i := range c.states {
			do(&c.states[i])
		}
	}
	for _, g := range a.parties {
		for _, f := range g.fates {
			do(&f.runs)
			do(&f.ends)
		}
	}
}

// bounds are the least and the most times that something may happen.
type bounds struct{ least, most int64 }

func (b *bounds) count(v verdict) {
	if v == sound {
		b.least++
	}
	if v != spoiled {
		b.most++
	}
}

func (b bounds) allow(n int64) bool { return b.least <= n && n <= b.most }
