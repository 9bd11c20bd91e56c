package driver

import (
	"errors"
	"runtime"
	"unsafe" // the driver takes a launch, and returns a number, through pointers

	"github.com/starling-go/starling/internal/support/clib"
)

var (
	cuLaunchKernelEx, cuOccupancyMaxActiveClusters clib.Func

	// clusterCalls came with CUDA 11.8, as did the devices that have clusters.
	clusterCalls = map[string]*clib.Func{"cuLaunchKernelEx": &cuLaunchKernelEx, "cuOccupancyMaxActiveClusters": &cuOccupancyMaxActiveClusters}
	hasClusters  bool

	errNoClusters = errors.New("the driver cannot launch clusters: update it")
)

// Values of CUlaunchAttributeID.
const (
	launchCooperative = 2
	launchClusterSize = 4
)

// Clusters is a launch whose blocks form clusters of some Size. Shared is in bytes.
type Clusters struct {
	Grid, Block, Size [3]int
	Shared            int
	Cooperative       bool
}

// launchConfig starts with a CUlaunchConfig, whose attributes are in storage.
type launchConfig struct {
	grid, block [3]uint32
	shared      uint32
	stream      uintptr
	attributes  *launchAttribute
	count       uint32

	_       [0]uint64
	storage [2]launchAttribute
}

// launchAttribute is CUlaunchAttribute.
type launchAttribute struct {
	id, _ uint32
	value [16]uint32
}

// set fills in a configuration, which must be on the heap because it points into itself.
func (c *launchConfig) set(l Clusters, stream uintptr) {
	*c = launchConfig{shared: uint32(l.Shared), stream: stream, attributes: &c.storage[0], count: 1}
	c.storage[0].id = launchClusterSize
	for axis := range l.Grid {
		c.grid[axis] = uint32(l.Grid[axis])
		c.block[axis] = uint32(l.Block[axis])
		c.storage[0].value[axis] = uint32(l.Size[axis])
	}
	if l.Cooperative {
		c.storage[1] = launchAttribute{id: launchCooperative, value: [16]uint32{1}}
		c.count++
	}
}

// LaunchClusters is Launch for a grid of clusters.
func (s *Stream) LaunchClusters(f Function, l Clusters, params []*byte) error {
	if !hasClusters {
		return errNoClusters
	}
	const extra = 0
	s.config.set(l, s.handle)
	result := s.call(cuLaunchKernelEx, uintptr(unsafe.Pointer(&s.config)), f.handle, uintptr(unsafe.Pointer(unsafe.SliceData(params))), extra)
	runtime.KeepAlive(params)
	return check("cuLaunchKernelEx", result)
}

// ResidentClusters returns how many of a launch's clusters the device holds at once.
func (f *Function) ResidentClusters(l Clusters) (int, error) {
	if !hasClusters {
		return 0, errNoClusters
	}
	var clusters int32
	config := new(launchConfig)
	config.set(l, 0)
	result := cuOccupancyMaxActiveClusters.Call(uintptr(unsafe.Pointer(&clusters)), f.handle, uintptr(unsafe.Pointer(config)))
	return int(clusters), check("cuOccupancyMaxActiveClusters", result)
}
