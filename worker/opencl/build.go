package opencl

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/opencl/compile"
)

// Output is the result of building a program for one device.
type Output struct {
	_ struct{}
	// Report lists the Kernels of an executable by name, and none of an object or a library.
	kernel.Report
	// Binary is the driver's binary, followed by a description and a checksum. That
	// of an object or a library includes its sources, for checking arguments after a link.
	Binary []byte
}

// Build makes an executable for a device, which is named as in a runtime, such
// as "opencl1", or is "" for the first. It needs no runtime and does not use the
// disk cache. A program that the compiler refuses gives a *codelet.BuildError.
func (p *Program) Build(device string) (*Output, error) { return p.output(device, compile.Executable) }

// Compile is like [Program.Build], but makes an object of p's source. p may have no Parts or Binaries.
func (p *Program) Compile(device string) (*Output, error) { return p.output(device, compile.Object) }

// Library is like [Program.Build], but makes a library, which may leave functions undefined.
func (p *Program) Library(device string) (*Output, error) { return p.output(device, compile.Library) }

func (p *Program) output(device string, target compile.Stage) (_ *Output, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("starling: %w", err)
		}
	}()
	source, err := p.read()
	switch {
	case err != nil:
		return nil, err
	case target == compile.Object && len(p.Parts)+len(p.Binaries) > 0:
		return nil, errors.New("an object is compiled from one source, with no Parts or Binaries: a library can hold those")
	case target == compile.Library && source.IsExecutable():
		return nil, compile.ErrLinksExecutable
	}
	d, name, err := findDevice(device)
	if err != nil {
		return nil, err
	}
	c, err := open(d)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	artefact, err := c.compiler.Build(source, target)
	if err != nil {
		return nil, err
	}
	defer artefact.Handle.Release()
	binary, err := artefact.Save()
	if err != nil {
		return nil, err
	}
	report := kernel.Report{Device: name, Log: artefact.Log, Kernels: make([]kernel.Info, len(artefact.Kernels))}
	for i := range artefact.Kernels {
		report.Kernels[i] = artefact.Kernels[i].Info()
	}
	return &Output{Report: report, Binary: binary}, nil
}
