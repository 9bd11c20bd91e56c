package cuda

import (
	"errors"
	"fmt"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/constants"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// module is a program that the driver has loaded.
type module struct {
	context  *context
	source   *compile.Source
	artefact *compile.Artefact
	handle   driver.Module
	launches map[string]compile.Launch
	// constants and variants belong to the goroutine that launches.
	constants *constants.Bank
	variants  []*device.Variant[*function]
}

func (c *context) Build(source device.Source) (device.Program, error) {
	artefact, err := source.(*compile.Source).Build(c.device.Arch, compile.ToRun)
	if err != nil {
		return nil, err
	}
	return c.load(source.(*compile.Source), artefact)
}

func (c *context) load(source *compile.Source, a *compile.Artefact) (device.Program, error) {
	launches, err := a.Launches()
	if err != nil {
		return nil, err
	}
	m, err := c.loadModule(source, a)
	if err != nil {
		return nil, err
	}
	m.launches = launches
	return m, nil
}

func (c *context) loadModule(source *compile.Source, a *compile.Artefact) (*module, error) {
	handle, err := loadCode(a, driver.Version(), driver.LoadModule)
	if err != nil {
		return nil, err
	}
	m := &module{context: c, source: source, artefact: a, handle: handle}
	m.constants = constants.NewBank(m, a.Constants)
	return m, nil
}

// loadCode loads the cubin, or else the PTX. A driver refuses the cubins of a later major release, but may still know the PTX.
func loadCode(a *compile.Artefact, version string, load func(image []byte) (driver.Module, string, error)) (driver.Module, error) {
	var log strings.Builder
	for _, image := range [][]byte{a.Cubin, []byte(a.PTX)} {
		if len(image) == 0 {
			continue
		}
		handle, said, err := load(image)
		switch {
		case err == nil || isDeviceError(err):
			return handle, err
		case errors.Is(err, driver.ErrPTXVersion) || compile.RefusesVersion(said):
			fmt.Fprintf(&log, "PTX version %s is too new for this driver, which supports CUDA %s: "+
				"update the driver, or use a toolkit no newer than it\n", a.PTXVersion, version)
		}
		fmt.Fprintf(&log, "%v\n%s\n", err, said)
	}
	return 0, &codelet.BuildError{Compiler: "the CUDA " + version + " driver", Log: log.String()}
}

// isDeviceError reports whether err is the device's fault, and not the program's.
func isDeviceError(err error) bool {
	return errors.Is(err, device.ErrLost) || errors.Is(err, device.ErrOutOfMemory)
}

func (m *module) Kernel(name string) (device.Kernel, error) {
	k, err := m.artefact.Kernel(name)
	if err != nil {
		return nil, err
	}
	f, err := m.function(k)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (m *module) function(k *compile.Kernel) (*function, error) {
	handle, err := m.handle.Function(k.Symbol)
	if err != nil {
		return nil, fmt.Errorf("loading kernel %s: %w", k.Name, err)
	}
	gpu, launch := m.context.device, m.launches[k.Symbol]
	cluster, needsClusters, err := clusterOf(&handle, gpu.Arch, launch)
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", k.Name, err)
	}
	bounds := limits{threads: k.Bound(handle.MaxThreads), block: gpu.MaxBlock, grid: gpu.MaxGrid, required: k.RequiredBlock, cluster: cluster}
	return &function{
		module: m, kernel: k, handle: handle, limits: bounds, cooperation: launch.Cooperation, needsClusters: needsClusters, params: newParamBuffer(k.Sizes),
	}, nil
}

func (m *module) Log() string { return m.artefact.Log }

func (m *module) Address(symbol string) (device.Mem, error) {
	address, err := m.handle.Global(symbol)
	return device.Mem(address), err
}

func (m *module) AllocStaging(bytes int) ([]byte, func(), error) {
	return m.context.AllocStaging(bytes)
}

func (m *module) Close() {
	for _, v := range m.variants {
		v.Wait()
		if v.Err == nil {
			v.Kernel.module.Close()
		}
	}
	m.constants.Close()
	m.handle.Unload()
}
