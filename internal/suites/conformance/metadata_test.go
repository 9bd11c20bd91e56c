package conformance

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/runtime"
)

// tellsQualifiers reports whether a device's kernels are in a language with const and signed types.
func (r rig) tellsQualifiers(device string) bool {
	return r.sources.cxx != "" || strings.HasPrefix(device, "opencl")
}

func checkMetadata(t *testing.T, r rig, device string) {
	reports, err := r.rt.Inspect(t.Context(), r.update, runtime.On(device))
	succeed(t, err)
	if len(reports) != 1 || reports[0].Device != device || len(reports[0].Kernels) != 1 || len(reports[0].Kernels[0].Params) != 3 {
		t.Fatalf("the reports are %+v", reports)
	}
	info := reports[0].Kernels[0]
	k, in, x := info.Params[0], info.Params[1], info.Params[2]
	if info.Name != "update" || info.MaxGroup.Value < 1 || info.RequiredGroup != kernel.Known([3]int{}) ||
		info.Registers.Known != strings.HasPrefix(device, "cuda") || k.Kind.Value != kernel.Scalar || k.Size.Value != 4 {
		t.Errorf("the kernel is %+v", info)
	}
	if r.tellsQualifiers(device) && (k.Name.Value != "k" || in.Kind.Value != kernel.Global || in.Align.Value != 4 ||
		in.Const != kernel.Known(true) || x.Const != kernel.Known(false)) {
		t.Errorf("the parameters are %+v", info.Params)
	}
}
