package runner

import (
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// sequence is the launches of the job in hand. There is one, unless its hook calls Then. All are
// checked before any is enqueued, and they go on one stream, so that to everything else they are one kernel.
type sequence struct {
	// all has every launch, and running those whose range is not empty.
	all, running []*arguments
	// later is the storage of the launches after the first.
	later []*arguments
	// writable says, for each use, whether it goes to some parameter that is not read-only.
	writable []bool
	// uses is filled in for the first table of the job. It has the first use of each view.
	uses map[access.Identity]int
}

// reset follows each job, so that the sequence keeps neither its codelet nor its data alive.
func (s *sequence) reset() {
	for _, a := range s.all {
		a.kernel = nil
	}
	s.all, s.running = s.all[:0], s.running[:0]
	s.uses = nil // clearing a map costs as much as the most that it has ever held
}

// bindLaunch adds a launch to the sequence, and returns it unless its range is empty.
func (l *launcher) bindLaunch(job *Job, k *Kernel, a *arguments, answers *spec.Launch) (*device.Launch, error) {
	s := &l.sequence
	a.kernel = k
	runs, err := a.bind(l, job, answers)
	s.all = append(s.all, a)
	if !runs {
		return nil, err
	}
	s.running = append(s.running, a)
	return &a.launch, nil
}

// bindHooked binds all that a job's hook has asked for, and returns the largest launch, or nil if none runs.
func (l *launcher) bindHooked(job *Job) (*device.Launch, error) {
	s, first := &l.sequence, l.arguments.answers.Open()
	defer first.Reset()
	largest, err := l.bindLaunch(job, job.Kernel, &l.arguments, first)
	for i := 0; i < len(first.Later) && err == nil; i++ {
		var launch *device.Launch
		launch, err = l.bindLater(job, i, &first.Later[i])
		if launch != nil && (largest == nil || device.Volume(launch.Range) > device.Volume(largest.Range)) {
			largest = launch
		}
	}
	if err == nil {
		err = s.checkWritten(job)
	}
	if err != nil || largest == nil {
		return nil, err
	}
	if job.Kernel.impl.Strided {
		if err := l.checkAllAsked(job); err != nil {
			return nil, err
		}
	}
	return largest, l.pad(job)
}

func (l *launcher) bindLater(job *Job, index int, answers *spec.Launch) (*device.Launch, error) {
	s := &l.sequence
	k, err := l.device.sibling(job, answers.Kernel)
	if err != nil {
		return nil, err
	}
	if index == len(s.later) {
		s.later = append(s.later, new(arguments))
	}
	launch, err := l.bindLaunch(job, k, s.later[index], answers)
	if k != job.Kernel && k.inputs.suspected.Load() {
		job.Kernel.adopt(k)
	}
	return launch, err
}

// sibling returns a kernel of the same program as a job's. The program is built, so that takes no compiler.
func (d *Device) sibling(job *Job, name string) (*Kernel, error) {
	k := job.Kernel
	if name == k.impl.Name {
		return k, nil
	}
	if known := k.siblings[name]; known != nil {
		return known, nil
	}
	found, err := d.kernels.Kernel(k.impl.Source, name, job.Book)
	if err != nil {
		return nil, fmt.Errorf("the launch hook of kernel %s calls Then: %w", k.impl.Name, err)
	}
	impl := *k.impl
	impl.Name = name
	if k.siblings == nil {
		k.siblings = map[string]*Kernel{}
	}
	k.siblings[name] = d.newKernel(&impl, k.signature, found.Kernel, found.Log)
	return k.siblings[name], nil
}

// adopt takes over the suspicions of a sibling, because one guard covers all of a job's launches. A new suspect gets a whole trial.
func (k *Kernel) adopt(sibling *Kernel) {
	if sibling.inputs.always.Load() {
		k.inputs.always.Store(true)
	}
	if !sibling.adopted {
		sibling.adopted = true
		k.inputs.clean.Store(0)
		k.inputs.suspected.Store(true)
	}
}

// checkWritten finds data that the task must write, and that no launch can.
func (s *sequence) checkWritten(job *Job) error {
	uses := job.Task.Uses
	s.writable = slices.Grow(s.writable[:0], len(uses))[:len(uses)]
	clear(s.writable)
	for _, a := range s.all {
		a.markWritable(s.writable)
	}
	for _, a := range s.all {
		for i := range a.conditions {
			c := &a.conditions[i]
			if c.Unwritten != nil && slices.ContainsFunc(a.usesOf(c.Index), func(use int) bool { return !s.writable[use] }) {
				return fmt.Errorf("%w: %w", abi.ErrArgument, c.Unwritten)
			}
		}
	}
	for i, use := range uses {
		if use.Mode == access.Write && use.Buffer.Bytes != 0 && !s.writable[i] && len(s.running) > 0 {
			return fmt.Errorf("%w: kernel %s cannot write data %v, which is an Out: pass it in the hook's Args", abi.ErrArgument, job.Kernel.impl.Name, use.Ref.Handle)
		}
	}
	return nil
}

func (a *arguments) markWritable(writable []bool) {
	params := a.kernel.compiled.Params()
	for i, use := range a.uses {
		if use != noUse && !params[i].ReadOnly() {
			writable[use] = true
		}
	}
	for _, t := range a.tables {
		if !params[t.argument].Entry().ReadOnly() {
			for _, use := range a.tableUses[t.first:t.end] {
				writable[use] = true
			}
		}
	}
}

// checkAllAsked is checkAsked for each use that some launch gets.
func (l *launcher) checkAllAsked(job *Job) error {
	for _, a := range l.sequence.running {
		for i := range a.uses {
			for _, use := range a.usesOf(i) {
				if err := l.checkAsked(job, use); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// enqueueSequence launches a job's kernels, given the memory of each use. Once it may have enqueued something, a failure becomes the job's Err.
func (l *launcher) enqueueSequence(job *Job, stream int, mems []device.Mem) error {
	running, on := l.sequence.running, l.streams.all[stream]
	if a := running[0]; len(running) == 1 && len(a.tables) == 0 {
		a.setMems(mems)
		return l.streams.launch(job, stream, a.kernel.compiled, &a.launch)
	}
	var watch device.Stopwatch // one for all, because each event holds the next launch up
	if job.Timed {
		var err error
		if watch, err = on.StartTimer(); err != nil {
			return err
		}
	}
	err := l.launchEach(stream, mems)
	if err == nil && watch != nil {
		err = watch.Stop()
	}
	if err == nil {
		job.timer = watch
		return nil
	}
	if watch != nil {
		watch.Release()
	}
	job.Err = l.device.note(err)
	job.Timed = false
	return nil
}

func (l *launcher) launchEach(stream int, mems []device.Mem) error {
	for _, a := range l.sequence.running {
		a.setMems(mems)
		if err := l.storeTables(a, stream, mems); err != nil {
			return err
		}
		if err := l.streams.all[stream].Launch(a.kernel.compiled, &a.launch); err != nil {
			return err
		}
	}
	return nil
}

func (a *arguments) setMems(mems []device.Mem) {
	for i, use := range a.uses {
		if use != noUse {
			a.launch.Args[i].Mem = mems[use]
		}
	}
}
