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
	module  *module
	handle  driver.Kernel
	kernel  *compile.Kernel
	args    []cachedArg
	plans   device.Plans[plan]
	// variant is nil until a range wants it.
	variant *device.Variant[*function]
}

func (f *function) Params() []abi.Param { return f.kernel.Parameters }

func (f *function) Info() kernel.Info { return f.kernel.Info() }

// launch returns a timer, with no time of enqueuing, if it is asked for one.
func (f *function) launch(s *stream, l *device.Launch, timed bool) (timer, error) {
	grid, err := chooseGrid(l, f.kernel.Needs.Group, f.context.device)
	if err == nil && grid.Group == [3]int{} {
		f, grid = f.variantFor(l, grid)
	}
	if err == nil {
		err = f.setArgs(l.Args)
	}
	if err != nil {
		return timer{}, fmt.Errorf("kernel %s: %w", f.kernel.Name, err)
	}
	if slices.ContainsFunc(l.Args, isImage) {
		return f.launchWithImages(s, l, grid, timed)
	}
	return f.enqueue(s, grid, timed)
}

func (f *function) newPlan(items [3]int) plan { return f.planner().plan(items) }

func (f *function) planner() *planner {
	d := f.context.device
	return &planner{threads: min(d.MaxGroup, f.kernel.Needs.SafeGroup), sides: d.MaxGroupSides, cpu: d.CPU, splits: f.kernel.Splits}
}

// enqueue runs the kernel over a grid, in one launch or in two.
func (f *function) enqueue(s *stream, grid driver.Grid, timed bool) (t timer, err error) {
	if grid.Group != [3]int{} {
		t.Event, err = f.enqueuePiece(s, grid, timed)
		return t, err
	}
	p := f.plans.For(grid.Range, f.newPlan)
	t.Event, err = f.enqueuePiece(s, p.bulk.of(grid), timed)
	if err != nil || p.rest == (piece{}) {
		return t, err
	}
	t.rest, err = f.enqueuePiece(s, p.rest.of(grid), timed)
	t.split = err == nil
	if err != nil {
		_ = s.queue.Finish() // nothing may be left running; a lost device shows again at the next call
		if timed {
			t.Release()
		}
	}
	return t, err
}

func (f *function) enqueuePiece(s *stream, grid driver.Grid, withEvent bool) (end driver.Event, err error) {
	if s.takesTurns {
		end, err = s.launchInTurn(f, grid, withEvent)
	} else {
		end, err = s.queue.Launch(f.handle, grid, withEvent)
	}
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
