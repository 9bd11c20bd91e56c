package opencl

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
)

var backend = device.Link(&device.Backend{
	Name: device.OpenCL, Devices: devices, Fold: foldKernel, Compare: compareKernel, Store: storeKernel, Translated: translatedSource,
})

// The loader looks for drivers once in a process, so a second search would find the same.
var discover = sync.OnceValues(driver.Devices)

// devices lists accelerators before CPUs, then by platform name: the loader's
// own order of platforms depends on how a folder happens to be listed.
func devices() ([]device.Device, error) {
	found, err := discover()
	var listed []device.Device
	found = slices.SortedStableFunc(slices.Values(found), compareDevices)
	for i, id := range identify(found) {
		listed = append(listed, physicalDevice{found[i], id})
	}
	return listed, err
}

// findDevice returns a device and its name in a runtime. An empty name, or the back end's, is the first.
func findDevice(name string) (*driver.Device, string, error) {
	listed, err := devices()
	if err != nil {
		return nil, "", err
	}
	for i, d := range listed {
		if own := device.OpenCL + strconv.Itoa(i); name == own || name == "" || name == device.OpenCL {
			return d.(physicalDevice).Device, own, nil
		}
	}
	return nil, "", fmt.Errorf("there is no device %q: OpenCL has %d, numbered from opencl0", name, len(listed))
}

func compareDevices(a, b *driver.Device) int {
	switch {
	case a.CPU == b.CPU:
		return cmp.Compare(a.Platform, b.Platform)
	case b.CPU:
		return -1
	}
	return 1
}

type physicalDevice struct {
	*driver.Device
	// id is from identify.
	id [16]byte
}

func (d physicalDevice) Info() device.Info {
	info := device.Info{Model: d.Name, UUID: d.id, HostCPU: d.CPU, Memory: d.Memory, MaxAlloc: d.MaxAlloc, PartAlignment: d.SubBufferAlignment}
	if !d.CPU {
		info.WorkItems = d.ComputeUnits * d.MaxGroup // each unit holds at least one group
	}
	if d.Platform == driver.Oclgrind {
		info.RefusesFuncs = oclgrindRefusesFuncs
	}
	return info
}

// oclgrindRefusesFuncs is why a Func cannot run there. Starling's own calls take turns under a lock.
const oclgrindRefusesFuncs = "Oclgrind is not thread-safe, so it cannot run an opencl.Func: give the codelet a Kernel or a cpu.Func as well"
