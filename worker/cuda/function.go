package cuda

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/cuda/ptx"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// function is a loaded kernel, and the state of its next launch. One goroutine at a time launches it.
type function struct {
	module      *module
	kernel      *compile.Kernel
	handle      driver.Function
	limits      limits
	cooperation compile.Cooperation
	// padded marks the variant of another function, and anyGrid is its ptx.Padded.AnyGrid.
	padded, anyGrid bool
	// variant is nil until a range wants it.
	variant *device.Variant[*function]
	plans   device.Plans[plan]

	params paramBuffer
	shared int
	// shape is cached for the range and group size in items and group, which seldom change.
	shape        shape
	items, group [3]int
	cooperative  bool
	resident     residency
}

func (f *function) Params() []abi.Param { return f.kernel.Params }

func (f *function) Alignment() int {
	if text := f.module.artefact.PTX; text != "" {
		return ptx.WidestAccess(text, device.VectorBytes)
	}
	return device.VectorBytes
}

// Info reports the driver's figures, which exist even for PTX that the driver assembled itself.
func (f *function) Info() kernel.Info {
	info := f.kernel.Info()
	info.MaxGroup = kernel.Known(f.limits.threads)
	info.Registers = kernel.Known(f.handle.Registers)
	info.LocalMemory = kernel.Known(f.handle.Shared)
	info.PrivateMemory = kernel.Known(f.handle.Local)
	return info
}

// prepare checks a launch and sets its arguments. It enqueues only the uploads of symbols' values.
func (f *function) prepare(s *stream, l *device.Launch) error {
	err := f.setShape(l)
	if err == nil {
		err = f.setShared(l.Shared)
	}
	if err == nil && f.cooperation != compile.Independent {
		err = f.setCooperative()
	}
	if err == nil {
		err = f.module.constants.Prepare(s, l.Symbols)
	}
	if err == nil { // last, because an upload starts held launches, which may be of this kernel
		err = f.params.set(l.Args)
		f.params.setRange(l.Range)
	}
	return f.launchError(err)
}

var errOffset = errors.New("a CUDA launch has no offset: pass it as an argument")

func (f *function) setShape(l *device.Launch) error {
	if l.Offset != [3]int{} {
		return errOffset
	}
	if f.shape == (shape{}) || l.Range != f.items || l.Group != f.group {
		fitted, err := f.fit(l)
		if err != nil {
			return err
		}
		f.shape = fitted
		f.items = l.Range
		f.group = l.Group
	}
	return nil
}

func (f *function) fit(l *device.Launch) (shape, error) {
	if l.Group != [3]int{} {
		return f.limits.fit(l.Range, l.Group)
	}
	p := f.plans.For(l.Range, f.newPlan)
	return p.shape, p.err
}

// setShared sets a launch's dynamic shared memory. It raises the kernel's limit to the maximum, so
// that no other user of the kernel finds it lowered.
func (f *function) setShared(bytes int) error {
	f.shared = bytes
	if bytes <= f.handle.DynamicShared {
		return nil
	}
	limit := f.module.context.device.MaxShared
	if bytes > limit-f.handle.Shared {
		return fmt.Errorf("it asks for %d bytes of shared memory beside the %d that it declares, and the device gives a block at most %d",
			bytes, f.handle.Shared, limit)
	}
	return f.handle.AllowShared(limit - f.handle.Shared)
}

func (f *function) enqueue(queue *driver.Stream) error {
	if f.cooperative {
		return f.launchError(queue.LaunchCooperative(f.handle, f.shape.grid, f.shape.block, f.shared, f.params.pointers))
	}
	return f.launchError(queue.Launch(f.handle, f.shape.grid, f.shape.block, f.shared, f.params.pointers))
}

func (f *function) launchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("launching kernel %s: %w", f.kernel.Name, err)
}
