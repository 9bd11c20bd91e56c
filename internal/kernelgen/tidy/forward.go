package tidy

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// forward moves values to where they are used: that of a temporary which is used once, and
// an array which is copied only to be read. Nothing that the value reads may be written on the way.
func (p *pass) forward(body ir.Body) (kept ir.Body) {
	for i, s := range body {
		for _, inner := range s.Parts().Bodies {
			*inner = p.forward(*inner)
		}
		declare, is := s.(*ir.Declare)
		if is && !p.changing[declare.Var] && (p.forwardOnce(declare, body[i+1:]) || p.forwardArray(declare, body[i+1:])) {
			p.changed = true
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}

func (p *pass) forwardOnce(s *ir.Declare, rest ir.Body) bool {
	// C cannot index an array that is not in memory.
	isLooseArray := s.Value.Type.Holds(ir.Array) && s.Value.Home() == nil
	if !s.Var.Temporary || p.mentions[s.Var] != 1 || isLooseArray {
		return false
	}
	reads := s.Value.Reads()
	for _, next := range rest {
		if mentionsItself(next, s.Var) {
			_, repeats := next.(*ir.Loop)
			if !repeats {
				substitute(ir.Body{next}, s)
			}
			return !repeats
		}
		if ir.Written(ir.Body{next}.Reached()).MayOverlap(reads) {
			return false
		}
	}
	return false
}

func (p *pass) forwardArray(s *ir.Declare, rest ir.Body) bool {
	if s.Value.Type.Kind != ir.Array || s.Value.Home() == nil || s.Value.Type.HasReferences() {
		return false
	}
	last := -1
	for i, next := range rest {
		if (ir.Body{next}).Mentions()[s.Var] > 0 {
			last = i
		}
	}
	if ir.Written(rest[:last+1].Reached()).MayOverlap(s.Value.Reads()) {
		return false
	}
	substitute(rest[:last+1], s)
	for mentioned := range (ir.Body{s}).Mentions() {
		p.mentions[mentioned] += p.mentions[s.Var]
	}
	return true
}

// mentionsItself reports whether a variable is in a statement's own expressions, and not in its bodies.
func mentionsItself(s ir.Stmt, v *ir.Var) bool {
	return slices.ContainsFunc(s.Parts().Exprs, func(e **ir.Expr) bool {
		return !(*e).All(func(part *ir.Expr) bool { return part.Var != v })
	})
}

func substitute(body ir.Body, s *ir.Declare) {
	body.Rewrite(func(e *ir.Expr) *ir.Expr {
		if e.Var == s.Var {
			return s.Value
		}
		return e
	})
}
