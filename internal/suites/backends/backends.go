// Package backends runs a test of Go kernels on each back end that the machine has.
package backends

import (
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// Rig is a runtime that has the CPU and one back end.
type Rig struct {
	*testing.T
	Runtime *runtime.Runtime
	// Backend is for runtime.On.
	Backend string
	// Simulated says that it is Oclgrind, which needs small data, and Emulated that it is that or PoCL, which compile slowly.
	Simulated, Emulated bool
}

var machines = []struct {
	name, backend, icd string
	driver             testenv.Driver
}{
	{name: "cpu", backend: "cpu"},
	{name: "pocl", backend: "opencl", icd: "libpocl.so.2", driver: testenv.PoCL},
	{name: "oclgrind", backend: "opencl", icd: testenv.OclgrindLibrary, driver: testenv.Oclgrind},
	{name: "nvidia-opencl", backend: "opencl", icd: "libnvidia-opencl.so.1", driver: testenv.NVIDIAOpenCL},
	{name: "cuda", backend: "cuda", driver: testenv.CUDA},
}

// probe is a codelet for which the runtime lists every device.
var probe = codelet.New("probe", opencl.Kernel[struct{}]{Name: "k", Source: "k"}, cuda.Kernel[struct{}]{Name: "k", Source: "k"})

// Each runs a test on each. Oclgrind's race detector is on.
func Each(t *testing.T, test func(Rig)) {
	for _, machine := range machines {
		t.Run(machine.name, func(t *testing.T) {
			if machine.icd != "" {
				inChild, output := testenv.Child(t, append(testenv.OnlyICD(t, machine.icd), "OCLGRIND_DATA_RACES=1")...)
				if strings.Contains(output, "Kernel: ") {
					t.Errorf("Oclgrind reports:\n%.4000s", output)
				}
				if !inChild {
					return
				}
			}
			rt, err := runtime.New(runtime.Config{Devices: slices.Compact([]string{"cpu", machine.backend})})
			if err != nil {
				t.Fatal(err)
			}
			defer rt.Close()
			for _, d := range rt.Devices(probe) {
				if machine.backend != "cpu" && strings.HasPrefix(d.Name, machine.backend) && d.Err != nil {
					machine.driver.Missing(t, d.Err)
				}
			}
			simulated := machine.driver == testenv.Oclgrind
			test(Rig{T: t, Runtime: rt, Backend: machine.backend, Simulated: simulated, Emulated: simulated || machine.driver == testenv.PoCL})
		})
	}
}

// Size shrinks a size for the simulator.
func (r Rig) Size(n int) int {
	if r.Simulated {
		return n/200 + 3
	}
	return n
}
