package opencl

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/cl"
)

var backend = &device.Backend{Name: device.OpenCL, Devices: devices, Fold: foldKernel, Compare: compareKernel}

// The loader looks for drivers once in a process, so a second search would find the same.
var discover = sync.OnceValues(cl.Devices)

// devices lists accelerators before CPUs, then by platform name: the loader's
// own order of platforms depends on how a folder happens to be listed.
func devices() ([]device.Device, error) {
	found, err := discover()
	var listed []device.Device
	for _, d := range slices.SortedStableFunc(slices.Values(found), compareDevices) {
		listed = append(listed, clDevice{d})
	}
	return listed, err
}

// findDevice returns a device and its name in a runtime. An empty name, or the back end's, is the first.
func findDevice(name string) (*cl.Device, string, error) {
	listed, err := devices()
	if err != nil {
		return nil, "", err
	}
	for i, d := range listed {
		if own := device.OpenCL + strconv.Itoa(i); name == own || name == "" || name == device.OpenCL {
			return d.(clDevice).Device, own, nil
		}
	}
	return nil, "", fmt.Errorf("there is no device %q: OpenCL has %d, numbered from opencl0", name, len(listed))
}

func compareDevices(a, b *cl.Device) int {
	switch {
	case a.CPU == b.CPU:
		return cmp.Compare(a.Platform, b.Platform)
	case b.CPU:
		return -1
	}
	return 1
}

type clDevice struct{ *cl.Device }

func (d clDevice) Info() device.Info {
	info := device.Info{Model: d.Name, UUID: d.UUID, HostCPU: d.CPU, Memory: d.Memory, MaxAlloc: d.MaxAlloc}
	if d.Platform == cl.Oclgrind {
		info.RefusesFuncs = oclgrindRefusesFuncs
	}
	return info
}
