package driver

import (
	"cmp"
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

// Device is a GPU, or a MIG instance of one.
type Device struct {
	Name   string
	UUID   [16]byte
	Memory int64
	// Arch is the compute capability: 90 for 9.0.
	Arch              int
	MaxBlock, MaxGrid [3]int
	// MaxShared is the most shared memory, static and dynamic, that a block can ask for.
	MaxShared       int
	Multiprocessors int
	// Cooperative says that it can launch a grid whose blocks wait for each other.
	Cooperative bool

	handle uintptr
}

// Values of CUdevice_attribute. Those for Y and Z follow those for X.
const (
	attributeMaxBlockX       = 2
	attributeMaxGridX        = 5
	attributeMultiprocessors = 16
	attributeCapabilityMajor = 75
	attributeCapabilityMinor = 76
	attributeCooperative     = 95
	attributeMaxSharedOptIn  = 97
)

// Devices describes every device, in the driver's order.
func Devices() ([]Device, error) {
	var count int32
	if err := check("cuDeviceGetCount", cuDeviceGetCount.Call(uintptr(unsafe.Pointer(&count)))); err != nil {
		return nil, err
	}
	devices := make([]Device, count)
	for ordinal := range devices {
		if err := devices[ordinal].describe(ordinal); err != nil {
			return nil, err
		}
	}
	return devices, nil
}

func (d *Device) describe(ordinal int) error {
	var handle int32
	if err := check("cuDeviceGet", cuDeviceGet.Call(uintptr(unsafe.Pointer(&handle)), uintptr(ordinal))); err != nil {
		return err
	}
	d.handle = uintptr(handle)

	var name [256]byte
	err := cmp.Or(
		check("cuDeviceGetName", cuDeviceGetName.Call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), d.handle)),
		check("cuDeviceGetUuid", cuDeviceGetUUID.Call(uintptr(unsafe.Pointer(&d.UUID)), d.handle)),
		check("cuDeviceTotalMem", cuDeviceTotalMem.Call(uintptr(unsafe.Pointer(&d.Memory)), d.handle)),
	)
	d.Name = clib.GoString(&name[0])

	attribute := func(which int) int {
		var value int32
		result := cuDeviceGetAttribute.Call(uintptr(unsafe.Pointer(&value)), uintptr(which), d.handle)
		err = cmp.Or(err, check("cuDeviceGetAttribute", result))
		return int(value)
	}
	d.Arch = 10*attribute(attributeCapabilityMajor) + attribute(attributeCapabilityMinor)
	d.MaxShared = attribute(attributeMaxSharedOptIn)
	d.Multiprocessors = attribute(attributeMultiprocessors)
	d.Cooperative = attribute(attributeCooperative) != 0
	for axis := range 3 {
		d.MaxBlock[axis] = attribute(attributeMaxBlockX + axis)
		d.MaxGrid[axis] = attribute(attributeMaxGridX + axis)
	}
	return err
}
