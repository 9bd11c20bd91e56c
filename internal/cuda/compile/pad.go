package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/ptx"
)

// Padded is a program for running one kernel of another with more threads than its range has. See [ptx.Padded].
type Padded struct {
	// Artefact has the code and the constants, and describes no kernel.
	*Artefact
	AnyGrid bool
}

// Pad assembles the padded variant of a kernel of a, which Build made of s for the same device.
// The error completes a sentence about why the kernel has no such variant.
func (s *Source) Pad(a *Artefact, symbol string, device int) (Padded, error) {
	if a.PTX == "" {
		return Padded{}, errors.New("its program has no PTX, being a binary or linked from parts")
	}
	padded, err := ptx.Pad(a.PTX, symbol)
	if err != nil {
		return Padded{}, err
	}
	b, err := s.newBuild(device, ToRun)
	if err != nil {
		return Padded{}, err
	}
	whole, err := b.assemble(fromPTX("the padded kernel", padded.Text))
	if err != nil {
		return Padded{}, fmt.Errorf("its padded variant did not assemble: %w", err)
	}
	variant := &Artefact{PTX: padded.Text, PTXVersion: a.PTXVersion, Constants: a.Constants}
	if whole.module == nil {
		return Padded{variant, padded.AnyGrid}, nil
	}
	for _, wanted := range a.Constants {
		if !slices.ContainsFunc(whole.module.Constants, func(c cubin.Constant) bool { return c.Symbol == wanted.Symbol }) {
			return Padded{}, fmt.Errorf("the linker drops the constant %s from its padded variant", wanted.Name)
		}
	}
	variant.Cubin = whole.Code
	return Padded{variant, padded.AnyGrid}, nil
}
