package device

import (
	"iter"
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

// Forms reports which forms a kernel needs. It needs both if its serial code reads an In: the single form is then
// right unless a task passes the same data as an output too.
func Forms(k *ir.Kernel) (single, staged bool) {
	loops := k.Body.OuterLoops()
	if len(loops) == 0 {
		return true, false
	}
	loop := loops[0]
	if len(loops) > 1 || !isLast(k.Body, loop, true) {
		return false, true
	}
	inside, serial := ir.Body{loop}.Declared(), serialStmts(k.Body, loop)
	isSerial := func(root *ir.Var) bool { return !root.IsData() && !inside[root] }
	read, written := ir.Read(serial), ir.Written(loop.Body.Reached())
	switch {
	case ir.Written(serial).Any((*ir.Var).IsData), written.Any(isSerial), read.Any(func(root *ir.Var) bool { return written[root] }):
	case loop.Level == ir.Groups && heldBy(groupVariables(loop.Body)).Any(isSerial): // shared memory would point to one work-item's copy
	case isCostly(serial):
	default:
		return true, read.Any((*ir.Var).IsData) && written.Any((*ir.Var).IsData)
	}
	return false, true
}

// serialStmts returns all that a kernel with one loop runs outside its turns.
func serialStmts(body ir.Body, loop *ir.Parallel) iter.Seq[ir.Stmt] {
	var stmts []ir.Stmt
	inTurns := map[ir.Stmt]bool{}
	for s := range loop.Body.Stmts() {
		inTurns[s] = true
	}
	for s := range body.Stmts() {
		if _, isCall := s.(*ir.Call); isCall && !inTurns[s] {
			stmts = slices.AppendSeq(stmts, ir.Body{s}.Reached())
		} else if !inTurns[s] {
			stmts = append(stmts, s)
		}
	}
	return slices.Values(stmts)
}

// isCostly reports whether serial code is too long for every work-item to repeat.
func isCostly(serial iter.Seq[ir.Stmt]) bool {
	for s := range serial {
		switch s := s.(type) {
		case *ir.Loop, *ir.Count, *ir.Copy, *ir.Fold:
			return true
		case *ir.Declare:
			if s.Var.Type.Holds(ir.Array) && s.Var.Type.Size > replicatedBytes {
				return true
			}
		}
	}
	return false
}

// heldBy returns all that some variables may refer to.
func heldBy(variables []*ir.Var) ir.Roots {
	held := ir.Roots{}
	for _, holder := range variables {
		for _, reference := range holder.Type.References() {
			for _, root := range reference.Region.Roots() {
				held[root] = true
			}
		}
	}
	return held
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
