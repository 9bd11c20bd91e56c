package host

import (
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Turns returns, for each of a kernel's outer loops, the function for generated.Launch's Turns, or "nil".
func (f *File) Turns(k *ir.Kernel, name string) (funcs []string) {
	definitions := ir.DefinitionsIn(k.Body)
	for _, loop := range k.Body.OuterLoops() {
		fn := (&printer{File: f, kernel: k}).newFunction(nil)
		fn.byPointer[k.Args] = true
		counts := countsOnHost(k, loop, definitions)
		if counts == nil {
			funcs = append(funcs, "nil")
			continue
		}
		param := fn.nameOf(k.Args) + " *" + f.TypeName(k.Args.Type)
		fn.line("return [3]int{%s}", strings.Join(fn.arguments(counts), ", "))
		funcs = append(funcs, fn.declared(name+"Counts", param, "[3]int"))
	}
	return funcs
}

// countsOnHost returns a loop's counts in terms of the arguments' values and shapes, or nil if they depend on more.
func countsOnHost(k *ir.Kernel, loop *ir.Parallel, definitions ir.Definitions) (counts []*ir.Expr) {
	for _, count := range loop.Counts {
		count = definitions.Resolve(count).WithoutSlices()
		known := count.All(func(e *ir.Expr) bool {
			return e.Type.Kind != ir.Slice && e.Type.Kind != ir.Pointer && (e.Op != ir.Variable || e.Var == k.Args)
		})
		if !known {
			return nil
		}
		counts = append(counts, count)
	}
	return counts
}
