package runner

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/fault"
)

// A guard keeps a job from changing its Ins. Its steps all go on the job's stream, so the launcher waits for none:
//
//  1. Each suspect In is copied to a private block, which the kernel gets instead. So no
//     other reader can see a write, whichever stream it is on and whenever it was enqueued.
//  2. After the kernel, another compares each copy with its original, and leaves the number of one that differs in a status word.
//  3. The reaper reads that word, and fails the job. Jobs that were enqueued behind it inherit the failure as they end.
type guard struct {
	inputs  []guardedInput
	outcome libcall.Outcome
	// compared says that outcome will have the result.
	compared bool
}

// statusSlots is the most status words in flight on a stream: a library function's and a guard's for each job.
const statusSlots = 2 * (captureDepth + maxWideCapture)

type guardedInput struct {
	use, bytes int
	original   device.Mem
	private    *privateCopy
}

// substitute returns the private copy of a use if it has one, or else its block. g may be nil.
func (g *guard) substitute(use int, mem device.Mem) device.Mem {
	if g != nil {
		for _, input := range g.inputs {
			if input.use == use {
				return input.private.mem
			}
		}
	}
	return mem
}

// mayGuard reports whether a job's suspects get a guard. The reaper may have found the kernel
// to need one only a moment ago, when the job's views were already laid out for none.
func mayGuard(job *Job) bool { return job.Kernel.inputs.guards() && !needsPackedInputs(job) }

// guardedMems returns the memory of each use of a job, or its private copy if it has one.
func (l *launcher) guardedMems(job *Job) []device.Mem {
	if job.guard == nil {
		return l.mems
	}
	mems := slices.Clone(l.mems)
	for _, input := range job.guard.inputs {
		mems[input.use] = input.private.mem
	}
	return mems
}

// launchKernel enqueues a job's kernels, under a guard if they need one.
func (l *launcher) launchKernel(job *Job, stream int) error {
	for _, a := range l.sequence.running {
		if len(a.suspects) == 0 || !mayGuard(job) {
			continue
		}
		for _, i := range a.suspects {
			for _, use := range a.usesOf(i) {
				if err := l.protect(job, stream, use); err != nil {
					return l.dropGuard(job, stream, err)
				}
			}
		}
	}
	// A const parameter that gets the same data gets the copy too, so that the two stay aliases.
	if err := l.enqueueSequence(job, stream, l.guardedMems(job)); err != nil {
		return l.dropGuard(job, stream, err)
	}
	if job.guard == nil {
		return nil
	}
	if err := l.device.note(l.compareCopies(job, stream)); err != nil {
		job.Err = cmp.Or(job.Err, err) // the kernel is enqueued, so the job can no longer be refused
	}
	return nil
}

// guardCall protects all the Ins of a library function that is still on trial.
func (l *launcher) guardCall(job *Job, stream int) error {
	if !job.Kernel.guarded() || !mayGuard(job) {
		return nil
	}
	for use := range l.mems {
		if err := l.protect(job, stream, use); err != nil {
			return err
		}
	}
	return nil
}

// protect copies one of a job's uses, unless that is empty, is copied already, or is one that the task may write.
func (l *launcher) protect(job *Job, stream, index int) error {
	use, mem := job.Task.Uses[index], l.mems[index]
	if mem == 0 || use.Mode != access.Read || job.guard.substitute(index, mem) != mem {
		return nil
	}
	if job.claim.TakesStrides(index) {
		return nil // the kernel was trusted until a moment ago, and has been given the strides
	}
	slot := copySlot{stream: stream, bytes: job.claim.Room(use.Buffer)} // with the padding, which is cleared
	if job.guard != nil {
		slot.position = len(job.guard.inputs)
	}
	private, err := l.device.copies.take(l.device, slot, job.Tenant)
	if errors.Is(err, device.ErrOutOfMemory) && !job.Kernel.inputs.always.Load() {
		return nil // a mere trial must not fail a task that fits
	}
	if err != nil {
		return fmt.Errorf("it may write data %v, which it declares as In, so it needs a copy: declare the parameter const, or the field as InOut: %w",
			use.Ref.Handle, err)
	}
	if job.guard == nil {
		job.guard = new(guard)
	}
	job.guard.inputs = append(job.guard.inputs, guardedInput{index, use.Buffer.Bytes, mem, private})
	all := box.Packed([3]int{1, 1, slot.bytes})
	return l.streams.all[stream].Copy(device.Place{Mem: private.mem, Layout: all}, device.Place{Mem: mem, Layout: all})
}

// compareCopies enqueues the comparisons of a job's guard, if it has one, and sends for their result.
func (l *launcher) compareCopies(job *Job, stream int) error {
	g := job.guard
	if g == nil {
		return nil
	}
	call := l.streams.call(l.device, stream)
	status, err := call.Status(nil)
	for i := 0; i < len(g.inputs) && err == nil; i++ {
		err = l.device.comparer.launch(call.Stream(), g.inputs[i], status, i+1)
	}
	outcome, failed := call.End(err == nil)
	if err = errors.Join(err, failed); err != nil {
		return fmt.Errorf("checking that it left each In alone: %w", err)
	}
	g.outcome, g.compared = outcome, true
	return nil
}

func (c *comparer) launch(stream device.Stream, input guardedInput, status device.Mem, number int) error {
	bytes, perGroup := input.bytes, c.group*device.CompareBytes
	return stream.Launch(c.kernel, &device.Launch{
		Dims: 1, Range: [3]int{(bytes + perGroup - 1) / perGroup * c.group, 1, 1}, Group: [3]int{c.group, 1, 1},
		Args: []device.Arg{
			{Mem: input.original}, {Mem: input.private.mem}, {Value: binary.LittleEndian.AppendUint64(nil, uint64(bytes))},
			{Mem: status}, {Value: binary.LittleEndian.AppendUint32(nil, uint32(number))},
		},
	})
}

// dropGuard undoes the guard of a job that is about to be refused with err, and returns that.
func (l *launcher) dropGuard(job *Job, stream int, err error) error {
	if job.guard != nil {
		_ = l.drain(stream) // of the copies; Lost tells
		l.device.finishGuard(job)
	}
	return err
}

// finishGuard follows up the guard of a job whose commands have run, if it has one.
func (d *Device) finishGuard(job *Job) {
	g := job.guard
	if g == nil {
		return
	}
	job.guard = nil
	for _, input := range g.inputs {
		d.copies.release(d, input.private)
	}
	if !g.compared || d.Lost() != nil {
		return
	}
	number, _ := g.outcome.Collect(d.context) // a guard's status has no meaning attached
	if number == 0 {
		job.Kernel.inputs.clean.Add(1)
		return
	}
	job.Kernel.inputs.always.Store(true)
	if job.Err == nil {
		job.Err = fault.WroteInput(job.Task.Uses[g.inputs[number-1].use].Ref.Handle)
	}
}
