package runner

import "github.com/starling-go/starling/internal/device"

// route is the way to copy from another device.
type route struct {
	from *Device
	pull device.Pull
}

// Connect lets d copy directly from another device, if their driver allows.
func (d *Device) Connect(from *Device) {
	d.attached(func() {
		if pull := d.context.Reach(from.context); pull != nil {
			d.routes[from.settings.Index].Store(&route{from, pull})
		}
	})
}

// Reaches reports whether d copies directly from the memory of an index.
func (d *Device) Reaches(index int) bool {
	r := d.routes[index].Load()
	return r != nil && r.from.Lost() == nil
}
