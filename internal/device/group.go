package device

import (
	"fmt"
	"math"
	"math/bits"
)

const (
	warpSize     = 32
	idealThreads = 256
	// sectorWidth is how many elements of four bytes a GPU fetches at the least.
	sectorWidth = 8
)

// ChooseGroup returns the cheapest group for a GPU that divides items, or zeros if there is none.
// It has at most so many threads, within sides, and there are at most groups of it along each axis.
func ChooseGroup(items [3]int, threads int, sides, groups [3]int) (best [3]int) {
	fits := func(axis, size int) bool { return items[axis]%size == 0 && items[axis]/size <= groups[axis] }
	if threads >= idealThreads && fits(0, idealThreads) && fits(1, 1) && fits(2, 1) {
		return [3]int{idealThreads, 1, 1}
	}
	lowest := math.Inf(1)
	// Counting down gives ties to the widest group.
	for x := min(items[0], sides[0], threads); x > 0; x-- {
		if !fits(0, x) {
			continue
		}
		for y := min(items[1], sides[1], threads/x); y > 0; y-- {
			if !fits(1, y) {
				continue
			}
			for z := min(items[2], sides[2], threads/(x*y)); z > 0; z-- {
				if cost := groupCost(x, x*y*z); cost < lowest && fits(2, z) {
					best, lowest = [3]int{x, y, z}, cost
				}
			}
		}
	}
	return best
}

// groupCost is 1 for an ideal group. It grows with the distance from
// idealThreads, with idle lanes in the last warp, and with rows too short for a
// warp to read adjacent memory.
func groupCost(width, threads int) float64 {
	distance := float64(max(threads, idealThreads)) / float64(min(threads, idealThreads))
	lanes := (threads + warpSize - 1) / warpSize * warpSize
	scatter := max(2-float64(min(width, warpSize))/warpSize, sectorWidth/float64(width))
	return distance * float64(lanes) / float64(threads) * scatter
}

// CoverGroup returns the cheapest group for a GPU that need not divide items, or zeros if there is none.
// The limits are ChooseGroup's. It tries only likely sides, so that a new range costs little.
func CoverGroup(items [3]int, threads int, sides, groups [3]int) (best [3]int) {
	ideal := min(threads, idealThreads)
	least := GroupsOver(items, groups) // a very tall range needs more than the ideal
	lowest := math.Inf(1)
	for x := min(items[0], sides[0], ideal); x > 0; x = narrower(x) {
		for y := max(least[1], min(items[1], sides[1], ideal/x)); y > 0; y = narrower(y) {
			group := [3]int{x, y, max(least[2], min(items[2], sides[2], ideal/(x*y)))}
			fits := x >= least[0] && y >= least[1] && y <= sides[1] && group[2] <= sides[2] && Volume(group) <= threads
			// A group that is too large does less harm than Cost says, and less than short rows would.
			cost := Cost(items, group) / math.Sqrt(max(1, float64(Volume(group))/idealThreads))
			if fits && cost < lowest*(1-negligible) {
				best, lowest = group, cost
			}
		}
	}
	return best
}

// negligible is a saving that is not worth a narrower group.
const negligible = 0.02

// narrower returns the largest power of two below side, or 0.
func narrower(side int) int { return 1 << bits.Len(uint(side-1)) >> 1 }

// GroupsOver returns how many groups cover items along each axis.
func GroupsOver(items, group [3]int) (grid [3]int) {
	for axis := range grid {
		grid[axis] = (items[axis]-1)/group[axis] + 1
	}
	return grid
}

// Volume returns the product of sides.
func Volume(sides [3]int) int { return sides[0] * sides[1] * sides[2] }

// Cost ranks the groups that could cover items. It is 1 for an ideal group that leaves no work-item idle.
func Cost(items, group [3]int) float64 {
	covered := float64(Volume(GroupsOver(items, group))) * float64(Volume(group))
	return groupCost(group[0], Volume(group)) * covered / float64(Volume(items))
}

// How many times the Cost of a better group an exact one must have, to be replaced and to be complained of.
const (
	poorCost    = 1.1
	crampedCost = 2.5
)

// ManyGroups is as many groups as a GPU starts in the time of a launch or two.
const ManyGroups = 8192

// IsPoor reports whether exact, a group that divides items, is slower than cover by enough to matter.
func IsPoor(items, exact, cover [3]int) bool { return Cost(items, exact) > poorCost*Cost(items, cover) }

// IsUnaligned reports whether many exact groups would start in the middle of a line of memory, where cover's do not.
func IsUnaligned(items, exact, cover [3]int) bool {
	return exact[0]%warpSize != 0 && exact[0] < items[0] && cover[0]%warpSize == 0 && Volume(GroupsOver(items, exact)) >= 4*ManyGroups
}

// IsCramped reports whether exact is so much slower than cover, for so many groups, that the user should be told.
func IsCramped(items, exact, cover [3]int) bool {
	return Volume(GroupsOver(items, exact)) >= ManyGroups && Cost(items, exact) > crampedCost*Cost(items, cover)
}

// Cramped words a Launch's Cramped. because completes a sentence about the kernel.
func Cramped(exact [3]int, because error) string {
	return fmt.Sprintf("groups of %d must divide the range exactly, because %v", Volume(exact), because)
}
