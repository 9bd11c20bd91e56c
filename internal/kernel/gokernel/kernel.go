// Package gokernel holds the untyped insides of package generated: a kernel that was written
// in Go, as a device's runner and a CPU executor see it. Package generated documents its form.
package gokernel

import (
	"fmt"
	"sync"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Kernel is a translated kernel. It never changes.
type Kernel struct {
	Name   string
	Mirror *Mirror
	// Panic returns the error for the site with an index.
	Panic func(site int) error

	// CPU and Reversed take the arguments, and return the error for a panic. Reversed may be nil.
	CPU, Reversed func(*Task, unsafe.Pointer) error
	Unordered     []string

	FastMath        bool
	Properties      Property
	Device, Aliased Program
}

// Program is device code. It has no Launches if the kernel lacks it.
type Program struct {
	Text       string
	FrameBytes int
	Launches   []Launch
}

// Launch is one entry of a Program.
type Launch struct {
	Entry           string
	Dims, GroupSize int
	Accumulates     bool
	HasInnerLoop    bool
	// Turns takes the arguments. It may be nil, and may panic.
	Turns func(unsafe.Pointer) [3]int
}

// Translation is a kernel for one back end. It is the Source of its spec.Kernel, and stands for the back end's own
// sources. Those are made when they are first needed, since most programs define kernels that a run never builds.
type Translation struct {
	*Kernel
	// DeviceSource and AliasedSource return the sources of the programs that the kernel has.
	DeviceSource, AliasedSource func() (device.Source, error)
}

// On returns the kernel's implementation for a back end.
func (k *Kernel) On(backend *device.Backend) *spec.Kernel {
	source := func(p *Program) func() (device.Source, error) {
		return sync.OnceValues(func() (device.Source, error) { return backend.Translated(k.text(p), k.FastMath) })
	}
	translation := &Translation{Kernel: k, DeviceSource: source(&k.Device), AliasedSource: source(&k.Aliased)}
	return &spec.Kernel{Backend: backend, Name: k.Name, Source: translation, Strided: true, Translated: true}
}

// RunsOnDevices reports whether the kernel has device code, and a device can hold its data.
func (k *Kernel) RunsOnDevices() bool {
	return len(k.Device.Launches) > 0 && !k.Mirror.signature.HasPointersInData()
}

// HasAliased reports whether a task that names data twice, and may write it, needs the Aliased program.
func (k *Kernel) HasAliased() bool { return len(k.Aliased.Launches) > 0 }

// Key returns that of the Device program's source.
func (t *Translation) Key() string {
	source, err := t.DeviceSource()
	if err != nil {
		return fmt.Sprint("no source: ", err)
	}
	return source.Key()
}

// Sources returns the sources that can be made.
func (t *Translation) Sources() (sources []device.Source) {
	if source, err := t.DeviceSource(); err == nil {
		sources = append(sources, source)
	}
	if !t.HasAliased() {
		return sources
	}
	if source, err := t.AliasedSource(); err == nil {
		sources = append(sources, source)
	}
	return sources
}

// siteBits is how many low bits of a fault's key have its site's index, plus one.
const siteBits = 14

// Fault returns the error for a fault word that is not zero.
func (k *Kernel) Fault(word uint64) error { return k.Panic(int(^word&(1<<siteBits-1)) - 1) }
