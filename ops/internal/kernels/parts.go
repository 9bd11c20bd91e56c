package kernels

import "github.com/starling-go/starling/par"

// A product with a small result and long sums has too few turns to keep all the hardware busy. So each sum is cut into parts, which are added up atomically.

// enoughGroups keep a device busy, and enoughBlocks the cores.
const enoughGroups, enoughBlocks = 256, 64

// partsOf returns how many parts to cut a sum into, given the turns that the kernel would have without them.
func partsOf(depth, turns, enoughTurns, shortestPart int) int {
	return max(1, min(enoughTurns/max(1, turns), depth/shortestPart))
}

// clearForParts must come before addPart.
func clearForParts[T Summand](r par.Range, a ProductArgs[T], parts int) {
	if parts > 1 {
		for y, x := range r.Each2(a.C.Size(0), a.C.Size(1)) {
			a.C.Row(y)[x] = 0
		}
	}
}

// clearVectorForParts is clearForParts for a result that is a vector with no gaps.
func clearVectorForParts[T Summand](r par.Range, result []T, parts int) {
	if parts > 1 {
		for y := range r.Each(len(result)) {
			result[y] = 0
		}
	}
}

// addPart enters one of the parts of a sum in a row of the result.
func addPart[T Summand](row []T, x int, sum T, part, parts int) {
	if part == 0 && parts == 1 { // the first test shows the translator that one turn writes
		row[x] = sum
	} else {
		par.Add(&row[x], sum)
	}
}
