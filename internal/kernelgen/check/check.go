// Package check refuses the kernels that lowering accepts, but that would not give Go's answer on a device.
package check

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Kernel refuses a write to an In, a reference that would need a heap, and a write that several turns make to one place.
func Kernel(k *ir.Kernel) {
	checkInputs(k)
	checkLifetimes(k)
	checkRaces(k)
}

func checkInputs(k *ir.Kernel) {
	for s := range k.Body.Reached() {
		write := ir.WriteOf(s)
		for _, root := range write.Roots {
			if root.IsInput() {
				ir.Refuse(write.Pos, "this writes %s, which is a data.In: make that field a data.InOut", root.Name)
			}
		}
	}
}

// Unordered returns the names of the data whose results may rightly depend on the order of turns.
func Unordered(k *ir.Kernel) (names []string) {
	read, unordered := ir.Read(k.Body.Reached()), ir.Roots{}
	for loop := range ir.Find[*ir.Parallel](k.Body.Stmts()) {
		for update := range ir.Find[*ir.Atomic](loop.Body.Reached()) {
			roots := update.Pointer.Type.Region.Roots()
			rounds := update.Name == "Add" && update.Pointer.Type.Elem.Kind == ir.Float
			spreads := rounds && slices.ContainsFunc(roots, func(root *ir.Var) bool { return read[root] })
			if spreads || update.Result != nil || update.Name == "CompareAndSwap" {
				return dataNames(ir.Written(k.Body.Reached()))
			}
			for _, root := range roots {
				unordered[root] = unordered[root] || rounds
			}
		}
	}
	return dataNames(unordered)
}

func dataNames(roots ir.Roots) (names []string) {
	for root, is := range roots {
		if is && root.IsData() {
			names = append(names, root.Name)
		}
	}
	slices.Sort(names)
	return names
}
