package opencl

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/compile"
)

func (c *context) Toolchain(source device.Source) string {
	return c.compiler.Toolchain(source.(*compile.Source))
}

func (c *context) Restore(source device.Source, saved []byte) (device.Program, error) {
	artefact, err := c.compiler.Restore(source.(*compile.Source), saved)
	if err != nil {
		return nil, err
	}
	return &module{context: c, source: source.(*compile.Source), artefact: artefact}, nil
}

func (m *module) Save() ([]byte, error) { return m.artefact.CacheEntry() }
