package cuda

import (
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func TestTheBuiltInKernelsAssemble(t *testing.T) {
	if _, err := (&Program{Source: "__global__ void k() {}", Options: Options{Target: "sm_90"}}).Build(""); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	store := storeProgram()
	store.Options.Target = "sm_90"
	if built, err := store.Build(""); err != nil || len(built.Kernels[0].Params) != 3+storedAtOnce {
		t.Errorf("the kernel that stores tables: %v", err)
	}
	if built, err := (&Program{PTX: moversText(), Options: Options{Target: "sm_90"}}).Build(""); err != nil || len(built.Kernels[0].Params) != len(moverParamSizes) {
		t.Errorf("the movers: %v", err)
	}
	for elem := range foldTypes {
		for _, op := range []device.FoldOp{device.Sum, device.Min, device.Max} {
			program, err := foldProgram(op, elem)
			if err != nil {
				t.Fatal(err)
			}
			program.Options.Target = "sm_90"
			if built, err := program.Build(""); err != nil || len(built.Kernels[0].Params) != 2 {
				t.Errorf("%s of %v: %+v, %v", op, elem, built, err)
			}
		}
	}
}
