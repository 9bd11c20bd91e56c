package cuda

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
)

// residency is how many blocks of one size the device holds at once.
type residency struct{ threads, shared, blocks int }

// setCooperative chooses the kind of launch for a kernel that is not Independent, once its shape and shared memory are set.
func (f *function) setCooperative() error {
	gpu := f.module.context.device
	block := f.shape.block
	grid := f.shape.grid
	threads := block[0] * block[1] * block[2]
	if gpu.Cooperative && (f.resident.threads != threads || f.resident.shared != f.shared) {
		each, err := f.handle.ResidentBlocks(threads, f.shared)
		if err != nil {
			return err
		}
		f.resident = residency{threads, f.shared, each * gpu.Multiprocessors}
	}
	blocks := int64(grid[0]) * int64(grid[1]) * int64(grid[2])
	f.cooperative = blocks <= int64(f.resident.blocks)
	switch {
	case f.cooperative || f.cooperation == compile.Aware:
		return nil
	case !gpu.Cooperative:
		return errors.New("it synchronises its grid, and the device has no cooperative launch")
	}
	return fmt.Errorf("it synchronises its grid, so all its %d blocks of %d threads must be resident at once, and the device holds %d: "+
		"set a range of at most %d with that group size, and let each thread loop over the data", blocks, threads, f.resident.blocks, f.resident.blocks*threads)
}

const (
	firstClusterArch = 90
	// portableCluster is the most blocks in a cluster that a kernel may have without asking.
	portableCluster = 8
)

// clusterOf readies a kernel for its clusters, and returns their size in blocks, or zeros.
func clusterOf(handle *driver.Function, arch int, launch compile.Launch) ([3]int, error) {
	var none [3]int
	if arch < firstClusterArch {
		return none, nil
	}
	size, needed, err := handle.Cluster()
	switch blocks := size[0] * size[1] * size[2]; {
	case err != nil:
		return none, err
	case blocks == 0 && needed:
		return none, errors.New("it needs clusters and gives them no size: declare one, as in __cluster_dims__(2, 1, 1)")
	case blocks == 0:
		return none, nil
	case blocks > 1 && launch.CountsClusters:
		return none, errors.New("its grid counts clusters, so it would run more threads than its range has: " +
			"give the clusters' size in __cluster_dims__, and not in __block_size__")
	case blocks > portableCluster:
		return size, handle.AllowLargeClusters()
	}
	return size, nil
}
