package runner

import (
	"encoding/binary"
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
)

// translatedArguments turns a job whose kernel was written in Go into launches, reusing its storage from job to job.
type translatedArguments struct {
	// shapes has an element for each entry, and places one for each use.
	shapes  []gokernel.Shape
	places  []gokernel.Place
	binding gokernel.Binding
	// ring has the job's fault word, at position.
	ring     *faultRing
	position [4]byte
	// launch has the arguments that all the entries take, and store is for a piece of the tables, which are stored in tables.
	launch, store device.Launch
	piece         gokernel.Piece
	tables        device.Mem
}

// describeTranslated chooses the shapes of a job's launches, and returns the largest, which has no arguments yet.
func (l *launcher) describeTranslated(job *Job) (*device.Launch, error) {
	a, entries := &l.translatedArguments, job.program.entries
	if job.program.err != nil {
		return nil, job.program.err
	}
	a.shapes = a.shapes[:0]
	largest := 0
	for i := range entries {
		a.shapes = append(a.shapes, entries[i].shaper.For(job.Task.Args))
		if device.Volume(a.shapes[i].Range) > device.Volume(a.shapes[largest].Range) {
			largest = i
		}
	}
	a.setShape(job, largest)
	return &a.launch, nil
}

func (a *translatedArguments) setShape(job *Job, entry int) {
	a.launch.Dims = max(1, job.program.Launches[entry].Dims)
	a.launch.Range, a.launch.Group = a.shapes[entry].Range, a.shapes[entry].Group
}

// bindTranslated sets the arguments of a job that has been located. It may enqueue a command that must not be held.
func (l *launcher) bindTranslated(job *Job, stream int) (err error) {
	a, s, k := &l.translatedArguments, &l.streams, job.Kernel.translated
	if a.ring, err = s.faults.ringFor(l.device, job, stream, s.all[stream]); err != nil {
		return err
	}
	l.findPlaces(job)
	a.binding.Bind(k.Kernel, job.Task.Args, a.places)
	binary.LittleEndian.PutUint32(a.position[:], a.ring.position())
	args := a.launch.Args[:0]
	args = append(args, device.Arg{Mem: a.ring.words}, device.Arg{Mem: a.ring.mapped}, device.Arg{Value: a.position[:]})
	if bytes := job.program.FrameBytes; bytes > 0 {
		frame, err := s.frames[stream].atLeast(l.device, bytes)
		if err != nil {
			return fmt.Errorf("making room for the variables of kernel %s: %w", k.Name, err)
		}
		args = append(args, device.Arg{Mem: frame})
		if job.Captured { // a job of no width stays on the trunk, where no other uses the frame meanwhile
			job.width = 0
		}
	}
	if job.program.store != nil {
		if a.tables, err = s.tables[stream].atLeast(l.device, 8*len(a.binding.Tables)); err != nil {
			return fmt.Errorf("making room for the slices of kernel %s: %w", k.Name, err)
		}
		args = append(args, device.Arg{Mem: a.tables})
	}
	args = append(args, device.Arg{Value: a.binding.Block()})
	for _, use := range k.Mirror.Pointers {
		args = append(args, device.Arg{Mem: l.mems[use]})
	}
	a.launch.Args = args
	clear(a.places) // they point into the task's arguments
	return nil
}

func (l *launcher) findPlaces(job *Job) {
	a := &l.translatedArguments
	a.places = a.places[:0]
	for i := range job.Task.Uses {
		use, layout := &job.Task.Uses[i], job.claim.Layout(i)
		place := gokernel.Place{
			Ref: use.Ref, Mem: l.mems[i], PlaneStride: layout.PlaneStride, RowStride: layout.RowStride, HostGaps: use.Buffer.View.Gaps,
		}
		if layout.Offset != 0 && l.takesOffset(job, i) {
			place.Offset = layout.Offset
		}
		a.places = append(a.places, place)
	}
}

// launchTranslated enqueues a job that has been bound. It fails only if it has enqueued nothing, and otherwise gives the job an Err.
func (l *launcher) launchTranslated(job *Job, stream int) error {
	d, s := l.device, &l.streams
	if d.settings.Check {
		if err := l.beginCheck(job, stream); err != nil {
			return err
		}
	}
	launched, err := l.translatedArguments.enqueue(job, s.all[stream])
	if launched == 0 {
		return err
	}
	job.fault = s.faults.take(l.translatedArguments.ring, s.started+1)
	if err == nil && d.settings.Check {
		err = l.endCheck(job, stream)
	}
	if d.note(err) != nil {
		job.Err = err
		job.Timed = false
	}
	return nil
}

// enqueue stores a job's tables and launches its entries. It counts the launches that succeed, up to the first that fails.
func (a *translatedArguments) enqueue(job *Job, stream device.Stream) (launched int, err error) {
	for first := 0; first < len(a.binding.Tables); launched++ {
		first = a.piece.Cut(&a.binding, first)
		group := [3]int{gokernel.StoreGroup, 1, 1}
		a.store = device.Launch{Dims: 1, Range: group, Group: group, Args: a.piece.AppendArgs(a.store.Args[:0], a.tables)}
		if err := stream.Launch(job.program.store, &a.store); err != nil {
			return launched, err
		}
	}
	entries, err := a.launchEntries(job, stream)
	return launched + entries, err
}

// launchEntries counts like enqueue. Several launches share one timer, because each event holds the next launch up.
func (a *translatedArguments) launchEntries(job *Job, stream device.Stream) (launched int, err error) {
	entries := job.program.entries
	if job.Timed && len(entries) == 1 {
		a.setShape(job, 0)
		timer, err := stream.LaunchTimed(entries[0].kernel, &a.launch)
		if err != nil {
			return 0, err
		}
		job.timer = timer
		return 1, nil
	}
	var watch device.Stopwatch
	if job.Timed {
		if watch, err = stream.StartTimer(); err != nil {
			return 0, err
		}
	}
	for launched < len(entries) && err == nil {
		a.setShape(job, launched)
		if err = stream.Launch(entries[launched].kernel, &a.launch); err == nil {
			launched++
		}
	}
	if watch == nil {
		return launched, err
	}
	if err == nil {
		err = watch.Stop()
	}
	if err != nil {
		watch.Release()
		return launched, err
	}
	job.timer = watch
	return launched, nil
}

// growingBlock is memory that the jobs of one stream share, because they run in order. Its address seldom changes, so graphs stay valid.
type growingBlock struct {
	mem  device.Mem
	size int
}

// atLeast returns the block, once it has room for some bytes. Jobs in flight may be using the one that it
// outgrows, so that stays with the pool until the device closes. Each is twice the last, which bounds the waste.
func (g *growingBlock) atLeast(d *Device, bytes int) (device.Mem, error) {
	if bytes > g.size {
		block, err := d.memory.Alloc(max(bytes, 2*g.size), 0)
		if err != nil {
			return 0, err
		}
		g.mem, g.size = block.Mem, block.Size
	}
	return g.mem, nil
}
