package host

import (
	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A row that a loop finds anew in each turn, only to take an element or two, costs several times what the elements do.
// So those become elements of the whole memory, whose strides can be hoisted.

// flattenRows replaces the rows that a loop's body finds, unless an inner loop uses them.
func (g *hoisting) flattenRows(body ir.Body) {
	changes := func(row *ir.Expr) bool { return row.Op == ir.Row && !g.isInvariant(row) && g.isInvariant(row.Args[0]) }
	mentions, simple := body.Mentions(), map[*ir.Var]int{}
	countSimpleUses(body, simple)
	for declare := range ir.Find[*ir.Declare](body.Stmts()) {
		row, v := declare.Value, declare.Var
		if !changes(row) || g.written[v] || simple[v] != mentions[v] || mentions[v] == 0 {
			continue
		}
		start := &ir.Var{Name: "start", Type: ir.IntType}
		declare.Var, declare.Value, g.varying[start] = start, startOf(row), true
		body.Rewrite(func(e *ir.Expr) *ir.Expr {
			switch {
			case e.Op == ir.Len && e.Args[0].Var == v:
				return ir.New(ir.Len, ir.IntType, row).WithoutSlices()
			case e.Op == ir.Index && e.Args[0].Var == v:
				return flatElement(row, ir.Use(start), e.Args[1])
			}
			return e
		})
	}
	body.Rewrite(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Index && changes(e.Args[0]) {
			return flatElement(e.Args[0], startOf(e.Args[0]), e.Args[1])
		}
		return e
	})
}

// startOf returns the index of a row's first element in its access's memory.
func startOf(row *ir.Expr) *ir.Expr {
	access, indices := row.Args[0], row.Args[1:]
	start := ir.IntConst(0)
	for dim, index := range indices {
		term := ir.New(ir.Mul, ir.IntType, index, ir.PropertyOf([]string{"RowStride", "PlaneStride"}[len(indices)-1-dim], access))
		if dim > 0 {
			term = ir.New(ir.Add, ir.IntType, start, term)
		}
		start = term
	}
	return start
}

func flatElement(row, start, column *ir.Expr) *ir.Expr {
	return ir.ElementOf(ir.New(ir.Elements, row.Type, row.Args[0]), ir.New(ir.Add, ir.IntType, start, column))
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
