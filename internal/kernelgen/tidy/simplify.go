package tidy

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// simplify replaces variables that are only names for constants or for other variables, and drops what cannot run or has no effect.
func (p *pass) simplify(body ir.Body) (kept ir.Body) {
	for i, s := range body {
		parts := s.Parts()
		for _, e := range parts.Exprs {
			before := *e
			*e = before.Rewrite(p.simplifyExpr)
			p.changed = p.changed || *e != before
		}
		for _, inner := range parts.Bodies {
			*inner = p.simplify(*inner)
		}
		left := p.simplifyStmt(s)
		p.changed = p.changed || len(left) != 1 || left[0] != s
		kept = append(kept, left...)
		if left.Ends() {
			p.changed = p.changed || i < len(body)-1
			break
		}
	}
	return kept
}

func (p *pass) simplifyExpr(e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.Variable && p.replaced[e.Var] != nil:
		return p.replaced[e.Var]
	case e.Op == ir.IsNil && !e.Args[0].Type.Region.Nilable():
		return ir.BoolConst(false)
	}
	return ir.Simplify(e)
}

// simplifyStmt returns what takes the place of a statement whose parts have been simplified.
func (p *pass) simplifyStmt(s ir.Stmt) ir.Body {
	switch s := s.(type) {
	case *ir.Declare:
		if p.mentions[s.Var] == 0 || p.replace(s) {
			return nil
		}
	case *ir.Check:
		if s.Fails.IsConst(0) {
			return nil
		}
	case *ir.Atomic:
		if s.Result != nil && p.mentions[s.Result] == 0 {
			s.Result = nil
		}
	case *ir.Loop:
		return simplifyLoop(s)
	}
	return simplifyBranch(s)
}

// Branches drops what a part of a function cannot run, and the blocks that it then does not need.
func Branches(body ir.Body) (kept ir.Body) {
	for _, s := range body {
		for _, inner := range s.Parts().Bodies {
			*inner = Branches(*inner)
		}
		left := simplifyBranch(s)
		kept = append(kept, left...)
		if left.Ends() {
			break
		}
	}
	return kept
}

func simplifyBranch(s ir.Stmt) ir.Body {
	switch s := s.(type) {
	case *ir.If:
		return simplifyIf(s)
	case *ir.Block:
		s.Body = withoutLast(s.Body, ir.Jump{Label: s.Label})
		if !s.Body.Leaves(s.Label) {
			return s.Body
		}
	}
	return ir.Body{s}
}

// replace reports whether a variable can give way to its value everywhere, and arranges for that.
func (p *pass) replace(s *ir.Declare) bool {
	value := s.Value
	switch {
	case p.changing[s.Var]:
		return false
	case value.Op == ir.Const || value.Op == ir.Table:
	case value.Op == ir.Composite && value.Type.Holds(ir.Array) && isConstant(value):
		value = &ir.Expr{Op: ir.Table, Type: value.Type, Name: s.Var.Name, Args: []*ir.Expr{value}}
	case value.Op == ir.Variable && !p.changing[value.Var]:
		if value.Var.Temporary && !s.Var.Temporary {
			value.Var.Name, value.Var.Temporary = s.Var.Name, false
		}
	case value.Type.Holds(ir.Access, ir.Array, ir.Struct) && p.isFixedField(value), p.isStructOfNames(value):
	default:
		return false
	}
	p.replaced[s.Var] = value
	return true
}

func isConstant(e *ir.Expr) bool {
	return !e.Type.HasReferences() && e.All(func(part *ir.Expr) bool {
		return part.Op == ir.Const || part.Op == ir.Zero || part.Op == ir.Composite || part.Op == ir.MakeComplex
	})
}

func (p *pass) isFixedField(e *ir.Expr) bool {
	return e.All(func(part *ir.Expr) bool {
		return part.Op == ir.Select || part.Op == ir.Variable && !p.changing[part.Var]
	})
}

// isStructOfNames reports whether e only gathers variables that never change, as a par.Index3 does. Each can then be seen for itself.
func (p *pass) isStructOfNames(e *ir.Expr) bool {
	return e.Op == ir.Composite && e.Type.Kind == ir.Struct && !e.Type.Holds(ir.Array) && !e.Type.HasReferences() &&
		!slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return arg == nil || arg.Op != ir.Variable || p.changing[arg.Var] })
}

func simplifyIf(s *ir.If) ir.Body {
	switch {
	case s.Cond.IsConst(1):
		return s.Then
	case s.Cond.IsConst(0):
		return s.Else
	case len(s.Then) == 0 && len(s.Else) == 0:
		return nil
	case len(s.Then) == 0:
		return ir.Body{&ir.If{Cond: ir.Test(ir.Not, s.Cond), Then: s.Else}}
	}
	return ir.Body{s}
}

// simplifyLoop makes a test at the start of the body the loop's condition.
func simplifyLoop(s *ir.Loop) ir.Body {
	if s.Cond.IsConst(0) {
		return nil
	}
	if !s.Cond.IsConst(1) || len(s.Body) == 0 {
		return ir.Body{s}
	}
	goesOn := ir.ConditionOf(s.Label, s.Body[0])
	if goesOn == nil {
		return ir.Body{s}
	}
	return ir.Body{&ir.Loop{Label: s.Label, Cond: goesOn, Body: s.Body[1:]}}
}

func isJump(s ir.Stmt, want ir.Jump) bool {
	jump, is := s.(*ir.Jump)
	return is && *jump == want
}

// withoutLast removes a jump from the end of a body, and from the ends of the branches that end it.
func withoutLast(body ir.Body, jump ir.Jump) ir.Body {
	if len(body) == 0 {
		return body
	}
	last := body[len(body)-1]
	if isJump(last, jump) {
		return body[:len(body)-1]
	}
	if choice, is := last.(*ir.If); is {
		choice.Then, choice.Else = withoutLast(choice.Then, jump), withoutLast(choice.Else, jump)
	}
	return body
}
