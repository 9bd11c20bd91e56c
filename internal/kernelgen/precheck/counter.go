package precheck

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// counterOf returns the variable that counts a loop's turns, and the values that it has in them. It finds an inner loop's counter
// only if that has the same range each time. A span over a triangle would reach indices that no turn uses, and so would often fail the test.
func (n *nest) counterOf(s ir.Stmt) (counter *ir.Var, values span, found bool) {
	switch loop := s.(type) {
	case *ir.Count:
		limit := n.resolve(loop.To)
		if n.isFixed(limit) {
			return loop.Index, course{first: loop.From, limit: limit, step: ir.IntConst(1)}.span(), true
		}
	case *ir.Loop:
		if c, isCounted := n.courseOf(loop); isCounted {
			return loop.Cond.Args[0].Var, c.span(), true
		}
	}
	return nil, span{}, false
}

// course is where a counter starts and ends, and how it steps. Only the last statement of its loop changes such a counter.
type course struct {
	first, limit *ir.Expr
	// step is added to a counter that rises, and taken from one that falls.
	step *ir.Expr
	// reachesLimit says that the loop has a turn for a counter that equals the limit.
	falls, reachesLimit bool
}

func (n *nest) courseOf(loop *ir.Loop) (c course, found bool) {
	if !isOrdering(loop.Cond) {
		return course{}, false
	}
	op := loop.Cond.Op
	c.falls = op == ir.Greater || op == ir.GreaterEqual
	c.reachesLimit = op == ir.LessEqual || op == ir.GreaterEqual
	counter, limit := loop.Cond.Args[0], loop.Cond.Args[1]
	c.step = n.stepOf(loop, counter, c.falls)
	if c.step == nil {
		return course{}, false
	}
	c.first, c.limit = n.firstOf(counter), n.resolve(limit)
	return c, c.first != nil && n.isFixed(c.limit)
}

// stepOf returns a course's step, or nil if the loop has no such counter.
func (n *nest) stepOf(loop *ir.Loop, counter *ir.Expr, falls bool) *ir.Expr {
	if counter.Op != ir.Variable || len(loop.Body) == 0 || n.shared[counter.Var] || n.writesOf(counter.Var) != 1 {
		return nil
	}
	last, isAssign := loop.Body[len(loop.Body)-1].(*ir.Assign)
	if !isAssign || last.To.Var != counter.Var {
		return nil
	}
	next := last.Value
	if next.Op != ir.Add && next.Op != ir.Sub || next.Args[0].Var != counter.Var || falls != (next.Op == ir.Sub) {
		return nil
	}
	step := n.resolve(next.Args[1])
	if !n.isFixed(step) {
		return nil
	}
	return step
}

func (n *nest) writesOf(v *ir.Var) (count int) {
	for s := range (ir.Body{n.loop}).Reached() {
		if slices.Contains(ir.WriteOf(s).Roots, v) {
			count++
		}
	}
	return count
}

// firstOf returns the value that a counter starts with, or nil if that is not known before the nest.
func (n *nest) firstOf(counter *ir.Expr) *ir.Expr {
	all := ir.Body{n.loop}
	if !all.Declared()[counter.Var] {
		return counter
	}
	for declare := range ir.Find[*ir.Declare](all.Stmts()) {
		if declare.Var != counter.Var {
			continue
		}
		if first := n.resolve(declare.Value); n.isFixed(first) {
			return first
		}
	}
	return nil
}

// span returns the counter's values. It means nothing for a loop that has no turn, but it is used only for statements inside the loop.
func (c course) span() span {
	first, limit, step := single(c.first), single(c.limit), single(c.step)
	least, most := rangeOf(c.first.Type)
	risks := slices.Concat(first.within(c.first.Type).risks, limit.within(c.limit.Type).risks)
	risks = append(risks, test(ir.Less, step.low, one))
	short := one
	if c.reachesLimit {
		short = zero
	}
	var values span
	var wraps *ir.Expr
	if c.falls {
		bound := compute(ir.Add, limit.low, short)
		values = between(c.last(first.low, bound), first.low)
		wraps = test(ir.Less, bound, compute(ir.Add, least, step.low))
	} else {
		bound := compute(ir.Sub, limit.low, short)
		values = between(first.low, c.last(first.low, bound))
		wraps = test(ir.Greater, bound, compute(ir.Sub, most, step.low))
	}
	if c.reachesLimit || !step.low.IsConst(1) {
		risks = append(risks, wraps)
	}
	values.exact = true
	return values.risking(risks...)
}

// last returns the last value up to a bound. For a step that is no constant it settles for the bound, because a GPU divides slowly.
func (c course) last(first, bound *ir.Expr) *ir.Expr {
	if c.step.Op != ir.Const || c.step.Int < 2 {
		return bound
	}
	distance, back := compute(ir.Sub, bound, first), ir.Sub
	if c.falls {
		distance, back = compute(ir.Sub, first, bound), ir.Add
	}
	// The distance may be too great for an int.
	over := ir.Simplify(ir.New(ir.Rem, ir.Uint64Type, convert(distance, ir.Uint64Type), convert(c.step, ir.Uint64Type)))
	return compute(back, bound, convert(over, ir.IntType))
}
