package driver

import (
	"runtime"
	"unsafe" // the driver takes a list of arguments, and returns numbers, through pointers
)

// Values of CUfunction_attribute, from CUDA 11.8. Those for a cluster's height and depth follow that for its width.
const (
	attributeNeedsCluster  = 10
	attributeClusterWidth  = 11
	attributeLargeClusters = 14
)

// Cluster returns the blocks in each of the kernel's clusters, or zeros if it declares no size.
// needed says that it can be launched only in clusters. The device must have compute capability 9.0.
func (f *Function) Cluster() (size [3]int, needed bool, err error) {
	for axis := range size {
		if size[axis], err = f.attribute(uintptr(attributeClusterWidth + axis)); err != nil {
			return [3]int{}, false, err
		}
	}
	must, err := f.attribute(attributeNeedsCluster)
	return size, must != 0, err
}

// AllowLargeClusters lets a cluster have as many blocks as this device allows, and not only as every device does.
func (f *Function) AllowLargeClusters() error {
	return check("cuFuncSetAttribute", cuFuncSetAttribute.Call(f.handle, attributeLargeClusters, 1))
}

// ResidentBlocks returns how many blocks of some threads and dynamic shared memory a multiprocessor holds at once.
func (f *Function) ResidentBlocks(threads, sharedBytes int) (int, error) {
	var blocks int32
	result := cuOccupancy.Call(uintptr(unsafe.Pointer(&blocks)), f.handle, uintptr(threads), uintptr(sharedBytes))
	return int(blocks), check("cuOccupancyMaxActiveBlocksPerMultiprocessor", result)
}

// LaunchCooperative is Launch for a grid whose blocks must all be resident at once.
func (s *Stream) LaunchCooperative(f Function, grid, block [3]int, sharedBytes int, params []*byte) error {
	result := s.call(cuLaunchCooperativeKernel, f.handle,
		uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]),
		uintptr(block[0]), uintptr(block[1]), uintptr(block[2]),
		uintptr(sharedBytes), s.handle, uintptr(unsafe.Pointer(unsafe.SliceData(params))))
	runtime.KeepAlive(params)
	return check("cuLaunchCooperativeKernel", result)
}
