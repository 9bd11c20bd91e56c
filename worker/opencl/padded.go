package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/compile"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// A range that cannot be split well, or is too brief to be worth two launches, runs on the kernel's
// padded variant once that is ready. See compile.Pad.

// maxPaddedSide keeps a side, plus the offset that carries it, within the 31 bits that every driver counts.
const maxPaddedSide = 1<<30 - 1024

var errUnpadded = errors.New("its launch has an Offset or a very long side")

// variantFor returns the function that should run a grid with no group, and that function's grid: f's own, or its padded variant's.
func (f *function) variantFor(l *device.Launch, grid driver.Grid) (*function, driver.Grid) {
	p := f.plans.For(grid.Range, f.newPlan)
	if !p.pads {
		return f, grid
	}
	err := errUnpadded
	if grid.Offset == [3]int{} && slices.Max(grid.Range[:]) <= maxPaddedSide {
		if f.variant == nil {
			f.variant = device.BuildVariant(f.buildVariant)
			f.module.variants = append(f.module.variants, f.variant)
		}
		if !f.variant.Ready(p.cramped) {
			return f, grid
		}
		err = f.variant.Err
	}
	if err != nil {
		if p.cramped > 0 {
			l.Cramped = device.Cramped(p.group, err)
		}
		return f, grid
	}
	variant := f.variant.Kernel
	return variant, variant.plans.For(grid.Range, variant.paddedPlan).bulk.of(grid)
}

func (f *function) paddedPlan(items [3]int) plan {
	p := f.planner()
	padded := piece{offset: items, group: device.CoverGroup(items, p.threads, p.sides, items)}
	for axis, groups := range device.GroupsOver(items, padded.group) {
		padded.items[axis] = groups * padded.group[axis]
	}
	return plan{bulk: padded}
}

func (f *function) buildVariant() (*function, error) {
	program, err := f.context.compiler.Pad(f.module.source, f.kernel.Name, f.module.artefact.Kernels)
	if err != nil {
		return nil, err
	}
	k := *f.kernel
	k.Renamed = compile.PaddedKernel
	m := &module{context: f.context, artefact: &compile.Artefact{Handle: program}}
	variant, err := m.function(&k)
	if err == nil {
		k.Needs, err = variant.handle.Needs()
	}
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("its padded variant did not load: %w", err)
	}
	return variant, nil
}
