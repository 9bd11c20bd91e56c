package host

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// accumulatorsOf is ir.Accumulators, and also has one for a whole matrix whose turns update different rows.
// Each update of an element then indexes its accumulator's Target itself, which no later pass takes apart.
func accumulatorsOf(loop *ir.Parallel) (places, elements []*ir.Accumulator) {
	places, elements = ir.Accumulators(loop)
	for _, update := range slices.Collect(ir.Find[*ir.Atomic](loop.Body.Stmts())) {
		hasIt := func(a *ir.Accumulator) bool { return slices.Contains(a.Updates, update) }
		if !slices.ContainsFunc(places, hasIt) && !slices.ContainsFunc(elements, hasIt) {
			flattenUpdate(update, &loop.Body)
		}
	}
	places, elements = ir.Accumulators(loop)
	for _, a := range elements {
		for _, update := range a.Updates {
			update.Pointer = ir.AddressOf(ir.ElementOf(a.Target, update.Pointer.Args[0].Args[1]))
		}
	}
	return places, elements
}

// flattenUpdate makes an update of a row's element one of the whole memory's.
func flattenUpdate(update *ir.Atomic, turn *ir.Body) {
	if update.Pointer.Op != ir.Address || update.Pointer.Args[0].Op != ir.Index {
		return
	}
	row, column := update.Pointer.Args[0].Args[0], update.Pointer.Args[0].Args[1]
	named := row.Var
	if named != nil {
		row = ir.DefinitionsIn(*turn)[named]
	}
	if row == nil || row.Op != ir.Row || !ir.IsInvariant(row.Args[0], turn.Varying()) {
		return
	}
	start := startOf(row)
	if named != nil { // the row's indices may have changed since
		v := &ir.Var{Name: "start", Type: ir.IntType}
		declareBeside(turn, named, &ir.Declare{Var: v, Value: start})
		start = ir.Use(v)
	}
	update.Pointer = ir.AddressOf(flatElement(row, start, column))
}

// declareBeside adds a declaration before that of a variable.
func declareBeside(body *ir.Body, v *ir.Var, added *ir.Declare) {
	for i, s := range *body {
		if declare, is := s.(*ir.Declare); is && declare.Var == v {
			*body = slices.Insert(*body, i, ir.Stmt(added))
			return
		}
		for _, inner := range s.Parts().Bodies {
			declareBeside(inner, v, added)
		}
	}
}
