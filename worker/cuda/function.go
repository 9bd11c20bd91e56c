package cuda

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// function is a loaded kernel, and the launch that its one user is preparing.
type function struct {
	module      *module
	kernel      *compile.Kernel
	handle      driver.Function
	limits      limits
	cooperation compile.Cooperation

	params paramBuffer
	shared int
	// The shape is kept with the request that it answers, which seldom changes.
	shape        shape
	items, group [3]int
	cooperative  bool
	resident     residency
}

func (f *function) Params() []abi.Param { return f.kernel.Params }

// Info takes the driver's figures, which it has also for PTX that it assembled itself.
func (f *function) Info() kernel.Info {
	info := f.kernel.Info()
	info.MaxGroup, info.Registers = kernel.Known(f.limits.threads), kernel.Known(f.handle.Registers)
	info.LocalMemory, info.PrivateMemory = kernel.Known(f.handle.Shared), kernel.Known(f.handle.Local)
	return info
}

// prepare enqueues nothing but the values of symbols.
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
	}
	return f.named(err)
}

var errOffset = errors.New("a CUDA launch has no offset: pass it as an argument")

func (f *function) setShape(l *device.Launch) error {
	if l.Offset != [3]int{} {
		return errOffset
	}
	if f.shape == (shape{}) || l.Range != f.items || l.Group != f.group {
		fitted, err := f.limits.fit(l.Range, l.Group)
		if err != nil {
			return err
		}
		f.shape = fitted
		f.items = l.Range
		f.group = l.Group
	}
	return nil
}

// setShared raises the kernel's allowance all the way, so that no other user of it can find it lowered.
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
		return f.named(queue.LaunchCooperative(f.handle, f.shape.grid, f.shape.block, f.shared, f.params.pointers))
	}
	return f.named(queue.Launch(f.handle, f.shape.grid, f.shape.block, f.shared, f.params.pointers))
}

func (f *function) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("launching kernel %s: %w", f.kernel.Name, err)
}
