package runner

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/observation/tally"
)

// trialLaunches is how many guarded launches must leave their Ins alone before code that cannot be examined is trusted.
const trialLaunches = 16

// inputWatch is what is known about whether a kernel or a library function writes its Ins.
type inputWatch struct {
	// suspected says that some In has gone to a parameter that is not known to be left alone.
	suspected atomic.Bool
	// always says that the code may write an In, or has been seen to, so that its trial never ends.
	always atomic.Bool
	// clean counts the guarded launches that have ended with their Ins unchanged.
	clean atomic.Int64
}

// guards reports whether the next launch needs a guard, if it has suspects.
func (w *inputWatch) guards() bool { return w.always.Load() || w.clean.Load() < trialLaunches }

// guarded reports whether the next launch is expected to need a guard.
func (k *Kernel) guarded() bool { return k.inputs.suspected.Load() && k.inputs.guards() }

// captures reports whether a kernel's launches can be held back. A guard's download would start them.
func (k *Kernel) captures() bool {
	return k.impl.Library == nil && !k.guarded()
}

// prepareGuard does, as part of a build, the compiling that a kernel's launches are expected to need.
func (d *Device) prepareGuard(k *Kernel, book *tally.Book) error {
	switch {
	case k.impl.Library != nil:
		if k.impl.Library.Trusted || !k.signature.HasIn() {
			return nil
		}
		return d.suspect(k, book)
	case k.impl.Hook == nil && k.fields.err == nil:
		return d.findSuspects(k, &k.fields, book)
	case k.impl.Hook != nil && k.signature.HasIn():
		return d.anticipateHook(k, book)
	}
	return nil
}

// anticipateHook cannot know which parameters will get the Ins. But if more of them may be written than the
// codelet has other accesses, one of those will. Whatever this misses is compiled by the launcher, which holds up the device.
func (d *Device) anticipateHook(k *Kernel, book *tally.Book) error {
	params := k.compiled.Params()
	var open []int
	for i, p := range params {
		if (p.Kind == abi.Pointer || p.Kind == abi.Word) && p.Writing != abi.NeverWritten {
			open = append(open, i)
		}
	}
	outputs := len(slices.DeleteFunc(slices.Clone(k.signature.Accesses), func(f spec.Field) bool { return f.Mode == access.Read }))
	if len(open) <= outputs {
		return nil
	}
	writable, err := d.examine(k, open)
	if err != nil || len(writable) <= outputs {
		return err
	}
	return d.buildComparer(k.impl.Backend, book)
}

// examine returns those of some parameters that are not known to be left alone, with what is known.
func (d *Device) examine(k *Kernel, indices []int) (map[int]abi.Writing, error) {
	writable := map[int]abi.Writing{}
	for _, i := range indices {
		writing, err := d.kernels.Writing(k.impl.Source, k.impl.Name, k.compiled.Params(), i)
		if err != nil {
			return nil, fmt.Errorf("asking whether kernel %s writes parameter %d: %w", k.impl.Name, i+1, err)
		}
		if writing != abi.NeverWritten {
			writable[i] = writing
		}
	}
	return writable, nil
}

// findSuspects fills in the suspects of arguments that fit.
func (d *Device) findSuspects(k *Kernel, v *argumentCheck, book *tally.Book) error {
	var ins, tables []int
	for i, arg := range v.args {
		switch {
		case arg.Kind != abi.Pointer || arg.Writes || arg.Null || k.impl.Backend.Compare == nil:
		case arg.Table:
			tables = append(tables, i)
		default:
			ins = append(ins, i)
		}
	}
	writable, err := d.examine(k, ins)
	for _, i := range tables {
		if writing := k.compiled.Params()[i].EachWriting; writing != abi.NeverWritten && err == nil {
			writable[i] = writing
			ins = append(ins, i)
		}
	}
	if err == nil && len(writable) > 0 {
		err = d.suspect(k, book)
	}
	if err != nil {
		return err
	}
	for _, i := range ins {
		if writing, found := writable[i]; found {
			v.suspects = append(v.suspects, i)
			if writing == abi.MayBeWritten {
				k.inputs.always.Store(true)
			}
		}
	}
	v.examined = true
	return nil
}

// suspect readies the guard for a kernel, if its back end has one.
func (d *Device) suspect(k *Kernel, book *tally.Book) error {
	if k.impl.Backend.Compare == nil {
		return nil
	}
	err := d.buildComparer(k.impl.Backend, book)
	if err == nil {
		k.inputs.suspected.Store(true)
	}
	return err
}

// comparer is a device's kernel for comparing two blocks. Its fields are set once, before any job needs them.
type comparer struct {
	building sync.Mutex
	kernel   device.Kernel
	group    int
}

// compareGroup is a size that suits every GPU. A fixed one spares PoCL a compilation for each length.
const compareGroup = 128

func (d *Device) buildComparer(backend *device.Backend, book *tally.Book) error {
	c := &d.comparer
	c.building.Lock()
	defer c.building.Unlock()
	if c.kernel != nil || backend.Compare == nil {
		return nil
	}
	source, name, err := backend.Compare()
	if err != nil {
		return err
	}
	d.kernels.Hold(source) // until the device closes
	found, err := d.kernels.Kernel(source, name, book)
	if err != nil {
		return fmt.Errorf("building the kernel that guards each In: %w", err)
	}
	c.kernel, c.group = found.Kernel, compareGroup
	if most := found.Kernel.Info().MaxGroup; most.Known {
		c.group = min(c.group, most.Value)
	}
	return nil
}
