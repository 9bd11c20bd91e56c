package runner

import (
	"cmp"

	"github.com/starling-go/starling/internal/device"
)

// Parcels (see package coherence) are packed in rings of staging memory, each of which has a twin on the device. One job's
// follow another's at the same offsets in both, so a capture's go up with two copies, and come back with one.

// parcelRingBytes is room for the parcels of some hundreds of short requests.
const parcelRingBytes = 2 << 20

// parcelRings are the launcher's. Outputs have a ring of their own, so that a download passes over no input that is yet to be uploaded.
type parcelRings struct {
	inputs, outputs parcelRing
	// heldErr is why a capture's upload was refused.
	heldErr error
}

type parcelRing struct {
	stagingRing
	twin device.Mem
}

// parcelRoom is the bytes that a job's parcels need of each ring.
type parcelRoom struct{ inputs, outputs int }

// chooseParcels comes before a job's reservation. The device must be able to point into the twins, with no part to make for each parcel.
func (l *launcher) chooseParcels(job *Job) {
	d, c, k := l.device, &job.claim, job.Kernel
	c.DropParcels()
	if d.info.PartAlignment != 0 || d.settings.Limited || d.settings.Check {
		return
	}
	if k == nil || !k.captures() || job.Prologue != nil || job.Loop != nil || job.Traced || c.Padding.Items != 0 {
		return
	}
	room := &job.parcelRoom
	room.inputs, room.outputs = c.ChooseParcels(job.Task.Uses, job.Task.Ref().Serial())
	if c.HasParcels() && (!d.isSmall(room.inputs+room.outputs) || !l.streams.parcels.fit(d, *room)) {
		c.DropParcels()
	}
}

func (p *parcelRings) fit(d *Device, room parcelRoom) bool {
	return p.inputs.fits(d, room.inputs) && p.outputs.fits(d, room.outputs)
}

// fits makes the ring if it is first needed, and reports whether it has room.
func (r *parcelRing) fits(d *Device, bytes int) bool {
	if bytes == 0 {
		return true
	}
	if r.open(d, parcelRingBytes) && r.twin == 0 {
		block, err := d.memory.Alloc(parcelRingBytes, 0) // the pool frees it when the device closes
		r.twin, r.refused = block.Mem, d.note(err) != nil
	}
	return r.hasRoom(bytes)
}

func (r *parcelRing) take(bytes int) device.Transfer {
	if bytes == 0 {
		return device.Transfer{}
	}
	offset := r.advance(bytes)
	return device.Transfer{Host: r.memory[offset:][:bytes], Mem: r.twin, Offset: offset}
}

// packParcels takes room for a job's parcels, which must fit, and fills it.
func (s *streams) packParcels(job *Job) (inputs, outputs device.Transfer, err error) {
	rings, b := &s.parcels, s.batch()
	inputs, outputs = rings.inputs.take(job.parcelRoom.inputs), rings.outputs.take(job.parcelRoom.outputs)
	b.inputsUpTo, b.outputsUpTo = rings.inputs.taken, rings.outputs.taken
	return inputs, outputs, job.claim.PackParcels(inputs, outputs)
}

// sendParcels enqueues a job's parcels ahead of it.
func (s *streams) sendParcels(job *Job, stream int) error {
	inputs, outputs, err := s.packParcels(job)
	s.used[stream] = true // so that the room is not freed before the uploads have run, even if the job is refused
	for _, t := range [...]device.Transfer{inputs, outputs} {
		switch {
		case t.Host == nil || err != nil:
		case job.Captured:
			s.capture.stream.HoldUpload(t, &s.parcels.heldErr)
		default:
			err = s.all[stream].Upload(t.Mem, t.Offset, t.Host)
		}
	}
	return err
}

// downloadParcels sends for the outputs of a batch that is about to be sealed. They are nowhere else, so a refusal fails their jobs.
func (s *streams) downloadParcels(d *Device, b *batch) {
	if err := s.parcels.heldErr; err != nil { // kernels have been given other groups' leftovers
		d.lose(err)
	}
	if b.outputsUpTo == 0 {
		return
	}
	for jobs := b.jobs; len(jobs) > 0; {
		all, count := joinOutputs(jobs)
		if all.Host != nil {
			err := d.note(s.all[jobs[0].Stream].Download(all.Host, all.Mem, all.Offset))
			failOutputs(jobs[:count], err)
		}
		jobs = jobs[count:]
	}
}

// joinOutputs returns one transfer for the outputs of the first of some jobs, and counts those jobs.
func joinOutputs(jobs []*Job) (all device.Transfer, count int) {
	all = jobs[0].claim.ParcelOutputs()
	for count = 1; count < len(jobs) && all.Host != nil; count++ {
		next := jobs[count].claim.ParcelOutputs()
		if next.Host != nil && (jobs[count].Stream != jobs[0].Stream || !all.Extend(next)) {
			break
		}
	}
	return all, count
}

func failOutputs(jobs []*Job, err error) {
	for i := 0; i < len(jobs) && err != nil; i++ {
		if job := jobs[i]; job.claim.ParcelOutputs().Host != nil {
			job.Err = cmp.Or(job.Err, err)
		}
	}
}

// unpackParcels gives the host the outputs of a batch that has run, and frees the batch's room.
func (d *Device) unpackParcels(b *batch) {
	if b.inputsUpTo == 0 && b.outputsUpTo == 0 {
		return
	}
	for _, job := range b.jobs {
		job.claim.UnpackParcels(job.Err == nil && d.Lost() == nil)
	}
	rings := &d.launcher.streams.parcels
	rings.inputs.freed.Store(b.inputsUpTo)
	rings.outputs.freed.Store(b.outputsUpTo)
	b.inputsUpTo, b.outputsUpTo = 0, 0
}
