package cuda

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

const (
	firstClusterArch = 90
	// portableCluster is the most blocks in a cluster that a kernel may have without asking.
	portableCluster = 8
)

var errCountsClusters = errors.New("its grid counts clusters, so it would run more threads than its range has: " +
	"give the clusters' size in __cluster_dims__, and not in __block_size__")

// clusterOf readies a kernel for the clusters that it declares, and returns their size in blocks, or zeros.
// needed says that it can be launched only in clusters.
func clusterOf(handle *driver.Function, arch int, launch compile.Launch) (size [3]int, needed bool, err error) {
	if arch < firstClusterArch {
		return size, false, nil
	}
	size, needed, err = handle.Cluster()
	switch blocks := device.Volume(size); {
	case err != nil || blocks == 0:
		return [3]int{}, needed, err
	case blocks > 1 && launch.CountsClusters:
		return [3]int{}, needed, errCountsClusters
	case blocks > portableCluster:
		err = handle.AllowLargeClusters()
	}
	return size, needed, err
}

// limitsFor returns the kernel's limits under the clusters that a launch asks for, which may be zeros, and readies it for those.
func (f *function) limitsFor(cluster [3]int) (limits, error) {
	var none [3]int
	l := f.limits
	switch arch := f.module.context.device.Arch; {
	case cluster == none && l.cluster == none && f.needsClusters:
		return l, errors.New("it needs clusters and gives them no size: call ClusterSize in a Launch hook, or declare one, as in __cluster_dims__(2, 1, 1)")
	case cluster == none || cluster == l.cluster:
		return l, nil
	case l.cluster != none:
		return l, fmt.Errorf("the cluster is %v, but the kernel declares %v", cluster, l.cluster)
	case arch < firstClusterArch:
		return l, fmt.Errorf("clusters need compute capability 9.0, and the device has %d.%d", arch/10, arch%10)
	}
	l.cluster = cluster
	if device.Volume(cluster) > portableCluster {
		return l, f.handle.AllowLargeClusters()
	}
	return l, nil
}
