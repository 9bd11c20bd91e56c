package device

import (
	"maps"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Go runs a group's own code, between its Items loops, once. On a device each statement of it runs in one of two ways.
//
// Most are replicated: every work-item runs them on its own copies of the variables, so all take the same branches and
// meet at the same barriers. A statement that writes memory which the work-items share is led instead: the first
// work-item runs it while the others wait. A variable is in shared memory if it is an array, has its address taken, or
// is written by an Items loop or by a statement that is led. That can make more statements led, until nothing changes.

const (
	// maxGroupSize is the most work-items that every GPU takes. A loop with more turns gives each several.
	maxGroupSize = 256
	// maxSharedBytes leaves room for the prelude's scratch memory, within the 48 KiB that CUDA gives a kernel unasked.
	maxSharedBytes = 45 << 10
	// maxSlots is the most turns of an Items loop that one work-item has in registers.
	maxSlots = 16
)

// group is how a Groups loop runs.
type group struct {
	printer *printer
	size    int
	// variables are the group's own, in order. shared are those of them in shared memory.
	variables, shared []*ir.Var
	// slotted has the arrays that each work-item keeps its own elements of, and the counts of the loops that use them.
	slotted map[*ir.Var][]*ir.Expr
	// written is all that the loop writes, and updated what other groups may update while one runs.
	written, updated ir.Roots
}

// led is statements that only the first work-item runs.
type led struct{ body ir.Body }

// Parts makes s an ir.Stmt.
func (s *led) Parts() ir.Parts { return ir.Parts{Bodies: []*ir.Body{&s.body}} }

// arrange decides where a group's variables are, and gathers the statements that are led.
func (p *printer) arrange(loop *ir.Parallel) *group {
	g := &group{printer: p, size: groupSize(loop.Body), written: ir.Written(loop.Body.Reached()), updated: updatedByOthers(loop)}
	loop.Body = shareBulkWork(loop.Body)
	loop.Body = readOnce(loop.Body, g.updated)
	g.variables = groupVariables(loop.Body)
	g.slotted = slottedArrays(loop.Body, g.variables, g.size)
	addressed, inItems := ir.Addressed(loop.Body.Stmts()), ir.Roots{}
	for items := range ir.Find[*ir.Parallel](loop.Body.Stmts()) {
		maps.Copy(inItems, ir.Written(items.Body.Reached()))
	}
	for _, v := range g.variables {
		if g.slotted[v] == nil && (v.Type.Holds(ir.Array) || addressed[v] || inItems[v]) {
			p.spaces[v] = local
		}
	}
	for _, v := range p.mixedWith(local, loop.Body) {
		p.spaces[v], g.variables = local, append(g.variables, v)
	}
	mentions := loop.Body.Mentions()
	for g.shareLed(loop.Body, mentions) {
	}
	loop.Body = g.gatherLed(loop.Body)
	g.findShared(loop)
	return g
}

func groupSize(body ir.Body) int {
	const warp = 32
	size := warp
	if !ir.Has[*ir.Parallel](body.Stmts()) && ir.Has[*ir.Fold](body.Stmts()) {
		return maxGroupSize
	}
	for items := range ir.Find[*ir.Parallel](body.Stmts()) {
		turns, known := constantTurns(items)
		if !known {
			return maxGroupSize
		}
		size = max(size, (min(turns, maxGroupSize)+warp-1)/warp*warp)
	}
	return size
}

// constantTurns returns a loop's number of turns, if that is a modest constant.
func constantTurns(loop *ir.Parallel) (turns int, known bool) {
	const modest = 1 << 20
	turns = 1
	for _, count := range loop.Counts {
		if count.Op != ir.Const || count.Int < 1 || count.Int > modest || turns*int(count.Int) > modest {
			return 0, false
		}
		turns *= int(count.Int)
	}
	return turns, true
}

// isCollective reports whether all the work-items must run a statement together.
func isCollective(s ir.Stmt) bool { return hasParallel(s) || ir.Has[*ir.Fold](ir.Body{s}.Stmts()) }

// groupBodies returns the bodies of a statement that have a group's own code and something collective.
func groupBodies(s ir.Stmt) []*ir.Body {
	if _, isItems := s.(*ir.Parallel); isItems || !isCollective(s) {
		return nil
	}
	return s.Parts().Bodies
}

// groupVariables returns those that are declared where something collective can follow.
func groupVariables(body ir.Body) (variables []*ir.Var) {
	for _, s := range body {
		if parts := s.Parts(); len(parts.Bodies) == 0 {
			variables = append(variables, parts.Declares...)
		}
		for _, inner := range groupBodies(s) {
			variables = append(variables, groupVariables(*inner)...)
		}
	}
	return variables
}

// isClearing reports whether a statement declares a group's array as zeros, which the work-items then write together.
func isClearing(s ir.Stmt) bool {
	declare, is := s.(*ir.Declare)
	return is && declare.Value.Op == ir.Zero && declare.Var.Type.Holds(ir.Array) && !declare.Var.Type.HasReferences()
}

func (g *group) mustBeLed(s ir.Stmt) bool {
	isShared := func(v *ir.Var) bool { return g.printer.spaceOf(v) != private }
	all := ir.Body{s}.Reached()
	if ir.Read(all).Any(func(root *ir.Var) bool { return g.updated[root] }) {
		return true
	}
	return ir.Has[*ir.Atomic](all) || ir.Written(all).Any(isShared) || ir.Roots(ir.Body{s}.Declared()).Any(isShared)
}

// span is the statements of a body from one index to before another.
type span struct{ from, to int }

// ledSpans returns the stretches of a body that are led. Each saves barriers by including all between two statements that must be.
func (g *group) ledSpans(body ir.Body) (spans []span) {
	open := false
	for i, s := range body {
		switch {
		case isCollective(s) || isClearing(s):
			open = false
		case !g.mustBeLed(s):
		case open:
			spans[len(spans)-1].to = i + 1
		default:
			spans, open = append(spans, span{i, i + 1}), true
		}
	}
	return spans
}

// shareLed moves to shared memory the variables that a led stretch sets for other code, and reports whether there were any.
func (g *group) shareLed(body ir.Body, mentions map[*ir.Var]int) (moved bool) {
	for _, at := range g.ledSpans(body) {
		stretch := body[at.from:at.to]
		written, declared, inside := ir.Written(stretch.Reached()), stretch.Declared(), stretch.Mentions()
		for _, v := range g.variables {
			isForOthers := declared[v] && inside[v] < mentions[v] || written[v] && !declared[v]
			if isForOthers && g.printer.spaces[v] == private {
				g.printer.spaces[v], moved = local, true
			}
		}
	}
	for _, s := range body {
		for _, inner := range groupBodies(s) {
			moved = g.shareLed(*inner, mentions) || moved
		}
	}
	return moved
}

func (g *group) gatherLed(body ir.Body) (gathered ir.Body) {
	for _, s := range body {
		for _, inner := range groupBodies(s) {
			*inner = g.gatherLed(*inner)
		}
	}
	done := 0
	for _, at := range g.ledSpans(body) {
		gathered = append(gathered, body[done:at.from]...)
		gathered, done = append(gathered, &led{body[at.from:at.to]}), at.to
	}
	return append(gathered, body[done:]...)
}

func (g *group) findShared(loop *ir.Parallel) {
	bytes := 0
	for _, v := range g.variables {
		if g.printer.spaces[v] != local {
			continue
		}
		g.shared = append(g.shared, v)
		bytes += roomFor(v.Type)
		if bytes > maxSharedBytes {
			ir.Refuse(max(v.Pos, loop.Pos), "the group's variables take %d bytes, and a device has %d of shared memory: use smaller tiles", bytes, maxSharedBytes)
		}
	}
}

// readsAnywhere reports whether the replicated code in a body reads memory that the group may write.
func (g *group) readsAnywhere(body ir.Body) bool {
	return slices.ContainsFunc(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *led:
			return s.body.JumpsOut() // the work-items then read where it went
		case *ir.Parallel, *ir.Fold:
			return false // a barrier follows
		}
		if !isCollective(s) {
			return g.isChanging(ir.Read(ir.Body{s}.Reached()))
		}
		return g.readsItself(s) || slices.ContainsFunc(s.Parts().Bodies, func(inner *ir.Body) bool { return g.readsAnywhere(*inner) })
	})
}

// readsItself reports whether a statement's own expressions read memory that the group may write.
func (g *group) readsItself(s ir.Stmt) bool {
	read := ir.Roots{}
	for _, e := range s.Parts().Exprs {
		for _, root := range (*e).Reads() {
			read[root] = true
		}
	}
	return g.isChanging(read)
}

func (g *group) isChanging(read ir.Roots) bool {
	return read.Any(func(root *ir.Var) bool {
		in := g.printer.spaceOf(root)
		return in == local || in == global && g.written.MayOverlap([]*ir.Var{root})
	})
}
