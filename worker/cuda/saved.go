package cuda

import (
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

func (c *context) Toolchain(source device.Source) string {
	compilers := source.(*compile.Source).Toolchain(c.device.Arch)
	if compilers == "" {
		return ""
	}
	return compilers + "\n" + driver.Identity()
}

func (c *context) Restore(source device.Source, saved []byte) (device.Program, error) {
	artefact, err := compile.Restore(saved)
	if err != nil {
		return nil, err
	}
	return c.load(source.(*compile.Source), artefact)
}

func (m *module) Save() ([]byte, error) { return m.artefact.Save() }
