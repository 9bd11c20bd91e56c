package opencl

import (
	"fmt"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/compile"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// module is a program that the driver has loaded.
type module struct {
	context  *context
	source   *compile.Source
	artefact *compile.Artefact

	mu      sync.Mutex // guards kernels; launches never take it
	kernels []driver.Kernel
	// variants belongs to the goroutine that launches.
	variants []*device.Variant[*function]
}

func (c *context) Build(source device.Source) (device.Program, error) {
	artefact, err := c.compiler.Build(source.(*compile.Source), compile.Executable)
	if err != nil {
		return nil, err
	}
	return &module{context: c, source: source.(*compile.Source), artefact: artefact}, nil
}

func (c *context) Examine(source device.Source, kernel string, params []abi.Param, index int) (abi.Writing, error) {
	return c.compiler.Examine(source.(*compile.Source), kernel, params, index)
}

// Kernel returns a new function each time, so that each caller has its own arguments.
func (m *module) Kernel(name string) (device.Kernel, error) {
	k, err := m.artefact.Kernel(name)
	if err != nil {
		return nil, err
	}
	// PoCL would end the process at the launch.
	if has := m.context.device.LocalMemory; k.Needs.LocalMemory > has {
		return nil, fmt.Errorf("kernel %s: it needs %d bytes of local memory, and the device has %d", name, k.Needs.LocalMemory, has)
	}
	f, err := m.function(k)
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", name, err)
	}
	return f, nil
}

func (m *module) function(k *compile.Kernel) (*function, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	handle, err := m.artefact.Handle.NewKernel(k.Symbol())
	if err != nil {
		return nil, err
	}
	m.kernels = append(m.kernels, handle)
	return &function{context: m.context, module: m, kernel: k, handle: handle, args: make([]cachedArg, len(k.Parameters))}, nil
}

func (m *module) Log() string { return m.artefact.Log }

func (m *module) Close() {
	for _, v := range m.variants {
		v.Wait()
		if v.Err == nil {
			v.Kernel.module.Close()
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, handle := range m.kernels {
		handle.Release()
	}
	m.artefact.Handle.Release()
}
