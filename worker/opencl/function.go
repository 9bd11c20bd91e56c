package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/compile"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// function is a loaded kernel. One goroutine at a time launches it.
type function struct {
	context *context
	handle  driver.Kernel
	kernel  *compile.Kernel
	args    []cachedArg
	// group is the work-group size that was chosen for items, the last range that came without one.
	items, group [3]int
}

func (f *function) Params() []abi.Param { return f.kernel.Parameters }

func (f *function) Info() kernel.Info { return f.kernel.Info() }

func (f *function) launch(s *stream, l *device.Launch, withEvent bool) (driver.Event, error) {
	grid, err := chooseGrid(l, f.kernel.Needs.Group, f.context.device)
	if err == nil {
		err = f.setArgs(l.Args)
	}
	if err != nil {
		return driver.Event{}, fmt.Errorf("kernel %s: %w", f.kernel.Name, err)
	}
	if grid.Group == [3]int{} && !f.context.device.CPU {
		grid.Group = f.groupFor(grid.Range)
	}
	if slices.ContainsFunc(l.Args, isImage) {
		return f.launchWithImages(s, l, grid, withEvent)
	}
	return f.enqueue(s, grid, withEvent)
}

// groupFor chooses a work-group size for a range. NVIDIA's driver would take as long over that as over the launch.
func (f *function) groupFor(items [3]int) [3]int {
	if d := f.context.device; items != f.items {
		f.items = items
		f.group = device.ChooseGroup(items, min(d.MaxGroup, f.kernel.Needs.SafeGroup), d.MaxGroupSides, items)
	}
	return f.group
}

func (f *function) enqueue(s *stream, grid driver.Grid, withEvent bool) (driver.Event, error) {
	end, err := s.queue.Launch(f.handle, grid, withEvent)
	if err != nil {
		return driver.Event{}, f.launchError(grid, err)
	}
	return end, nil
}

func (f *function) launchError(grid driver.Grid, err error) error {
	if errors.Is(err, device.ErrLost) || errors.Is(err, device.ErrOutOfMemory) {
		return fmt.Errorf("kernel %s: %w", f.kernel.Name, err)
	}
	if items := grid.Group[0] * grid.Group[1] * grid.Group[2]; items > f.kernel.Needs.SafeGroup {
		return fmt.Errorf("kernel %s: a work-group of %d items is too large for it, and %d would fit: %w", f.kernel.Name, items, f.kernel.Needs.SafeGroup, err)
	}
	return fmt.Errorf("kernel %s: the driver refused a range of %s: %w", f.kernel.Name, formatSizes(grid.Range, grid.Dims), err)
}
