package opencl

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/cl"
)

// built is a program that a driver holds.
type built struct {
	context  *deviceContext
	handle   cl.Program
	manifest manifest

	mu      sync.Mutex // guards kernels; launches never take it
	kernels []cl.Kernel
}

// asProgram keeps a nil pointer out of the interface.
func asProgram(b *built, err error) (device.Program, error) {
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (b *built) Log() string { return b.manifest.Log }

// Kernel returns a new kernel each time, so that each caller has its own arguments.
func (b *built) Kernel(name string) (device.Kernel, error) {
	at := slices.IndexFunc(b.manifest.Kernels, func(d description) bool { return d.Name == name || d.symbol() == name })
	if at < 0 {
		return nil, b.unknownKernel(name)
	}
	d := b.manifest.Kernels[at]
	// PoCL would end the process at the launch.
	if has := b.context.device.LocalMemory; d.Needs.LocalMemory > has {
		return nil, fmt.Errorf("kernel %s: it needs %d bytes of local memory, and the device has %d", name, d.Needs.LocalMemory, has)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	handle, err := b.handle.NewKernel(d.symbol())
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", name, err)
	}
	b.kernels = append(b.kernels, handle)
	return &entry{context: b.context, handle: handle, description: d, held: make([]heldArg, len(d.Parameters))}, nil
}

func (b *built) unknownKernel(name string) error {
	var names []string
	for _, d := range b.manifest.Kernels {
		names = append(names, d.Name)
	}
	if len(names) == 0 {
		return fmt.Errorf("the program has no kernel %q: none of its functions is declared __kernel", name)
	}
	return fmt.Errorf("the program has no kernel %q: it has %s", name, strings.Join(names, ", "))
}

func (b *built) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, handle := range b.kernels {
		handle.Release()
	}
	b.handle.Release()
}
