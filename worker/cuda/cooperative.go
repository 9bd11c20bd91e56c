package cuda

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// residency returns how many blocks of a size the device holds at once, in a cooperative launch.
type residency func(block [3]int) (int, error)

// resident is the function's residency, given its clusters, which may be zeros, and its dynamic shared memory.
func (f *function) resident(block, cluster [3]int, shared int) (int, error) {
	gpu := f.module.context.device
	switch {
	case !gpu.Cooperative && f.cooperation == compile.Synchronised:
		return 0, errors.New("it synchronises its grid, and the device has no cooperative launch")
	case !gpu.Cooperative:
		return 0, nil
	case cluster != [3]int{}:
		clusters, err := f.handle.ResidentClusters(driver.Clusters{Grid: cluster, Block: block, Size: cluster, Shared: shared})
		return clusters * device.Volume(cluster), err
	}
	each, err := f.handle.ResidentBlocks(device.Volume(block), shared)
	return each * gpu.Multiprocessors, err
}

// fitCooperative is fitRequest for a kernel that is not Independent. It reports whether all the blocks can be resident.
func (l *limits) fitCooperative(r request, cooperation compile.Cooperation, resident residency) (s shape, cooperative bool, err error) {
	s, err = l.fitRequest(r)
	if err != nil {
		return s, false, err
	}
	room, err := resident(s.block)
	blocks, threads := device.Volume(s.grid), device.Volume(s.block)
	switch {
	case err != nil || blocks <= room:
		return s, err == nil, err
	case r.gridStride && room > 0:
		return shape{l.shrink(s.grid, room), s.block}, true, nil
	case cooperation == compile.Aware:
		return s, false, nil
	case room == 0:
		return s, false, fmt.Errorf("it synchronises its grid, and the device cannot hold its blocks of %d threads: use a smaller group or cluster, or less shared memory", threads)
	case r.group == [3]int{}:
		if other, err := l.residentShape(r.items, resident); err != nil || other != (shape{}) {
			return other, err == nil, err
		}
	}
	return s, false, fmt.Errorf("it synchronises its grid, so all its %d blocks of %d threads must be resident at once, and the device holds %d: "+
		"let each thread loop over the data, and call GridStride in a Launch hook", blocks, threads, room)
}

// shrink cuts a grid of whole clusters down to at most room blocks. room holds at least one cluster.
func (l *limits) shrink(grid [3]int, room int) [3]int {
	clusters := room / max(1, device.Volume(l.cluster))
	for axis := range grid {
		size := max(1, l.cluster[axis])
		kept := min(grid[axis]/size, clusters)
		grid[axis] = kept * size
		clusters /= kept
	}
	return grid
}

// residentShape returns the best shape that runs exactly items threads and is resident, or zero if there is none.
func (l *limits) residentShape(items [3]int, resident residency) (best shape, err error) {
	lowest := math.Inf(1)
	for block := range dividingBlocks(items, l.threads) {
		s, unfit := l.fit(items, block)
		cost := device.Cost(items, block)
		if unfit != nil || cost >= lowest {
			continue
		}
		room, err := resident(block)
		if err != nil {
			return shape{}, err
		}
		if device.Volume(s.grid) <= room {
			best, lowest = s, cost
		}
	}
	return best, nil
}

// dividingBlocks yields each block of at most so many threads that divides items.
func dividingBlocks(items [3]int, threads int) iter.Seq[[3]int] {
	return func(yield func([3]int) bool) {
		for x := 1; x <= threads; x++ {
			for y := 1; x*y <= threads && items[0]%x == 0; y++ {
				for z := 1; x*y*z <= threads && items[1]%y == 0; z++ {
					if items[2]%z == 0 && !yield([3]int{x, y, z}) {
						return
					}
				}
			}
		}
	}
}
