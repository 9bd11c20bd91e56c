package runner

import (
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/coherence"
)

// A hook's GroupSize or Offset takes the default range past the end of the data, so the task's
// blocks get room for those work-items too. Blocks are reserved before the hook runs, so a job
// is taken to be like its kernel's last. One whose blocks prove too small is reserved again.
const (
	// likelyGroupSize is a multiple of the usual sizes, for a hook that has not run yet.
	likelyGroupSize = 1024
	// maxPadding bounds the padding of one task.
	maxPadding = 256 << 20
	// limitGrace is how far padding may take a task past a device's limit, so that one whose data just fits can run.
	limitGrace = 1 << 20
)

// overrun is how a kernel's last launch went past the default range.
type overrun struct {
	known bool
	// groupSize is 0 if it did not.
	groupSize, offset int
}

// prepareClaim says what a job's blocks are for, ahead of their reservation.
func (l *launcher) prepareClaim(job *Job) {
	c, k := &job.claim, job.Kernel
	c.Tenant = job.Tenant
	l.chooseForm(job)
	switch {
	case k == nil || k.impl.Hook == nil:
	case job.padding.Items != 0:
		c.Padding = job.padding
	case !k.overrun.known && !l.device.settings.Limited:
		c.LikelyGroupSize = likelyGroupSize
	case k.overrun.groupSize != 0 && c.Padding.Items == 0:
		c.Padding, _ = l.padding(job, k.overrun) // the launch reports an error, if it has one too
	}
}

// pad gives the claim the most padding that any of a hook's launches needs.
func (l *launcher) pad(job *Job) error {
	job.Kernel.overrun = overrun{known: true}
	job.claim.Padding = coherence.Padding{}
	for _, a := range l.sequence.running {
		if a.overrun.groupSize == 0 {
			continue
		}
		l.device.store.ExpectGroupSize(a.overrun.groupSize)
		padding, err := l.padding(job, a.overrun)
		if padding.Items >= job.claim.Padding.Items {
			job.Kernel.overrun = a.overrun
			job.claim.Padding = padding
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *launcher) padding(job *Job, o overrun) (coherence.Padding, error) {
	if o.groupSize == 0 {
		return coherence.Padding{}, nil
	}
	length, err := commonLength(job.Task.Uses)
	if err != nil || length == 0 {
		return coherence.Padding{}, err
	}
	p := coherence.Padding{Length: length, Items: o.offset + (o.groupSize-length%o.groupSize)%o.groupSize}
	data, perItem := 0, 0
	for _, use := range job.Task.Uses {
		if use.Mode != 0 {
			data, perItem = data+use.Buffer.Bytes, perItem+p.PerItem(use.Buffer)
		}
	}
	room := min(maxPadding, max(0, int(l.device.info.Memory)-data)+limitGrace)
	if p.Items < 0 || p.Items > room/max(1, perItem) {
		return coherence.Padding{}, fmt.Errorf("%w: kernel %s: groups of %d from offset %d go too far past the %d elements to be given room: "+
			"use a smaller group or offset, or check the index in the kernel and give the Range in the hook",
			device.ErrOutOfMemory, job.Kernel.impl.Name, o.groupSize, o.offset, length)
	}
	return p, nil
}

// reserveAgain sends back a job that lacks room for its padding or its parcels, or whose inputs must be packed after all.
func (l *launcher) reserveAgain(job *Job) {
	job.padding = job.claim.Padding
	l.awaitUploads(job)
	job.claim.Release()
	l.queue(job)
}
