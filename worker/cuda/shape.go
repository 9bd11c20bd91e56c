package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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

// request is all that a launch's shape depends on. See device.Launch.
type request struct {
	items, group, cluster [3]int
	shared                int
	gridStride            bool
}

// isPlain reports whether the range alone decides the shape.
func (r *request) isPlain() bool {
	return r.group == [3]int{} && r.cluster == [3]int{} && !r.gridStride
}

// fitRequest is fit, except that a kernel which loops over its data gets whole blocks and clusters whatever its range.
func (l *limits) fitRequest(r request) (shape, error) {
	if !r.gridStride || slices.Min(r.items[:]) < 1 {
		return l.fit(r.items, r.group)
	}
	anyGrid := [3]int{math.MaxInt, math.MaxInt, math.MaxInt}
	block := cmp.Or(r.group, l.required, device.CoverGroup(r.items, l.threads, l.block, anyGrid))
	var items [3]int
	for axis, blocks := range device.GroupsOver(r.items, block) {
		cluster := max(1, l.cluster[axis])
		items[axis] = max(1, min(blocks, l.grid[axis])/cluster) * cluster * block[axis]
	}
	return l.fit(items, block)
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

const clusterCure = "in a Launch hook, give such a range, or set GroupSize under the default range and check the index in the kernel, " +
	"or call GridStride if each thread loops over the data"

// fit returns the shape that runs exactly items threads, in blocks of group unless that is all zero.
func (l *limits) fit(items, group [3]int) (shape, error) {
	var unset [3]int
	block, perCluster := group, items
	for axis, blocks := range l.cluster {
		if blocks > 0 && items[axis]%blocks != 0 {
			return shape{}, fmt.Errorf("the range %v cannot be divided into the kernel's clusters of %v blocks: %s", items, l.cluster, clusterCure)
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
			return shape{}, fmt.Errorf("the range %v is not a whole number of the kernel's clusters, which are %v groups of %v: %s",
				items, l.cluster, block, clusterCure)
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
