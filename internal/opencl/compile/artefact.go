package compile

import (
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// Artefact is a built program, and what is known about it.
type Artefact struct {
	// Handle is the driver's program, which the caller releases.
	Handle driver.Program
	manifest
}

// Kernel finds a kernel by its name in the source, or by the driver's.
func (a *Artefact) Kernel(name string) (*Kernel, error) {
	var names []string
	for i := range a.Kernels {
		k := &a.Kernels[i]
		if k.Name == name || k.Symbol() == name {
			return k, nil
		}
		names = append(names, k.Name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the program has no kernel %q: none of its functions is declared __kernel", name)
	}
	return nil, fmt.Errorf("the program has no kernel %q: it has %s", name, strings.Join(names, ", "))
}

// Save returns the artefact as an encoded [Binary].
func (a *Artefact) Save() ([]byte, error) {
	code, err := a.Handle.Binary()
	if err != nil {
		return nil, err
	}
	return Binary{a.manifest, code}.Encode()
}

func (c *Compiler) load(saved *Binary) (driver.Program, error) {
	if own := identify(c.device); saved.Device != own {
		return driver.Program{}, fmt.Errorf("the %s was built for %v, not for %v: build it again", saved.Stage, saved.Device, own)
	}
	handle, err := c.context.LoadProgram(saved.Code)
	if err != nil {
		return driver.Program{}, fmt.Errorf("the driver cannot load the %s: %w", saved.Stage, err)
	}
	return handle, nil
}

func (c *Compiler) restore(saved *Binary) (*Artefact, error) {
	handle, err := c.load(saved)
	if err != nil {
		return nil, err
	}
	flags, err := saved.Options.flagsFor(c.device)
	if err == nil {
		err = handle.Build(commandLine([]string{argInfoFlag}, withoutStickyFlags(flags)))
	}
	if err != nil {
		log, _ := handle.Log() // the status says enough without it
		handle.Release()
		return nil, c.buildError(err, log)
	}
	return &Artefact{Handle: handle, manifest: saved.manifest}, nil
}
