package runner

import (
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
)

// chooseForm tells a job's claim how the job takes its views. A guard and
// Config.Check copy and compare a view as one run of bytes, so they need it packed.
func (l *launcher) chooseForm(job *Job) {
	switch c, k := &job.claim, job.Kernel; {
	case job.Packed:
	case k == nil:
		c.Form = coherence.AsFound
	case k.impl.Strided && !l.device.settings.Check:
		c.Form, c.PackedInputs = coherence.Strided, k.guarded()
	case !k.guarded():
		c.Alignment = k.alignment
	}
}

// needsPackedInputs reports whether a job's kernel has been found to need a guard since the job was reserved.
func needsPackedInputs(job *Job) bool {
	c := &job.claim
	return (c.Form == coherence.Strided && !c.PackedInputs || c.Alignment != 0) && job.Kernel.guarded()
}

// takesOffset reports whether a use gets its whole block and an offset into it, because a part could not start at the view.
func (l *launcher) takesOffset(job *Job, use int) bool {
	return l.device.info.PartAlignment != 0 && job.claim.TakesStrides(use)
}

// showLayouts makes the accesses of a Strided job tell where they lie, until hideLayouts.
func (l *launcher) showLayouts(job *Job) {
	if !job.Kernel.impl.Strided {
		return
	}
	uses := job.Task.Uses
	l.layouts = l.layouts[:0]
	for i := range uses {
		layout := job.claim.Layout(i)
		if !l.takesOffset(job, i) {
			layout.Offset = 0
		}
		l.layouts = append(l.layouts, access.View{OnDevice: true, Layout: layout})
	}
	for i := range uses {
		uses[i].Ref.View = &l.layouts[job.claim.First(i)]
	}
}

// checkAsked finds a view whose layout a Strided job's hook or function has not asked for, so that its commands would
// use the wrong elements. It goes by where the view lies in its data, so that the mistake shows even while the view is packed.
func (l *launcher) checkAsked(job *Job, use int) error {
	if !job.Kernel.impl.Strided {
		return nil
	}
	h, asked := job.Task.Uses[use].Ref.Handle, &l.layouts[job.claim.First(use)]
	inWhole := box.Packed(h.Root().Box.Size()).Part([3]int{}, h.Box)
	method := ""
	switch {
	case h.Len == 0:
	case !inWhole.Contiguous() && !asked.StrideAsked:
		method = "Stride"
	case inWhole.Offset != 0 && l.device.info.PartAlignment != 0 && !asked.OffsetAsked:
		method = "Offset"
	}
	if method == "" {
		return nil
	}
	return fmt.Errorf("%w: it is Strided, but did not ask for the %s of data %v: call that on the access, and pass it on", abi.ErrArgument, method, h)
}

func hideLayouts(job *Job) {
	if job.Kernel.impl.Strided {
		for _, use := range job.Task.Uses {
			use.Ref.View = nil
		}
	}
}

// locate settles the memory of each use of a job whose stream is known. It fills in l.places for Commands
// and a Prologue, and l.mems for a kernel.
func (l *launcher) locate(job *Job, stream int) error {
	if err := l.streams.order(job.claim.ChooseTemporaries(stream), stream); err != nil {
		return err
	}
	l.mems, l.places = l.mems[:0], l.places[:0]
	parts := 0
	for i := range job.Task.Uses {
		if job.Commands != nil || job.Prologue != nil {
			l.places = append(l.places, job.claim.Place(i))
		}
		mem, offset := job.claim.Block(i)
		if offset != 0 && job.Kernel != nil && !l.takesOffset(job, i) {
			parts++
			if parts > device.MaxParts && l.device.info.PartAlignment != 0 {
				return fmt.Errorf("it has more than %d views that lie within other data, which is the most for this back end: split the task", device.MaxParts)
			}
			var err error
			if mem, err = l.device.context.Part(mem, offset, job.Task.Uses[i].Buffer.Bytes); err != nil {
				return err
			}
		}
		l.mems = append(l.mems, mem)
	}
	return nil
}

// scatter enqueues the copies of what a job writes packed. The job can no longer be refused, and
// later ones would find leftovers in place of its results, so a failure loses the device.
func (l *launcher) scatter(job *Job, stream int) {
	if !job.claim.Scatters() {
		return
	}
	if job.Captured {
		l.streams.capture.stream.Hold(&job.gatherErr)
	}
	if err := job.claim.Scatter(l.streams.all[stream]); err != nil {
		l.device.lose(err)
	}
}
