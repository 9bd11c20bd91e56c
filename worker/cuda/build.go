package cuda

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
)

// Output is a built program. Its report lists every kernel, sorted by name.
type Output struct {
	_ struct{}
	// Report has the log, and lists the Kernels.
	kernel.Report
	// Binary is what [Program.Binaries] takes: a cubin, or the PTX for a compute_
	// target. Compile gives a cubin or LTO-IR for C++, PTX for IR and PTX, and an
	// archive for several parts. All but PTX end in a checksum. It is nil if only
	// the syntax was checked.
	Binary []byte
	// PTX is empty if the program was linked from several parts, or came without it.
	PTX string
}

// Build compiles and links the program for a device, such as "cuda1". An empty
// name means Options.Target, which needs no GPU or driver, or else the first
// device. It needs no runtime, and never uses the disk cache.
//
// A program that a compiler refuses gives a *codelet.BuildError, which has the log.
func (p *Program) Build(device string) (*Output, error) { return p.output(device, compile.ToKeep) }

// Compile is Build, but stops before linking. Its Binary is relocatable: it
// need have no kernel, and may use what another part of a later program defines.
func (p *Program) Compile(device string) (*Output, error) { return p.output(device, compile.ToLink) }

func (p *Program) output(name string, goal compile.Goal) (*Output, error) {
	if p == nil {
		return nil, errors.New("starling: the CUDA program is nil")
	}
	source, err := p.read()
	if err != nil {
		return nil, fmt.Errorf("starling: CUDA program: %w", err)
	}
	arch := 0
	if name != "" || p.Options.Target == "" {
		name = cmp.Or(name, device.CUDA+"0")
		if arch, err = architectureOf(name); err != nil {
			return nil, fmt.Errorf("starling: %w", err)
		}
	}
	artefact, err := source.Build(arch, goal)
	if err != nil {
		return nil, fmt.Errorf("starling: %w", err)
	}
	report := kernel.Report{Device: cmp.Or(name, p.Options.Target), Log: artefact.Log, Kernels: make([]kernel.Info, len(artefact.Kernels))}
	for i := range artefact.Kernels {
		report.Kernels[i] = artefact.Kernels[i].Info()
	}
	return &Output{Report: report, Binary: artefact.Binary(), PTX: artefact.PTX}, nil
}

func architectureOf(name string) (int, error) {
	var index int
	if _, err := fmt.Sscanf(name, device.CUDA+"%d", &index); err != nil || index < 0 || name != fmt.Sprint(device.CUDA, index) {
		return 0, fmt.Errorf("%q is not the name of a CUDA device, such as cuda0: an architecture goes in Options.Target", name)
	}
	found, err := devices()
	if err != nil {
		return 0, fmt.Errorf("there is no device %s, and only a target such as sm_90 builds without one: %w", name, err)
	}
	if index >= len(found) {
		return 0, fmt.Errorf("there is no device %s: the last is %s%d", name, device.CUDA, len(found)-1)
	}
	return found[index].(*physicalDevice).Arch, nil
}
