package host

import (
	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A row that a loop finds anew in each turn, only to take an element or two, costs several times what the elements do.
// So those become elements of the whole memory, whose strides can be hoisted.

// flattenRows does that for the rows that a loop's body declares, unless an inner loop uses them.
func (g *hoisting) flattenRows(body ir.Body) {
	mentions, simple := body.Mentions(), map[*ir.Var]int{}
	countSimpleUses(body, simple)
	for declare := range ir.Find[*ir.Declare](body.Stmts()) {
		row, v := declare.Value, declare.Var
		if row.Op != ir.Row || g.isInvariant(row) || !g.isInvariant(row.Args[0]) || g.written[v] || simple[v] != mentions[v] || mentions[v] == 0 {
			continue
		}
		access, indices := row.Args[0], row.Args[1:]
		start := &ir.Var{Name: "start", Type: ir.IntType}
		declare.Var, declare.Value, g.varying[start] = start, ir.IntConst(0), true
		for dim, index := range indices {
			term := ir.New(ir.Mul, ir.IntType, index, ir.PropertyOf([]string{"RowStride", "PlaneStride"}[len(indices)-1-dim], access))
			if dim > 0 {
				term = ir.New(ir.Add, ir.IntType, declare.Value, term)
			}
			declare.Value = term
		}
		body.Rewrite(func(e *ir.Expr) *ir.Expr {
			switch {
			case e.Op == ir.Len && e.Args[0].Var == v:
				return ir.PropertyOf("Size", access, ir.IntConst(len(indices)))
			case e.Op == ir.Index && e.Args[0].Var == v:
				return ir.ElementOf(ir.New(ir.Elements, row.Type, access), ir.New(ir.Add, ir.IntType, ir.Use(start), e.Args[1]))
			}
			return e
		})
	}
}

// countSimpleUses counts where each variable is indexed or measured, outside inner loops.
func countSimpleUses(body ir.Body, uses map[*ir.Var]int) {
	for _, s := range body {
		switch s.(type) {
		case *ir.Loop, *ir.Count:
			continue
		}
		parts := s.Parts()
		for _, e := range parts.Exprs {
			(*e).Visit(func(part *ir.Expr) {
				if part.Op == ir.Len || part.Op == ir.Index {
					uses[part.Args[0].Var]++
				}
			})
		}
		for _, inner := range parts.Bodies {
			countSimpleUses(*inner, uses)
		}
	}
}
