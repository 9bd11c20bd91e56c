package precheck

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// mostCopied bounds the statements of a copy. A longer loop gains little, and would only be slower to compile.
const mostCopied = 150

// copier gives a copy variables and labels of its own, because later passes expect each to be declared once.
type copier struct {
	variables map[*ir.Var]*ir.Var
	labels    map[*ir.Label]*ir.Label
	// leave returns what stands for a Return.
	leave func(values []*ir.Expr) ir.Body
	// made counts the statements of the whole copy.
	made *int
}

// copyOf returns a loop's copy, with the bodies of some helpers in place of their calls. It is nil if there can be none.
func copyOf(loop ir.Stmt) ir.Stmt {
	if !canCopy(ir.Body{loop}, nil) {
		return nil
	}
	c := newCopier(new(int))
	c.leave = func(values []*ir.Expr) ir.Body { return ir.Body{&ir.Return{Values: values}} }
	copied := c.body(ir.Body{loop})
	if *c.made > mostCopied {
		return nil
	}
	return copied[0]
}

func newCopier(made *int) *copier {
	return &copier{variables: map[*ir.Var]*ir.Var{}, labels: map[*ir.Label]*ir.Label{}, made: made}
}

// canCopy reports whether all of a body's variables can have copies. A type names the variables that it may point to,
// and would still name the original. An array would count twice towards what a work-item may have.
func canCopy(body ir.Body, params []*ir.Var) bool {
	own := ir.Roots{}
	for _, param := range params {
		own[param] = true
	}
	for s := range body.Stmts() {
		for _, v := range s.Parts().Declares {
			own[v] = true
		}
	}
	addressed := ir.Addressed(body.Stmts())
	return !own.Any(func(v *ir.Var) bool { return addressed[v] || v.Type.Holds(ir.Array) })
}

func (c *copier) body(body ir.Body) (copied ir.Body) {
	for _, s := range body {
		*c.made++
		if *c.made > mostCopied {
			break
		}
		copied = append(copied, c.stmt(s)...)
	}
	return copied
}

func (c *copier) stmt(s ir.Stmt) ir.Body {
	switch s := s.(type) {
	case *ir.Return:
		return c.leave(c.exprs(s.Values))
	case *ir.Call:
		call := &ir.Call{Func: s.Func, Args: c.exprs(s.Args)}
		for _, result := range s.Results {
			call.Results = append(call.Results, c.declare(result))
		}
		return c.inlined(call)
	}
	copied := c.shell(s)
	parts := copied.Parts()
	for _, e := range parts.Exprs {
		*e = c.expr(*e)
	}
	for _, inner := range parts.Bodies {
		*inner = c.body(*inner)
	}
	return ir.Body{copied}
}

// shell returns a statement that still has the expressions and the bodies of s.
func (c *copier) shell(s ir.Stmt) ir.Stmt {
	switch s := s.(type) {
	case *ir.Declare:
		return &ir.Declare{Var: c.declare(s.Var), Value: s.Value}
	case *ir.Assign:
		return new(*s)
	case *ir.Check:
		return new(*s)
	case *ir.Copy:
		return new(*s)
	case *ir.If:
		return new(*s)
	case *ir.Atomic:
		update := *s
		update.Args = slices.Clone(s.Args)
		if s.Result != nil {
			update.Result = c.declare(s.Result)
		}
		return &update
	case *ir.Block:
		return &ir.Block{Label: c.newLabel(s.Label), Body: s.Body}
	case *ir.Loop:
		return &ir.Loop{Label: c.newLabel(s.Label), Cond: s.Cond, Body: s.Body}
	case *ir.Count:
		loop := *s
		loop.Label, loop.Index = c.newLabel(s.Label), c.declare(s.Index)
		return &loop
	case *ir.Jump:
		jump := *s
		if own := c.labels[s.Label]; own != nil {
			jump.Label = own
		}
		return &jump
	}
	panic("precheck: a plain loop has no such statement")
}

func (c *copier) declare(v *ir.Var) *ir.Var {
	c.variables[v] = &ir.Var{Name: v.Name, Type: v.Type, Pos: v.Pos, Temporary: v.Temporary}
	return c.variables[v]
}

func (c *copier) newLabel(label *ir.Label) *ir.Label {
	c.labels[label] = new(*label)
	return c.labels[label]
}

func (c *copier) expr(e *ir.Expr) *ir.Expr {
	return e.Rewrite(func(part *ir.Expr) *ir.Expr {
		if own := c.variables[part.Var]; own != nil {
			return ir.Use(own)
		}
		return part
	})
}

func (c *copier) exprs(exprs []*ir.Expr) (copied []*ir.Expr) {
	for _, e := range exprs {
		copied = append(copied, c.expr(e))
	}
	return copied
}
