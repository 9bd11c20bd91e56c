package runner

import "github.com/starling-go/starling/internal/device"

// peer is another device, and the way to copy directly from it.
type peer struct {
	from *Device
	pull device.Pull
}

// Connect lets d copy directly from another device, if their driver allows.
func (d *Device) Connect(from *Device) {
	d.attached(func() {
		if pull := d.context.Reach(from.context); pull != nil {
			d.peers[from.settings.Index].Store(&peer{from, pull})
		}
	})
}

// Reaches reports whether d copies directly from a memory node.
func (d *Device) Reaches(index int) bool {
	r := d.peers[index].Load()
	return r != nil && r.from.Lost() == nil
}
