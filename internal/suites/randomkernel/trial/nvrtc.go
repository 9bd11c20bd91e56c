package trial

import (
	"log"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/worker/cuda"
)

// compileOnly is the back end that needs no card.
const compileOnly = "nvrtc"

// nvrtcAbsence returns why nothing can be compiled for CUDA, or nil.
func nvrtcAbsence() error {
	_, err := (&cuda.Program{Source: "__global__ void empty() {}", Options: cuda.Options{Target: "sm_90"}}).Build("")
	return err
}

// compileForCUDA compiles a kernel's programs as the runtime would for an H100.
func compileForCUDA(implementations []*spec.Kernel) (outcome string) {
	outcome = Failed
	for _, k := range implementations {
		if k.Backend.Name != device.CUDA {
			continue
		}
		for _, source := range k.Source.(*gokernel.Translation).Sources() {
			if _, err := source.(*compile.Source).Build(90, compile.ToRun); err != nil {
				log.Print(err)
				return Failed
			}
			outcome = Agreed
		}
	}
	return outcome
}
