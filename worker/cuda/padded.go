package cuda

import (
	"errors"
	"math"
	goruntime "runtime"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
)

// A range that no good block divides runs on the kernel's padded variant, in which the surplus threads end at once.
// The variant is assembled in the background when a range first wants it, so other kernels never pay for one.
// Until then launches are exact, unless that would clog the device for longer than the launcher would wait.
const (
	// minPadded is the fewest exact blocks that are worth padding. Fewer all start at once.
	minPadded = 512
	// minAwaited is the fewest cramped blocks that are worth waiting for the variant.
	minAwaited = 8 * device.ManyGroups
	// maxWait bounds that wait, for all the launches of a kernel together.
	maxWait = 100 * time.Millisecond
	// maxPaddedSide keeps the index of a surplus thread within 32 bits.
	maxPaddedSide = math.MaxUint32 - 1024
)

// padding is the making of a function's padded variant.
type padding struct {
	deadline time.Time
	// done is closed once the fields below are set.
	done    chan struct{}
	variant *function
	anyGrid bool
	// err completes a sentence about why there is no variant.
	err error
}

// plan is how a kernel runs over a range that has no group size.
type plan struct {
	// shape divides the range, or for a padded variant covers it, unless err says why none does.
	shape shape
	err   error
	// pads says that the range wants the padded variant, and cramped that it is very slow without.
	pads, cramped bool
	// complaint is the Launch's Cramped, once it is known that the variant cannot serve.
	complaint string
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
		p.pads = device.IsPoor(items, p.shape.block, cover.shape.block)
		p.cramped = device.IsCramped(items, p.shape.block, cover.shape.block)
	}
	return p
}

// variantFor returns the function that should run a launch: f, or its padded variant.
func (f *function) variantFor(l *device.Launch) *function {
	if l.Group != [3]int{} {
		return f
	}
	p := f.plans.For(l.Range, f.newPlan)
	if !p.pads {
		return f
	}
	if f.padding == nil {
		f.startPadding()
	}
	if !f.padding.await(p) {
		return f
	}
	err := f.padding.serves(l.Range)
	if err == nil {
		return f.padding.variant
	}
	if p.cramped && p.complaint == "" {
		p.complaint = device.Cramped(p.shape.block, err.Error())
	}
	l.Cramped = p.complaint
	return f
}

// await waits as long as a plan's launch is worth, and reports whether the padding is done.
func (p *padding) await(wanted *plan) bool {
	select {
	case <-p.done:
		return true
	default:
	}
	var patience <-chan time.Time
	switch {
	case wanted.err != nil: // there is no other way to launch
	case wanted.cramped && device.Volume(wanted.shape.grid) >= minAwaited:
		patience = time.After(time.Until(p.deadline))
	default:
		return false
	}
	select {
	case <-p.done:
		return true
	case <-patience:
		return false
	}
}

var errLongSide = errors.New("a side of its range is longer than blockIdx can count")

// serves returns why the variant cannot run a range, or nil.
func (p *padding) serves(items [3]int) error {
	if p.err != nil {
		return p.err
	}
	for axis, side := range items {
		if side > p.variant.limits.grid[axis] && !p.anyGrid {
			return errLongSide
		}
	}
	return p.variant.plans.For(items, p.variant.newPlan).err
}

func (f *function) startPadding() {
	p := &padding{deadline: time.Now().Add(maxWait), done: make(chan struct{})}
	f.padding = p
	f.module.paddings = append(f.module.paddings, p)
	if f.cooperation != compile.Independent || f.limits.cluster != [3]int{} {
		p.err = errors.New("its blocks work together")
		close(p.done)
		return
	}
	go func() {
		defer close(p.done)
		p.err = p.build(f.module, f.kernel)
	}()
}

func (p *padding) build(original *module, k *compile.Kernel) error {
	c := original.context
	padded, err := original.source.Pad(original.artefact, k.Symbol, c.device.Arch)
	if err != nil {
		return err
	}
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if err := c.Attach(); err != nil {
		return err
	}
	defer c.Detach()
	m, err := c.loadModule(original.source, padded.Artefact)
	if err != nil {
		return err
	}
	variant, err := m.function(k)
	if err != nil {
		m.Close()
		return err
	}
	variant.padded = true
	variant.params = newPaddedParamBuffer(k.Sizes)
	p.variant = variant
	p.anyGrid = padded.AnyGrid
	return nil
}

func (p *padding) close() {
	<-p.done
	if p.variant != nil {
		p.variant.module.Close()
	}
}
