package runner

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/kernelcache"
)

// HoldProgram keeps a source's program, and so the kernels that Build makes of it, until ReleaseProgram or Close.
func (d *Device) HoldProgram(source device.Source) kernelcache.Hold {
	if translation, is := source.(*gokernel.Translation); is {
		return d.kernels.Hold(translation.Sources()...)
	}
	return d.kernels.Hold(source)
}

// ReleaseProgram ends a hold. It may block in the driver.
func (d *Device) ReleaseProgram(hold kernelcache.Hold) {
	if unload := d.kernels.Release(hold); unload != nil {
		d.attached(unload)
	}
}
