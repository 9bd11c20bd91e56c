package cuda

import (
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func TestTheBuiltInKernelsAssembleAndNeedNoGuard(t *testing.T) {
	if _, err := (&Program{Source: "__global__ void k() {}", Options: Options{Target: "sm_90"}}).Build(""); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	fold, _, err := foldKernel(device.Max, reflect.Float32)
	must(t, err)
	compare, _, err := compareKernel()
	must(t, err)
	for _, source := range []device.Source{fold, compare} {
		a, err := source.(*compile.Source).Build(90, compile.ToRun)
		must(t, err)
		if k := a.Kernels[0]; a.Cubin == nil || k.Params[1].Writing != abi.NeverWritten {
			t.Errorf("kernel %s has %d bytes of code, and the parameters %+v", k.Name, len(a.Cubin), k.Params)
		}
	}
}

// Only the driver has cudaGraphSetConditional, so it is replaced with a function that does nothing.
func TestALoopsConditionAssembles(t *testing.T) {
	if _, err := (&Program{Source: "__global__ void k() {}", Options: Options{Target: "sm_90"}}).Build(""); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	text := strings.NewReplacer(".extern .func", ".func", "value);", "value) { ret; }", "cudaGraphSetConditional", "ignore").Replace(conditionPTX)
	output, err := (&Program{PTX: text, Options: Options{Target: "sm_90"}}).Build("")
	must(t, err)
	if params := output.Kernels[0].Params; len(params) != 4 {
		t.Errorf("it has the parameters %+v", params)
	}
}
