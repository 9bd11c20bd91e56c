package driver

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe" // the driver writes lists of handles through pointers

	"github.com/starling-go/starling/internal/support/clib"
)

const (
	platformVersion = 0x0901
	platformName    = 0x0902

	deviceType              = 0x1000
	deviceMaxComputeUnits   = 0x1002
	deviceMaxWorkGroupSize  = 0x1004
	deviceMaxWorkItemSizes  = 0x1005
	deviceAddressBits       = 0x100D
	deviceMaxMemAllocSize   = 0x1010
	deviceMemBaseAddrAlign  = 0x1019
	deviceGlobalMemSize     = 0x101F
	deviceLocalMemSize      = 0x1023
	deviceAvailable         = 0x1027
	deviceCompilerAvailable = 0x1028
	deviceName              = 0x102B
	driverVersion           = 0x102D
	deviceVersion           = 0x102F
	deviceExtensions        = 0x1030
	deviceUUID              = 0x106A

	deviceTypeCPU = 1 << 1
	deviceTypeAll = 0xFFFFFFFF
)

// The names of the platforms that need special handling.
const (
	PoCL     = "Portable Computing Language"
	Oclgrind = "Oclgrind"
	NVIDIA   = "NVIDIA CUDA"
	Rusticl  = "rusticl"
)

const driverAdvice = "your GPU's OpenCL driver, or PoCL (Debian's pocl-opencl-icd) to run kernels on the CPU"

// Oclgrind keeps the commands of all contexts in global tables that have no lock.
var oclgrindCalls sync.Mutex

// Device is a device that can build and run kernels.
type Device struct {
	object
	platform uintptr

	Platform, Name                          string
	PlatformVersion, Version, DriverVersion string
	UUID                                    [16]byte // zero if the driver does not tell
	Bus                                     string   // its PCI address; empty if the driver does not tell
	CPU                                     bool
	Memory, MaxAlloc, LocalMemory           int64
	ComputeUnits                            int
	AddressBits                             int
	// SubBufferAlignment divides the offset of a sub-buffer, in bytes.
	SubBufferAlignment int
	// MaxGroup limits the work-items in a group, and MaxGroupSides those along each dimension.
	MaxGroup      int
	MaxGroupSides [3]int

	Abilities
}

// Devices loads the drivers and returns their usable devices, in the drivers'
// order. A platform or device that fails is left out. If that leaves none, the error says why.
func Devices() ([]*Device, error) {
	if err := load(); err != nil {
		return nil, err
	}
	defer clib.GuardSignals()()
	platforms, s := handles(func(room uintptr, ids *uintptr, count *uint32) uintptr {
		return api.getPlatformIDs.Call(room, uintptr(unsafe.Pointer(ids)), uintptr(unsafe.Pointer(count)))
	})
	if s != success && s != platformNotFound {
		return nil, s.err("clGetPlatformIDs")
	}
	if len(platforms) == 0 {
		return nil, errors.New("no OpenCL driver is registered: install " + driverAdvice)
	}
	var devices []*Device
	var problems []string
	for i, platform := range platforms {
		if slices.Index(platforms, platform) < i { // one driver, registered twice
			continue
		}
		found, err := devicesOf(platform)
		devices = append(devices, found...)
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	if len(devices) == 0 {
		return nil, fmt.Errorf("no OpenCL device (%s): install %s", strings.Join(problems, "; "), driverAdvice)
	}
	return devices, nil
}

// handles calls a listing function twice: for the count, and for the list.
func handles(get func(room uintptr, ids *uintptr, count *uint32) uintptr) ([]uintptr, status) {
	var count uint32
	if s := status(get(0, nil, &count)); s != success || count == 0 {
		return nil, s
	}
	ids := make([]uintptr, count)
	if s := status(get(uintptr(count), &ids[0], nil)); s != success {
		return nil, s
	}
	return ids, success
}

// devicesOf returns a platform's usable devices, and what is wrong with the rest.
func devicesOf(id uintptr) ([]*Device, error) {
	platform := object{id: id}
	q := &query{object: platform, name: "clGetPlatformInfo", fn: api.getPlatformInfo}
	name, version := text(q, platformName), text(q, platformVersion)
	if q.err != nil {
		return nil, q.err
	}
	if name != PoCL && name != Oclgrind && name != NVIDIA {
		buffersOutput.Store(true)
	}
	if name == Oclgrind {
		platform.serial = &oclgrindCalls
	}
	ids, s := handles(func(room uintptr, ids *uintptr, count *uint32) uintptr {
		return platform.call(api.getDeviceIDs, id, deviceTypeAll, room, uintptr(unsafe.Pointer(ids)), uintptr(unsafe.Pointer(count)))
	})
	if s != success && s != deviceNotFound {
		return nil, fmt.Errorf("%s: %w", name, s.err("clGetDeviceIDs"))
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s has none", name)
	}
	var devices []*Device
	var problems error
	for _, deviceID := range ids {
		d := &Device{object: platform.sibling(deviceID), platform: id, Platform: name, PlatformVersion: version}
		if err := d.describe(); err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", name, err))
			continue
		}
		devices = append(devices, d)
	}
	return devices, problems
}

func (d *Device) describe() error {
	q := &query{object: d.object, name: "clGetDeviceInfo", fn: api.getDeviceInfo}
	d.Name = text(q, deviceName)
	d.DriverVersion = text(q, driverVersion)
	d.CPU = one[uint64](q, deviceType)&deviceTypeCPU != 0
	d.Memory = one[int64](q, deviceGlobalMemSize)
	d.MaxAlloc = one[int64](q, deviceMaxMemAllocSize)
	d.LocalMemory = one[int64](q, deviceLocalMemSize)
	d.SubBufferAlignment = max(1, int(one[uint32](q, deviceMemBaseAddrAlign))/8)
	d.AddressBits = int(one[uint32](q, deviceAddressBits))
	d.ComputeUnits = int(one[uint32](q, deviceMaxComputeUnits))
	d.MaxGroup = one[int](q, deviceMaxWorkGroupSize)
	copy(d.MaxGroupSides[:], list[int](q, deviceMaxWorkItemSizes))
	d.Version = text(q, deviceVersion)
	d.Abilities = abilities(q, d.Version)
	if d.Has("cl_khr_device_uuid") {
		optional := *q // a device without its UUID is still usable
		d.UUID = one[[16]byte](&optional, deviceUUID)
	}
	d.Bus = busAddress(*q, &d.Abilities)
	available, compiles := one[uint32](q, deviceAvailable) != 0, one[uint32](q, deviceCompilerAvailable) != 0
	switch {
	case q.err != nil:
		return q.err
	case strings.HasPrefix(d.Version, "OpenCL 1.0"), strings.HasPrefix(d.Version, "OpenCL 1.1"):
		// The loader would jump through a missing entry of the driver's table.
		return fmt.Errorf("%s has %s, and Starling needs 1.2", d.Name, d.Version)
	case !available:
		return fmt.Errorf("%s is not available", d.Name)
	case !compiles:
		return fmt.Errorf("%s has no compiler", d.Name)
	}
	return nil
}
