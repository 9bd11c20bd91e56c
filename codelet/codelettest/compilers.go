package codelettest

import (
	goruntime "runtime"

	"github.com/starling-go/starling/internal/device"
)

// compiler builds a program, for a device or for none.
type compiler func(device.Source) (device.DryProgram, error)

// onDevice calls use with a device's compiler, whose programs last until use returns.
func onDevice(p place, use func(compiler) error) error {
	context, err := p.Open()
	if err != nil {
		return skipf("%v", err)
	}
	defer context.Close()
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if err := context.Attach(); err != nil {
		return skipf("%v", err)
	}
	defer context.Detach()
	var programs []device.Program
	defer func() {
		for _, built := range programs {
			built.Close()
		}
	}()
	return use(func(source device.Source) (device.DryProgram, error) {
		built, err := context.Build(source)
		if err != nil {
			return device.DryProgram{}, err
		}
		programs = append(programs, built)
		return device.DryProgram{Kernel: built.Kernel}, nil
	})
}
