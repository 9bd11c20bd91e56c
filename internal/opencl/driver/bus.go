package driver

import "fmt"

const (
	deviceBusInfo      = 0x410F
	deviceBusNVIDIA    = 0x4008
	deviceSlotNVIDIA   = 0x4009
	deviceDomainNVIDIA = 0x400A
	deviceTopologyAMD  = 0x4037
)

// busInfo is cl_device_pci_bus_info_khr.
type busInfo struct{ domain, bus, device, function uint32 }

// topologyAMD is cl_device_topology_amd, whose kind is 1 for PCIe.
type topologyAMD struct {
	kind                  uint32
	_                     [17]byte
	bus, device, function uint8
}

// busAddress returns a device's address on the PCI bus, or "" if the driver does not tell. A failure does not reach the caller's query.
func busAddress(q query, a *Abilities) string {
	var at busInfo
	switch {
	case a.Has("cl_khr_pci_bus_info"):
		at = one[busInfo](&q, deviceBusInfo)
	case a.Has("cl_nv_device_attribute_query"):
		slot := one[uint32](&q, deviceSlotNVIDIA)
		at = busInfo{one[uint32](&q, deviceDomainNVIDIA), one[uint32](&q, deviceBusNVIDIA), slot >> 3, slot & 7}
	case a.Has("cl_amd_device_attribute_query"):
		if t := one[topologyAMD](&q, deviceTopologyAMD); t.kind == 1 {
			at = busInfo{0, uint32(t.bus), uint32(t.device), uint32(t.function)}
		}
	}
	if q.err != nil || at == (busInfo{}) {
		return ""
	}
	return fmt.Sprintf("%04x:%02x:%02x.%x", at.domain, at.bus, at.device, at.function)
}

// SamePlatform reports whether two devices are one driver's.
func (d *Device) SamePlatform(other *Device) bool {
	return d.Platform == other.Platform && d.platform == other.platform
}
