package device

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// CUDA's compiler overlaps the loads of 16 turns of a loop whose counter has 32 bits, but only of 4 with Go's int, unless it is asked.

// mostUnrolledWhole is the greatest constant count that is left to the compiler, which may then
// unroll the whole loop and so keep in registers the arrays that it indexes.
const mostUnrolledWhole = 256

// canOverlapLoads reports whether s is a streaming loop that has no check left.
func canOverlapLoads(s ir.Stmt) bool { return ir.IsStreaming(s) && !(ir.Body{s}).MayPanic() }

// needsUnrolling reports whether the compiler must be asked to unroll s.
func needsUnrolling(s ir.Stmt) bool {
	if !canOverlapLoads(s) {
		return false
	}
	limit := limitOf(s)
	return limit.Op != ir.Const || limit.Int > mostUnrolledWhole
}

// limitOf returns what a streaming loop's counter is compared with.
func limitOf(s ir.Stmt) *ir.Expr {
	if count, is := s.(*ir.Count); is {
		return count.To
	}
	return s.(*ir.Loop).Cond.Args[1]
}

// unrolling returns what precedes a loop's header.
func unrolling(s ir.Stmt) string {
	if needsUnrolling(s) {
		return "GO_OVERLAP "
	}
	return ""
}

// mostRoomyOperations bounds a turn that is sure to need no more registers than ROOMY_GROUP allows.
const mostRoomyOperations = 200

// wantsMoreRegisters reports whether an Each loop's entry should be a ROOMY_GROUP.
func wantsMoreRegisters(turn ir.Body) bool {
	hasArrays := ir.Roots(turn.Declared()).Any(func(v *ir.Var) bool { return v.Type.Holds(ir.Array) })
	return !hasArrays && turn.Operations() <= mostRoomyOperations && slices.ContainsFunc(slices.Collect(turn.Reached()), needsUnrolling)
}
