package opencl

import (
	"slices"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// identify returns a UUID for each device, or zero for one that cannot be recognised. Two are equal only if two platforms offer one card.
// Platforms that give a card different UUIDs, or none, still agree on its place on the bus.
func identify(devices []*driver.Device) [][16]byte {
	ids := make([][16]byte, len(devices))
	for i, d := range devices {
		// A platform may cut a card into several devices.
		unique := func(same func(*driver.Device) bool) bool {
			return !slices.ContainsFunc(devices, func(other *driver.Device) bool { return other != d && other.SamePlatform(d) && same(other) })
		}
		sameUUID := func(other *driver.Device) bool { return other.UUID == d.UUID }
		sameBus := func(other *driver.Device) bool { return other.Bus == d.Bus }
		onBus := d.Bus != "" && unique(sameBus)
		switch earlier := slices.IndexFunc(devices[:i], sameBus); {
		case d.CPU:
		case onBus && earlier >= 0 && ids[earlier] != [16]byte{}:
			ids[i] = ids[earlier]
		case d.UUID != [16]byte{} && unique(sameUUID):
			ids[i] = d.UUID
		case onBus:
			copy(ids[i][:], d.Bus)
		}
	}
	return ids
}
