package gokernel

import (
	"fmt"
	"math"
	"math/bits"
	goruntime "runtime"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
)

// turnsPerItem is how many turns of an Each loop a work-item takes, as far as that leaves
// the device full. Each work-item runs the kernel's set-up code once, whatever their number.
const turnsPerItem = 4

// leastWaves is how many times a loop with long turns fills the device before a work-item takes
// several. The last groups to start leave most of the device idle, for as long as one group takes.
const leastWaves = 8

const (
	// A group of an Each loop has one of these sizes. Small groups spread a short loop over more of a GPU.
	leastGroup, smallGroup, largeGroup = 32, 64, 256
	// shortLoop is the share of a GPU's work-items below which a loop gets small groups.
	shortLoop = 4
	// rowItems is a row of a group that reads enough adjacent memory.
	rowItems = 32
	// maxPlanes is the most planes in a group, and maxOuterGroups the most rows or planes of groups, that CUDA allows.
	maxPlanes, maxOuterGroups = 64, 65535
	// maxItems keeps the index of a work-item within 32 bits.
	maxItems = 1 << 30
)

// Shape is the range of a launch and its groups, in work-items, as a device.Launch has them.
type Shape struct{ Range, Group [3]int }

// Shaper chooses the shapes of one entry's launches on one device. One goroutine at a time may use it.
type Shaper struct {
	*Launch
	// resident is how many work-items fill the device, and maxGroup is the largest group of an Each loop.
	resident, maxGroup int
	// alone says that the entry was compiled for groups of one work-item, as the prelude does for a CPU.
	alone bool

	// shape is for counts, which seldom change.
	shape  Shape
	counts [3]int
}

// NewShaper fails if the device cannot run the groups of the entry, which has been built as compiled says.
func NewShaper(l *Launch, info device.Info, compiled kernel.Info) (Shaper, error) {
	s := Shaper{Launch: l, resident: info.WorkItems, maxGroup: largeGroup, alone: compiled.RequiredGroup.Value == [3]int{1, 1, 1}}
	if s.resident == 0 {
		s.resident = largeGroup * goruntime.NumCPU()
	}
	if s.alone || !compiled.MaxGroup.Known {
		return s, nil
	}
	needed, allowed := l.GroupSize, compiled.MaxGroup.Value
	if needed == 0 && l.Dims > 0 {
		needed = leastGroup
	}
	if needed > allowed {
		return Shaper{}, fmt.Errorf("entry %s needs groups of %d work-items, and the device allows it %d", l.Entry, needed, allowed)
	}
	s.maxGroup = min(largeGroup, 1<<bits.Len(uint(allowed))>>1)
	return s, nil
}

// For returns the shape for a task's arguments.
func (s *Shaper) For(args unsafe.Pointer) Shape {
	if counts := s.countTurns(args); counts != s.counts {
		s.shape, s.counts = s.choose(counts), counts
	}
	return s.shape
}

// countTurns returns the loop's counts in the device's order, which has the last dimension first. None is below 1.
func (s *Shaper) countTurns(args unsafe.Pointer) [3]int {
	counts := [3]int{1, 1, 1}
	if s.Dims == 0 {
		return counts
	}
	turns, known := s.askTurns(args)
	if !known {
		return s.enoughToFill()
	}
	for dim, count := range turns[:s.Dims] {
		if count < 1 {
			return [3]int{1, 1, 1}
		}
		counts[s.Dims-1-dim] = min(count, maxItems)
	}
	return counts
}

func (s *Shaper) askTurns(args unsafe.Pointer) (turns [3]int, known bool) {
	if s.Turns == nil {
		return turns, false
	}
	defer func() {
		if !known {
			_ = recover() // the device will meet the same panic, and report it
		}
	}()
	return s.Turns(args), true
}

// enoughToFill stands in for counts that only the device knows. It favours no dimension, because any may be short.
func (s *Shaper) enoughToFill() [3]int {
	counts := [3]int{1, 1, 1}
	turns := max(1, s.resident/max(1, s.GroupSize))
	for axis := range s.Dims {
		counts[axis] = int(math.Ceil(math.Pow(float64(turns), 1/float64(s.Dims))))
	}
	return counts
}

// sharesOfCores is the shape for work-items that are alone. Each takes a stretch of turns, and a core has several to even them out.
func sharesOfCores(counts [3]int) Shape {
	const perCore = 8
	shape, left := Shape{Group: [3]int{1, 1, 1}}, perCore*goruntime.NumCPU()
	for axis := len(counts) - 1; axis >= 0; axis-- {
		shape.Range[axis] = min(counts[axis], left)
		left = (left-1)/shape.Range[axis] + 1
	}
	return shape
}

func (s *Shaper) choose(counts [3]int) Shape {
	if s.alone {
		return sharesOfCores(counts)
	}
	// A group has the work-items in group, and takes the turns in tile at a time.
	group, tile := [3]int{max(1, s.GroupSize), 1, 1}, [3]int{1, 1, 1}
	if s.Dims > 0 && s.GroupSize == 0 {
		group = s.eachGroup(counts)
		tile = group
	}
	shape := Shape{Group: group}
	needed := device.GroupsOver(counts, tile)
	most := s.mostGroups(needed, device.Volume(group))
	if s.GroupSize == 0 && s.Dims > 1 { // turns in one row share the work of finding it
		passes := min(turnsPerItem, (cappedVolume(needed)-1)/most+1)
		needed[0] = (needed[0]-1)/passes + 1
	}
	for axis, groups := range fewerGroups(needed, most) {
		shape.Range[axis] = groups * group[axis]
	}
	return shape
}

// eachGroup returns the group for an Each loop. It is narrow, low or flat where the loop is.
func (s *Shaper) eachGroup(counts [3]int) [3]int {
	items := s.maxGroup
	if cappedVolume(counts) < s.resident/shortLoop {
		items = min(items, smallGroup)
	}
	columns := side(counts[0], rowItems)
	rows := side(counts[1], items/columns)
	planes := side(counts[2], min(maxPlanes, items/(columns*rows)))
	return [3]int{items / (rows * planes), rows, planes}
}

// side returns the least power of two that covers count, or else most.
func side(count, most int) int { return min(most, 1<<bits.Len(uint(count-1))) }

// cappedVolume is device.Volume for sides of up to maxItems, whose product might overflow.
func cappedVolume(sides [3]int) int {
	return min(sides[0]*sides[1], math.MaxInt/maxItems) * sides[2]
}

// mostGroups returns how many groups a launch may have, given those that would take one tile each.
func (s *Shaper) mostGroups(needed [3]int, itemsEach int) int {
	filling, most := max(1, s.resident/itemsEach), maxItems/itemsEach
	switch {
	case s.Accumulates:
		return filling
	case s.GroupSize == 0 && s.HasInnerLoop:
		turns := min(turnsPerItem, max(1, cappedVolume(needed)/(leastWaves*filling)))
		return min(most, (cappedVolume(needed)-1)/turns+1)
	case s.GroupSize == 0:
		return min(most, max(filling, (cappedVolume(needed)-1)/turnsPerItem+1))
	}
	return most
}

// fewerGroups shrinks a grid to at most so many groups. It starts with the outermost
// dimension, so that a group's neighbours work on adjacent memory, and keeps the groups' shares even.
func fewerGroups(grid [3]int, most int) [3]int {
	for axis := len(grid) - 1; axis >= 0; axis-- {
		others := grid
		others[axis] = 1
		allowed := max(1, most/cappedVolume(others))
		if axis > 0 {
			allowed = min(allowed, maxOuterGroups)
		}
		passes := (grid[axis]-1)/allowed + 1
		grid[axis] = (grid[axis]-1)/passes + 1
	}
	return grid
}
