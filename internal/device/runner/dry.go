package runner

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe" // a signature works on untyped arguments

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// CheckArguments checks the types of each launch's arguments as a launcher would, but needs no device.
// answers are the hook's, or empty. find returns a kernel of the implementation's program.
func CheckArguments(impl *spec.Kernel, signature *spec.Signature, answers *spec.Launch, find func(name string) (device.Kernel, error)) error {
	err := checkLaunch(impl, signature, answers, find)
	for i := 0; i < len(answers.Later) && err == nil; i++ {
		sibling := *impl
		sibling.Name = answers.Later[i].Kernel
		err = checkLaunch(&sibling, signature, &answers.Later[i], find)
	}
	return err
}

func checkLaunch(impl *spec.Kernel, signature *spec.Signature, answers *spec.Launch, find func(name string) (device.Kernel, error)) error {
	compiled, err := find(impl.Name)
	if err != nil {
		return err
	}
	k, regroup := new(Device).newKernel(impl, signature, compiled, ""), len(answers.Range) > 0
	if !answers.HasArgs {
		v := k.checkFields(regroup)
		for _, c := range v.conditions {
			if c.Unwritten != nil && answers.Kernel == "" && len(answers.Later) == 0 { // no other launch can write it
				return fmt.Errorf("%w: %w", abi.ErrArgument, c.Unwritten)
			}
		}
		return v.err
	}
	args := make([]abi.Argument, len(answers.Args))
	for i, item := range answers.Args {
		args[i], err = describe(item)
		args[i].Name = fmt.Sprintf("the hook's argument %d", i+1)
		if err != nil {
			return fmt.Errorf("%w: kernel %s: %s: %w", abi.ErrArgument, impl.Name, args[i].Name, err)
		}
	}
	return k.check(args, regroup).err
}

// Passed is data that goes to a kernel, and what the kernel takes its elements to be.
type Passed struct {
	Data    *access.Handle
	Element abi.Type
}

// CheckTask is CheckArguments for one task, whose launches it also binds as a launcher would, and shows to their kernels.
// If it finds nothing wrong but has left something open, the error is a device.UncheckedError.
func CheckTask(impl *spec.Kernel, signature *spec.Signature, args unsafe.Pointer, answers *spec.Launch, find func(name string) (device.Kernel, error)) ([]Passed, error) {
	if err := CheckArguments(impl, signature, answers, find); err != nil {
		return nil, err
	}
	uses, err := dryUses(signature, args)
	if err != nil {
		return nil, err
	}
	job, l := &Job{Task: &graph.Task{Args: args, Uses: uses}}, &launcher{device: new(Device)}
	job.claim.OpenDry(uses)
	for _, launch := range append([]spec.Launch{*answers}, answers.Later...) {
		own := *impl
		own.Name = cmp.Or(launch.Kernel, impl.Name)
		own.Backend = new(device.Backend) // which has no guard to build
		compiled, err := find(own.Name)
		if err != nil {
			return nil, err
		}
		l.tables.kernel = compiled // never launched, but it saves building the one that stores tables
		k := l.device.newKernel(&own, signature, compiled, "")
		job.Kernel = cmp.Or(job.Kernel, k)
		if _, err := l.bindLaunch(job, k, new(arguments), &launch); err != nil {
			return nil, err
		}
	}
	if err := l.sequence.checkWritten(job); err != nil {
		return nil, err
	}
	return l.sequence.passed(uses), l.sequence.checkLaunches()
}

// dryUses returns the uses that a task would have. Their buffers have only a size.
func dryUses(signature *spec.Signature, args unsafe.Pointer) (uses []coherence.Use, err error) {
	firsts := map[access.Identity]int{}
	for i, slot := range signature.Slots(nil, args) {
		h := slot.Ref.Handle
		if h == nil {
			return nil, device.UncheckedError("only its arguments' types are checked, because field " + slot.Field.Path + " names no data")
		}
		if h.Err != nil {
			return nil, fmt.Errorf("field %s: %w", slot.Field.Path, h.Err)
		}
		if first, again := firsts[h.Identity()]; again {
			uses[first].Mode = uses[first].Mode.Merge(slot.Field.Mode)
			uses = append(uses, coherence.Use{Buffer: uses[first].Buffer, Ref: slot.Ref})
		} else {
			firsts[h.Identity()] = i
			uses = append(uses, coherence.Use{Buffer: &coherence.Buffer{Bytes: h.Bytes()}, Ref: slot.Ref, Mode: slot.Field.Mode})
		}
	}
	return uses, nil
}

// checkLaunches returns the first launch's refusal, or else the first thing that was left open.
func (s *sequence) checkLaunches() (open error) {
	for _, a := range s.running {
		checker, can := a.kernel.compiled.(device.LaunchChecker)
		if !can {
			continue
		}
		err := checker.CheckLaunch(&a.launch)
		if err == nil {
			continue
		}
		err = fmt.Errorf("kernel %s: %w", a.kernel.impl.Name, err)
		if _, unchecked := errors.AsType[device.UncheckedError](err); !unchecked {
			return err
		}
		open = cmp.Or(open, err)
	}
	return open
}

func (s *sequence) passed(uses []coherence.Use) (all []Passed) {
	for _, a := range s.all {
		for i, p := range a.kernel.compiled.Params() {
			if a.uses[i] == noUse {
				p = p.Entry()
			}
			for _, use := range a.usesOf(i) {
				all = append(all, Passed{uses[use].Ref.Handle, p.Type})
			}
		}
	}
	return all
}
