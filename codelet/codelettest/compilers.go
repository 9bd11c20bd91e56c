package codelettest

import (
	goruntime "runtime"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// compiler builds a program, for a device or for none.
type compiler func(device.Source) (program, error)

// program is a built source.
type program struct {
	find func(name string) (device.Kernel, error)
	// caveat is a skipError if the build left something unchecked.
	caveat error
}

// onDevice calls use with a device's compiler, whose programs last until use returns.
func onDevice(p place, use func(compiler) error) error {
	context, err := p.Open()
	if err != nil {
		return skipError{err}
	}
	defer context.Close()
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if err := context.Attach(); err != nil {
		return skipError{err}
	}
	defer context.Detach()
	var programs []device.Program
	defer func() {
		for _, built := range programs {
			built.Close()
		}
	}()
	return use(func(source device.Source) (program, error) {
		built, err := context.Build(source)
		if err != nil {
			return program{}, err
		}
		programs = append(programs, built)
		return program{find: built.Kernel}, nil
	})
}

// usualArch is the compute capability for a CUDA program that has neither a card nor a target. Every supported toolkit knows it.
const usualArch = 90

func cudaWithoutCard(source device.Source) (program, error) {
	s := source.(*compile.Source)
	arch := usualArch
	if s.HasTarget() {
		arch = 0
	}
	artefact, err := s.Build(arch, compile.ToRun)
	if err != nil {
		return program{}, err
	}
	built := program{find: func(name string) (device.Kernel, error) {
		k, err := artefact.Kernel(name)
		return cudaKernel{k}, err
	}}
	if artefact.Cubin == nil {
		built.caveat = skipf("its PTX was not assembled, which needs a card, or an nvJitLink that is as new as the PTX")
	}
	return built, nil
}

// cudaKernel is a kernel that no driver has loaded.
type cudaKernel struct{ compiled *compile.Kernel }

func (k cudaKernel) Params() []abi.Param { return k.compiled.Params }

func (k cudaKernel) Info() kernel.Info { return k.compiled.Info() }
