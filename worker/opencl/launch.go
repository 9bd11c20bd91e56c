package opencl

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/cl"
)

// entry is a kernel of a built program. One goroutine at a time launches it.
type entry struct {
	context *deviceContext
	handle  cl.Kernel
	description
	held []heldArg
	// group is what suits the last range that came with none.
	items, group [3]int
}

// heldArg is what the driver holds for a parameter, which need not be set again.
type heldArg struct {
	valid bool
	value []byte
	mem   device.Mem
	// frees is the context's count when mem was set. After a Free, the same address may be another buffer.
	frees uint64
}

func (e *entry) Params() []abi.Param { return e.Parameters }

func (e *entry) Info() kernel.Info { return e.info() }

func (e *entry) launch(s *stream, l *device.Launch, withEvent bool) (cl.Event, error) {
	grid, err := chooseGrid(l, e.Needs.Group, e.context.device)
	if err == nil {
		err = e.setArgs(l.Args)
	}
	if err != nil {
		return cl.Event{}, fmt.Errorf("kernel %s: %w", e.Name, err)
	}
	if grid.Group == [3]int{} && !e.context.device.CPU {
		grid.Group = e.groupFor(grid.Range)
	}
	if slices.ContainsFunc(l.Args, isImage) {
		return e.launchWithImages(s, l, grid, withEvent)
	}
	return e.enqueue(s, grid, withEvent)
}

// groupFor does not leave the choice to the driver, because NVIDIA's takes as long over it as over the launch.
func (e *entry) groupFor(items [3]int) [3]int {
	if d := e.context.device; items != e.items {
		e.items, e.group = items, device.ChooseGroup(items, min(d.MaxGroup, e.Needs.SafeGroup), d.MaxGroupSides, items)
	}
	return e.group
}

func (e *entry) enqueue(s *stream, grid cl.Grid, withEvent bool) (cl.Event, error) {
	end, err := s.queue.Launch(e.handle, grid, withEvent)
	if err != nil {
		return cl.Event{}, e.explainRefusal(grid, err)
	}
	return end, nil
}

func (e *entry) explainRefusal(grid cl.Grid, err error) error {
	if errors.Is(err, device.ErrLost) || errors.Is(err, device.ErrOutOfMemory) {
		return fmt.Errorf("kernel %s: %w", e.Name, err)
	}
	if items := grid.Group[0] * grid.Group[1] * grid.Group[2]; items > e.Needs.SafeGroup {
		return fmt.Errorf("kernel %s: a work-group of %d items is too large for it, and %d would fit: %w", e.Name, items, e.Needs.SafeGroup, err)
	}
	return fmt.Errorf("kernel %s: the driver refused a range of %s: %w", e.Name, shape(grid.Range, grid.Dims), err)
}

func (e *entry) setArgs(args []device.Arg) error {
	if len(args) != len(e.Parameters) {
		return fmt.Errorf("%w: it takes %d, and was given %d", abi.ErrArgument, len(e.Parameters), len(args))
	}
	frees := e.context.frees.Load()
	for i, arg := range args {
		err := checkArg(&e.Parameters[i], arg)
		switch {
		case err != nil:
		case arg.Detail != nil:
			err = e.setSpecial(i, arg.Detail)
		case arg.Value == nil:
			err = e.setMem(i, arg.Mem, frees)
		default:
			err = e.setValue(i, arg.Value)
		}
		if err != nil {
			return e.blame(i, err)
		}
	}
	return e.checkLocalMemory(args)
}

func (e *entry) blame(index int, err error) error {
	return fmt.Errorf("parameter %d (%s): %w", index+1, e.Parameters[index].Name, err)
}

// checkArg is the last defence, behind abi.Check: PoCL follows an integer that
// is given for a pointer, and reads past a value that is too short.
func checkArg(p *abi.Param, arg device.Arg) error {
	switch {
	case p.Kind == abi.Unsupported:
		return fmt.Errorf("%w: Starling cannot pass %s", abi.ErrArgument, p.Type.Name)
	case !suits(arg.Detail, p):
		return fmt.Errorf("%w: it is not of the kind that %s needs", abi.ErrArgument, p.Type.Name)
	case p.Kind == abi.Pointer && arg.Value != nil:
		return fmt.Errorf("%w: a value for a pointer to %v", abi.ErrArgument, p.Type)
	case p.Kind == abi.Value && arg.Value == nil:
		return fmt.Errorf("%w: a buffer for %v", abi.ErrArgument, p.Type)
	case p.Kind == abi.Value && len(arg.Value) != p.Type.Size:
		return fmt.Errorf("%w: %d bytes for %v", abi.ErrArgument, len(arg.Value), p.Type)
	}
	return nil
}

func (e *entry) setMem(index int, mem device.Mem, frees uint64) error {
	held := &e.held[index]
	if held.valid && held.mem == mem && held.frees == frees {
		return nil
	}
	err := e.handle.SetBuffer(index, cl.Buffer(mem))
	held.valid = err == nil
	held.mem = mem
	held.frees = frees
	return err
}

func (e *entry) setValue(index int, value []byte) error {
	held := &e.held[index]
	if held.valid && bytes.Equal(held.value, value) {
		return nil
	}
	// The copy is also aligned, as a driver that loads a vector from it may assume.
	held.value = append(held.value[:0], value...)
	err := e.handle.SetValue(index, held.value)
	held.valid = err == nil
	return err
}
