package coherence

import (
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/clock"
)

// A parcel is a small lent slice that travels with a task, and gets no replica. Keeping track of one would cost a short
// request several times what its kernel does. So data is a parcel if no device has had it, and no later task uses it.
//
// The host has the data's only copy throughout. It is packed as the task is launched, and what the task writes is unpacked before
// the task ends. The program may yet submit a later task after all, which a stream could run before then. So the data is
// away meanwhile, and such a task waits in Store.Reserve. Tasks elsewhere wait for the writer's end in any case.

const (
	// maxParcelBytes bounds the parcels of one task. A larger copy is better off beside other tasks' kernels.
	maxParcelBytes = 64 << 10
	// parcelAlignment is that of a block of the driver's own.
	parcelAlignment = 256
)

// parcel is one of a claim's uses, at an offset into the claim's inputs or outputs.
type parcel struct {
	use, offset int
	written     bool
}

// parcels are those of one claim.
type parcels struct {
	list []parcel
	// inputs has those that are only read, and outputs the others. Both are empty until they are packed.
	inputs, outputs device.Transfer
	packedAt        time.Duration
	// arrived says that the task has run, and unpacked that the host has its outputs.
	arrived, unpacked bool
}

// LastUsedBy says that the program is waiting, and that the task with a serial is the only one left to use some lent data.
func (r *Root) LastUsedBy(serial uint64) { r.lastUser.Store(serial) }

// ChooseParcels makes parcels of the uses that allow it, before Reserve. It returns the room that PackParcels will need.
func (c *Claim) ChooseParcels(uses []Use, serial uint64) (inputs, outputs int) {
	for i := range uses {
		b, mode := uses[i].Buffer, uses[i].Mode
		if b.lastUser.Load() != serial || mode == 0 || mode&^(access.Read|access.Write) != 0 {
			continue
		}
		room := (b.Bytes + parcelAlignment - 1) / parcelAlignment * parcelAlignment
		if room == 0 || inputs+outputs+room > maxParcelBytes || b.whole.offloaded.Load() || b.whole.away.Load() {
			continue
		}
		used := &inputs
		if mode.Writes() {
			used = &outputs
		}
		c.parcels.list = append(c.parcels.list, parcel{use: i, offset: *used, written: mode.Writes()})
		*used += room
	}
	return inputs, outputs
}

// DropParcels undoes ChooseParcels.
func (c *Claim) DropParcels() { c.parcels.list = c.parcels.list[:0] }

// HasParcels reports whether ChooseParcels has found any.
func (c *Claim) HasParcels() bool { return len(c.parcels.list) > 0 }

// IsParcel reports whether one of the task's uses is.
func (c *Claim) IsParcel(use int) bool { return c.parcels.find(use) != nil }

func (ps *parcels) find(use int) *parcel {
	for i := range ps.list {
		if ps.list[i].use == use {
			return &ps.list[i]
		}
	}
	return nil
}

func (ps *parcels) transferOf(p *parcel) *device.Transfer {
	if p.written {
		return &ps.outputs
	}
	return &ps.inputs
}

// block is Claim.Block for a use that has no replica.
func (ps *parcels) block(use int) (mem device.Mem, offset int) {
	p := ps.find(use)
	if p == nil {
		return 0, 0
	}
	t := ps.transferOf(p)
	return t.Mem, t.Offset + p.offset
}

// PackParcels fills the host's side of two transfers, with zeros where the task reads nothing. The caller must
// upload both before the task, and download outputs after it.
func (c *Claim) PackParcels(inputs, outputs device.Transfer) error {
	ps := &c.parcels
	ps.inputs, ps.outputs = inputs, outputs
	ps.packedAt = clock.Now()
	for i := range ps.list {
		p := &ps.list[i]
		use := &c.uses[p.use]
		b := use.Buffer
		room := ps.transferOf(p).Host[p.offset:][:(b.Bytes+parcelAlignment-1)/parcelAlignment*parcelAlignment]
		b.whole.parcelled.Store(true)
		if p.written {
			b.whole.away.Store(true)
		}
		if !use.Mode.Reads() {
			clear(room)
			continue
		}
		clear(room[b.Bytes:])
		if !b.whole.gate.Enter() {
			return device.ErrGateClosed
		}
		contents, layout := b.HostBytes()
		box.Pack(room, contents, layout)
		b.whole.gate.Leave()
	}
	return nil
}

// ParcelOutputs returns what PackParcels was given for the outputs.
func (c *Claim) ParcelOutputs() device.Transfer { return c.parcels.outputs }

// UnpackParcels follows the task's run and that download. It gives the host the outputs, if they are sound and it still wants them.
func (c *Claim) UnpackParcels(sound bool) {
	ps := &c.parcels
	ps.arrived, ps.unpacked = true, sound
	for _, p := range ps.list {
		if b := c.uses[p.use].Buffer; p.written && sound && b.whole.gate.Enter() {
			contents, layout := b.HostBytes()
			box.Unpack(contents, layout, ps.outputs.Host[p.offset:][:b.Bytes])
			b.whole.gate.Leave()
		}
	}
}

// awaitsParcel reports whether some of the claim's data is away with an earlier task.
func (c *Claim) awaitsParcel() bool {
	for i := range c.uses {
		if c.uses[i].Buffer.whole.away.Load() {
			return true
		}
	}
	return false
}

// releaseParcels counts their copies, and lets later tasks have the data.
func (c *Claim) releaseParcels() {
	ps, s := &c.parcels, c.store
	for _, p := range ps.list {
		use := &c.uses[p.use]
		b := use.Buffer
		if ps.arrived && use.Mode.Reads() {
			s.domain.copied(c.book, Copy{b, b.Box, hostName, s.memory.Name(), b.Bytes, ps.packedAt})
		}
		if p.written && ps.unpacked {
			s.domain.copied(c.book, Copy{b, b.Box, s.memory.Name(), hostName, b.Bytes, ps.packedAt})
		}
		if p.written && ps.outputs.Host != nil {
			b.whole.away.Store(false)
			s.changed()
		}
	}
}
