package cuda

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
)

// shape is a launch in CUDA's terms: a grid of blocks of threads.
type shape struct{ grid, block [3]int }

// limits is what a kernel and its device allow.
type limits struct {
	threads     int // in a block
	block, grid [3]int
	required    [3]int // the only block that the kernel accepts, or zeros
	cluster     [3]int // the blocks in each of its clusters, or zeros
}

var errUncovered = errors.New("its range is too large to be padded")

// cover returns the plan of a padded variant, whose blocks need not divide the range.
func (l *limits) cover(items [3]int) plan {
	block := device.CoverGroup(items, l.threads, l.block, l.grid)
	if block == [3]int{} || slices.Max(items[:]) > maxPaddedSide {
		return plan{err: errUncovered}
	}
	return plan{shape: shape{device.GroupsOver(items, block), block}}
}

// fit returns the shape that runs exactly items threads, in blocks of group unless that is all zero.
func (l *limits) fit(items, group [3]int) (shape, error) {
	var unset [3]int
	block, perCluster := group, items
	for axis, blocks := range l.cluster {
		if blocks > 0 && items[axis]%blocks != 0 {
			return shape{}, fmt.Errorf("the range %v cannot be divided into the kernel's clusters of %v blocks", items, l.cluster)
		}
		perCluster[axis] /= max(1, blocks)
	}
	switch {
	case min(items[0], items[1], items[2]) < 1:
		return shape{}, fmt.Errorf("the range %v is empty", items)
	case l.required != unset && group != unset && group != l.required:
		return shape{}, fmt.Errorf("the group is %v, but the kernel requires %v", group, l.required)
	case l.required != unset:
		block = l.required
	case group == unset:
		if block = device.ChooseGroup(perCluster, l.threads, l.block, l.grid); block == unset {
			return shape{}, fmt.Errorf("no block of at most %d threads divides the range %v into a grid of at most %v: "+
				"set a group size, or use a smaller range", l.threads, items, l.grid)
		}
	}

	s := shape{block: block}
	for axis, size := range block {
		if size < 1 || size > l.block[axis] {
			return shape{}, fmt.Errorf("the group %v is outside the device's limits, 1 to %v", block, l.block)
		}
		if items[axis]%size != 0 {
			return shape{}, fmt.Errorf("the range %v is not a multiple of the kernel's group size, %v", items, block)
		}
		if perCluster[axis]%size != 0 {
			return shape{}, fmt.Errorf("the range %v is not a whole number of the kernel's clusters, which are %v groups of %v", items, l.cluster, block)
		}
		s.grid[axis] = items[axis] / size
		if s.grid[axis] > l.grid[axis] {
			return shape{}, fmt.Errorf("the range %v in groups of %v needs more than the device's %v blocks", items, block, l.grid)
		}
	}
	if threads := block[0] * block[1] * block[2]; threads > l.threads {
		return shape{}, fmt.Errorf("the group %v has %d threads, but the kernel allows at most %d", block, threads, l.threads)
	}
	return s, nil
}
