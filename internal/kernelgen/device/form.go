package device

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A kernel runs in one of two forms.
//
// In the single form, every work-item runs the code before the parallel loop for itself, and then its turns. That is right
// only if the code changes nothing that the work-items share and reads nothing that a turn may change, and if none follows the loop.
//
// In the staged form, one work-item runs the serial code in a launch of its own, until it comes to a parallel loop. It leaves
// the loop's counts and its own variables in the frame, the next launch runs the loop, and the one after that resumes the serial code.

// Forms reports which forms a kernel needs. It needs both if only an In that is the same data as an output rules out the single one.
func Forms(k *ir.Kernel) (single, staged bool) {
	loops := k.Body.OuterLoops()
	if len(loops) == 0 {
		return true, false
	}
	loop := loops[0]
	if len(loops) > 1 || !isLast(k.Body, loop, true) {
		return false, true
	}
	inside, written := ir.Body{loop}.Declared(), ir.Written(loop.Body.Reached())
	turns := loop.Body
	loop.Body = nil // which leaves the serial code
	read, changed := ir.Read(k.Body.Reached()), ir.Written(k.Body.Reached())
	repeats := ir.Has[*ir.Loop](k.Body.Reached()) || ir.Has[*ir.Count](k.Body.Reached()) ||
		ir.Has[*ir.Copy](k.Body.Reached()) || ir.Has[*ir.Fold](k.Body.Reached())
	large := slices.ContainsFunc(variablesAround(k.Body), func(v *ir.Var) bool { return v.Type.Holds(ir.Array) && v.Type.Size > replicatedBytes })
	loop.Body = turns

	writesSerial := written.Any(func(root *ir.Var) bool { return !root.IsData() && !inside[root] })
	if repeats || large || writesSerial || changed.Any((*ir.Var).IsData) || read.Any(func(root *ir.Var) bool { return written[root] }) {
		return false, true
	}
	return true, read.Any((*ir.Var).IsData) && written.Any((*ir.Var).IsData)
}

// replicatedBytes is the largest array that each work-item makes for itself, rather than wait for a launch that makes it once.
const replicatedBytes = 256

// isLast reports whether nothing runs after a loop that is in a body. endsKernel says that nothing runs after the body.
func isLast(body ir.Body, loop *ir.Parallel, endsKernel bool) bool {
	for i, s := range body {
		isFinal := endsKernel
		if i+1 < len(body) {
			_, isFinal = body[i+1].(*ir.Return)
		}
		if s == loop {
			return isFinal
		}
		for _, inner := range s.Parts().Bodies {
			if isLast(*inner, loop, isFinal) {
				return true
			}
		}
	}
	return false
}

func hasParallel(s ir.Stmt) bool { return ir.Has[*ir.Parallel](ir.Body{s}.Stmts()) }

// variablesAround returns the variables of a kernel's serial code that are declared in a body which has a parallel loop.
func variablesAround(body ir.Body) (variables []*ir.Var) {
	for _, s := range body {
		parts := s.Parts()
		if len(parts.Bodies) == 0 {
			variables = append(variables, parts.Declares...)
		}
		if _, isLoop := s.(*ir.Parallel); !isLoop && hasParallel(s) {
			for _, inner := range parts.Bodies {
				variables = append(variables, variablesAround(*inner)...)
			}
		}
	}
	return variables
}
