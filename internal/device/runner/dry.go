package runner

import (
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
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
