package precheck

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/tidy"
)

// A filter compares each neighbour's index with 0 and with the width, to skip, clamp, wrap or mirror one that is beyond the border.
// Its copy is only for the turns whose neighbours are all inside, and so needs none of that. It takes both
// comparisons to tell such an index, because one alone, as in j < i or in abs, seldom has one outcome in all turns.

// removeBorderTests comes before the checks are removed, since it can leave an index simple enough for that.
func (n *nest) removeBorderTests() {
	b := &borders{nest: n, indices: n.borderIndices()}
	if len(b.indices) == 0 {
		return
	}
	b.stmt(n.loop)
	body := n.loop.Parts().Bodies[0]
	*body = withLateDeclarations(tidy.Branches(*body))
	n.definitions = ir.DefinitionsIn(ir.Body{n.loop})
}

// comparison is one of an index with a bound that does not change.
type comparison struct {
	index, bound *ir.Expr
	// op is Less or LessEqual. negated says that the comparison is the opposite of that.
	op      ir.Op
	negated bool
}

func (n *nest) comparisonOf(e *ir.Expr) (c comparison, found bool) {
	if !isOrdering(e) || e.Args[0].Type.Kind != ir.Int {
		return comparison{}, false
	}
	c = comparison{index: e.Args[0], bound: n.resolve(e.Args[1]), op: ir.Less}
	c.negated = e.Op == ir.Greater || e.Op == ir.GreaterEqual
	if e.Op == ir.LessEqual || e.Op == ir.Greater {
		c.op = ir.LessEqual
	}
	return c, n.isFixed(c.bound)
}

func (c comparison) isLower() bool { return c.op == ir.Less && c.bound.IsConst(0) }

// borderIndices returns the Keys of what the nest's branches compare with 0 and with one other bound.
func (n *nest) borderIndices() map[string]bool {
	hasLower, upperBounds := map[string]bool{}, map[string][]*ir.Expr{}
	for choice := range ir.Find[*ir.If](ir.Body{n.loop}.Stmts()) {
		choice.Cond.Visit(func(part *ir.Expr) {
			c, found := n.comparisonOf(part)
			if !found {
				return
			}
			index := c.index.Key()
			if c.isLower() {
				hasLower[index] = true
			} else {
				upperBounds[index] = append(upperBounds[index], c.bound)
			}
		})
	}
	indices := map[string]bool{}
	for index, bounds := range upperBounds {
		first := bounds[0]
		differs := func(bound *ir.Expr) bool { return bound.Key() != first.Key() }
		if hasLower[index] && !first.IsConst(0) && !slices.ContainsFunc(bounds, differs) {
			indices[index] = true
		}
	}
	return indices
}

// borders goes through a nest in order. A variable that may be assigned, as by a clamp, keeps its definition until the first such assignment.
type borders struct {
	*nest
	indices map[string]bool
}

func (b *borders) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Declare:
		b.definitions[s.Var] = s.Value
	case *ir.If:
		s.Cond = s.Cond.Rewrite(b.decided)
		if s.Cond.IsConst(0) {
			s.Then = nil
		} else if s.Cond.IsConst(1) {
			s.Else = nil
		}
	case *ir.Block:
	default:
		for v := range ir.Written(ir.Body{s}.Reached()) {
			delete(b.definitions, v)
		}
	}
	defer b.enter(s)()
	for _, body := range s.Parts().Bodies {
		for _, inner := range *body {
			b.stmt(inner)
		}
	}
}

// decided returns the outcome that a comparison has inside the borders, or else e.
func (b *borders) decided(e *ir.Expr) *ir.Expr {
	c, found := b.comparisonOf(e)
	if !found || !b.indices[c.index.Key()] {
		return ir.Simplify(e)
	}
	index := b.resolve(c.index)
	values, known := b.spanOf(convert(index, ir.IntType))
	if !known || b.isFixed(index) {
		return e
	}
	inside := values.risking(test(ir.Above, values.low, values.high), test(ir.Less, values.high, zero))
	if !c.isLower() {
		inside = inside.risking(ir.Simplify(ir.Test(ir.Not, test(c.op, values.high, convert(c.bound, ir.IntType)))))
	}
	if isCertain(inside.risks) {
		return e
	}
	b.risks = append(b.risks, inside.risks...)
	return ir.BoolConst(c.isLower() == c.negated)
}

// withLateDeclarations declares a variable where it is first assigned, if nothing has
// used it by then. An inlined helper that is left with one result then has a definition for that.
func withLateDeclarations(body ir.Body) (kept ir.Body) {
	for i, s := range body {
		for _, inner := range s.Parts().Bodies {
			*inner = withLateDeclarations(*inner)
		}
		declare, is := s.(*ir.Declare)
		if !is || !declareLater(declare.Var, body[i+1:]) {
			kept = append(kept, s)
		}
	}
	return kept
}

func declareLater(v *ir.Var, rest ir.Body) bool {
	if !v.Type.IsInteger() {
		return false
	}
	for i, s := range rest {
		mentions := ir.Body{s}.Mentions()[v]
		if mentions == 0 {
			continue
		}
		assign, is := s.(*ir.Assign)
		if !is || assign.To.Var != v || mentions > 1 {
			return false
		}
		rest[i] = &ir.Declare{Var: v, Value: assign.Value}
		return true
	}
	return false
}
