package cuda

import (
	"errors"
	"fmt"
	"math"
	goruntime "runtime"
	"slices"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
)

// A range that no good block divides runs on the kernel's padded variant, once that is ready. See ptx.Pad.
const (
	// minPadded is the fewest exact blocks that are worth padding. Fewer all start at once.
	minPadded = 512
	// maxPaddedSide keeps the index of a surplus thread within 32 bits.
	maxPaddedSide = math.MaxUint32 - 1024
)

// plan is how a kernel runs over a range that has no group size.
type plan struct {
	// shape divides the range, or for a padded variant covers it, unless err says why none does.
	shape shape
	err   error
	// pads says that the range wants the padded variant.
	pads bool
	// cramped counts the shape's blocks if they are far too small, and is otherwise 0.
	cramped int
}

func (f *function) newPlan(items [3]int) plan {
	var unset [3]int
	l := &f.limits
	if f.padded {
		return l.cover(items)
	}
	var p plan
	p.shape, p.err = l.fit(items, unset)
	if l.required != unset || slices.Min(items[:]) < 1 || p.err == nil && device.Volume(p.shape.grid) < minPadded {
		return p
	}
	switch cover := l.cover(items); {
	case cover.err != nil:
	case p.err != nil:
		p.pads = true
	default:
		p.pads = device.IsPoor(items, p.shape.block, cover.shape.block) || device.IsUnaligned(items, p.shape.block, cover.shape.block)
		if device.IsCramped(items, p.shape.block, cover.shape.block) {
			p.cramped = device.Volume(p.shape.grid)
		}
	}
	return p
}

// variantFor returns the function that should run a launch: f, or its padded variant.
func (f *function) variantFor(l *device.Launch) *function {
	if l.Group != [3]int{} || l.Cluster != [3]int{} || l.GridStride {
		return f
	}
	p := f.plans.For(l.Range, f.newPlan)
	if !p.pads {
		return f
	}
	if f.variant == nil {
		f.variant = device.BuildVariant(f.buildVariant)
		f.module.variants = append(f.module.variants, f.variant)
	}
	if p.err != nil { // there is no other way to launch
		f.variant.Wait()
	}
	if !f.variant.Ready(p.cramped) {
		return f
	}
	err := f.variant.Err
	if err == nil {
		err = f.variant.Kernel.covers(l.Range)
	}
	if err == nil {
		return f.variant.Kernel
	}
	if p.cramped > 0 {
		l.Cramped = device.Cramped(p.shape.block, err)
	}
	return f
}

var errLongSide = errors.New("a side of its range is longer than blockIdx can count")

// covers returns why a padded variant cannot run a range, or nil.
func (f *function) covers(items [3]int) error {
	for axis, side := range items {
		if side > f.limits.grid[axis] && !f.anyGrid {
			return errLongSide
		}
	}
	return f.plans.For(items, f.newPlan).err
}

// buildVariant runs beside the launcher, so it reads only what never changes.
func (f *function) buildVariant() (*function, error) {
	if f.cooperation != compile.Independent || f.limits.cluster != [3]int{} || f.needsClusters {
		return nil, errors.New("its blocks work together")
	}
	c, source := f.module.context, f.module.source
	padded, err := source.Pad(f.module.artefact, f.kernel.Symbol, c.device.Arch)
	if err != nil {
		return nil, err
	}
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if err := c.Attach(); err != nil {
		return nil, err
	}
	defer c.Detach()
	m, err := c.loadModule(source, padded.Artefact)
	if err != nil {
		return nil, fmt.Errorf("its padded variant did not load: %w", err)
	}
	variant, err := m.function(f.kernel)
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("its padded variant did not load: %w", err)
	}
	variant.padded, variant.anyGrid = true, padded.AnyGrid
	variant.params = newPaddedParamBuffer(f.kernel.Sizes)
	return variant, nil
}
