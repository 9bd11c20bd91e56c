package device

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A compiler keeps each load behind the store before it, unless it is told that the two are of different memory. That is so for an In,
// unless a task passes the same data as an output too. A kernel that says so therefore needs an Aliased program, and only one that gains does.

// inputsBesideStores returns the Ins that are read in streaming loops which also assign to the task's data.
func inputsBesideStores(k *ir.Kernel) ir.Roots {
	inputs := ir.Roots{}
	for s := range k.Body.Reached() {
		if !canOverlapLoads(s) || !assignsData(ir.Body{s}) {
			continue
		}
		for root := range ir.Read(ir.Body{s}.Reached()) {
			if root.IsInput() {
				inputs[root] = true
			}
		}
	}
	return inputs
}

func assignsData(body ir.Body) bool {
	for assign := range ir.Find[*ir.Assign](body.Reached()) {
		if slices.ContainsFunc(ir.WriteOf(assign).Roots, (*ir.Var).IsData) {
			return true
		}
	}
	return false
}

// isRestricted reports whether an access's pointer is declared restrict. A restrict pointer cannot also be declared aligned, which a struct gains more by.
func (p *printer) isRestricted(access *ir.Type) bool {
	isNumber := access.Elem.IsInteger() || access.Elem.Kind == ir.Float
	return isNumber && slices.ContainsFunc(access.Region.Roots(), func(root *ir.Var) bool { return p.unaliased[root] })
}
