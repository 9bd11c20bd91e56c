// Package cudatext compiles the CUDA side of kernels that were written in Go, on a machine that has NVRTC and no card.
package cudatext

import (
	"errors"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// architecture is an H100's.
const architecture = 90

// Compile builds a codelet's translated kernels as a card would, and checks the parameters of their entries. It returns the
// PTX of each Device program, followed by that of its Aliased one if it has one. A refusal by NVRTC is a *codelet.BuildError.
func Compile(c codelet.Any) (ptx []string, err error) {
	opened := spec.Open(c)
	if opened.Err != nil {
		return nil, opened.Err
	}
	for _, impl := range opened.Kernels {
		t, translated := impl.Source.(*gokernel.Translation)
		if !translated || impl.Backend.Name != device.CUDA {
			continue
		}
		text, err := build(t, &t.Device, t.DeviceSource)
		ptx = append(ptx, text)
		if err == nil && t.HasAliased() {
			text, err = build(t, &t.Aliased, t.AliasedSource)
			ptx = append(ptx, text)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(ptx) == 0 {
		return nil, errors.New("the codelet has no translated kernel for CUDA")
	}
	return ptx, nil
}

func build(t *gokernel.Translation, p *gokernel.Program, makeSource func() (device.Source, error)) (ptx string, err error) {
	source, err := makeSource()
	if err != nil {
		return "", err
	}
	artefact, err := source.(*compile.Source).Build(architecture, compile.ToKeep)
	if err != nil {
		return "", err
	}
	for _, launch := range p.Launches {
		entry, err := artefact.Kernel(launch.Entry)
		if err == nil {
			err = t.CheckParams(p, launch.Entry, entry.Params)
		}
		if err != nil {
			return "", err
		}
	}
	return artefact.PTX, nil
}
