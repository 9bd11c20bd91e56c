package device

import (
	"maps"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// shareBulkWork makes Items loops of a group's own clear, and of its copy between the task's data and a variable.
func shareBulkWork(body ir.Body) (shared ir.Body) {
	for _, s := range body {
		switch s := s.(type) {
		case *ir.Parallel:
		case *ir.Count:
			if s.Independent {
				shared = append(shared, &ir.Parallel{Label: s.Label, Level: ir.Items, Indices: []*ir.Var{s.Index}, Counts: []*ir.Expr{s.To}, Body: s.Body})
				continue
			}
			s.Body = shareBulkWork(s.Body)
		case *ir.Copy:
			if isData(s.To) != isData(s.From) {
				shared = append(shared, copyByItems(s)...)
				continue
			}
		default:
			for _, inner := range s.Parts().Bodies {
				*inner = shareBulkWork(*inner)
			}
		}
		shared = append(shared, s)
	}
	return shared
}

func isData(slice *ir.Expr) bool {
	return slices.ContainsFunc(slice.Type.Region.ClassRoots(), (*ir.Var).IsData)
}

func copyByItems(s *ir.Copy) ir.Body {
	to, from := &ir.Var{Name: "to", Type: s.To.Type}, &ir.Var{Name: "from", Type: s.From.Type}
	index := &ir.Var{Name: "i", Type: ir.IntType}
	move := &ir.Assign{To: ir.ElementOf(ir.Use(to), ir.Use(index)), Value: ir.ElementOf(ir.Use(from), ir.Use(index))}
	return ir.Body{
		&ir.Declare{Var: to, Value: s.To}, &ir.Declare{Var: from, Value: s.From},
		&ir.Parallel{Label: new(ir.Label), Level: ir.Items, Indices: []*ir.Var{index}, Counts: []*ir.Expr{s.Count}, Body: ir.Body{move}},
	}
}

// updatedByOthers returns what other groups may update atomically while one runs.
func updatedByOthers(loop *ir.Parallel) ir.Roots {
	updated, own := ir.Roots{}, loop.Body.Declared()
	for update := range ir.Find[*ir.Atomic](loop.Body.Reached()) {
		for _, root := range ir.WriteOf(update).Roots {
			if !own[root] {
				updated[root] = true
			}
		}
	}
	return updated
}

// readOnce moves the reads of what other groups update out of collective statements, so that they can be led. If each
// work-item read for itself, they could see different values, take different branches, and wait for ever at different barriers.
func readOnce(body ir.Body, updated ir.Roots) (once ir.Body) {
	isUpdated := func(e *ir.Expr) bool {
		return slices.ContainsFunc(e.Reads(), func(root *ir.Var) bool { return updated[root] })
	}
	for _, s := range body {
		if loop, is := s.(*ir.Loop); is && isCollective(s) && isUpdated(loop.Cond) {
			leave := &ir.If{Cond: ir.Test(ir.Not, loop.Cond), Then: ir.Body{&ir.Jump{Label: loop.Label}}}
			loop.Cond, loop.Body = ir.BoolConst(true), append(ir.Body{leave}, loop.Body...)
		}
		for _, inner := range groupBodies(s) {
			*inner = readOnce(*inner, updated)
		}
		for _, e := range s.Parts().Exprs {
			if isCollective(s) && isUpdated(*e) {
				seen := &ir.Var{Name: "seen", Type: (*e).Type}
				once = append(once, &ir.Declare{Var: seen, Value: *e})
				*e = ir.Use(seen)
			}
		}
		once = append(once, s)
	}
	return once
}

// slottedArrays finds the group's arrays that can stay in registers. Those start as zeros, and are used only in Items
// loops of one constant shape, where each turn takes the element that has its own indices.
func slottedArrays(body ir.Body, variables []*ir.Var, groupSize int) map[*ir.Var][]*ir.Expr {
	slotted, uses, mixed := map[*ir.Var][]*ir.Expr{}, map[*ir.Var]int{}, ir.Roots{}
	for items := range ir.Find[*ir.Parallel](body.Stmts()) {
		if turns, known := constantTurns(items); !known || turns > maxSlots*groupSize {
			continue
		}
		ir.VisitExprs(items.Body.Stmts(), func(e *ir.Expr) {
			if v := ownElementOf(e, items.Indices); v != nil {
				sameShape := slices.EqualFunc(slotted[v], items.Counts, func(a, b *ir.Expr) bool { return a.Int == b.Int })
				mixed[v] = mixed[v] || slotted[v] != nil && !sameShape
				slotted[v] = items.Counts
				uses[v]++
			}
		})
	}
	mentions, heldOutside := body.Mentions(), heldBy(variables)
	zeroed := ir.Roots{}
	for declare := range ir.Find[*ir.Declare](body.Stmts()) {
		zeroed[declare.Var] = declare.Value.Op == ir.Zero && !declare.Var.Type.HasReferences() && slices.Contains(variables, declare.Var)
	}
	maps.DeleteFunc(slotted, func(v *ir.Var, _ []*ir.Expr) bool {
		sharesAPointer := slices.ContainsFunc(ir.Use(v).Home().ClassRoots(), func(other *ir.Var) bool { return other != v && slices.Contains(variables, other) })
		return mixed[v] || !zeroed[v] || heldOutside[v] || sharesAPointer || uses[v] != mentions[v]
	})
	return slotted
}

// ownElementOf returns the v of v[i][j], where those are a loop's indices, or nil if e has another form.
func ownElementOf(e *ir.Expr, indices []*ir.Var) *ir.Var {
	for _, index := range slices.Backward(indices) {
		if e.Op != ir.Index || !e.IsMember() || e.Args[1].Var != index {
			return nil
		}
		e = e.Args[0]
	}
	return e.Var
}

// isSlot reports whether e is a work-item's own element of a slotted array.
func (g *group) isSlot(e *ir.Expr) bool {
	counts := g.slotted[e.Base().Var]
	for range counts {
		if e.Op != ir.Index {
			return false
		}
		e = e.Args[0]
	}
	return counts != nil && e.Op == ir.Variable
}
