package cuda

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

func TestGPUPacksAnUnalignedViewOnlyForVectorLoads(t *testing.T) {
	firstGPU(t)
	type args struct{ X data.InOut[uint32] }
	const index = "blockIdx.x * blockDim.x + threadIdx.x"
	for source, packs := range map[string]bool{
		"__global__ void bump(unsigned *x) { x[" + index + "]++; }": false,
		"__global__ void bump(unsigned *x) { unsigned i = " + index + "; if (i % 4) return;" +
			"uint4 v = ((uint4 *)x)[i / 4]; ((uint4 *)x)[i / 4] = make_uint4(v.x + 1, v.y + 1, v.z + 1, v.w + 1); }": true,
	} {
		rt, err := runtime.New(runtime.Config{})
		must(t, err)
		bump, got := codelet.New("bump", Kernel[args]{Name: "bump", Source: source}), make([]uint32, 12)
		g, x := rt.Group(t.Context()), data.Wrap(got)
		runtime.Submit(g, bump, args{x.InOut()})
		runtime.Submit(g, bump, args{x.Part(data.Span{From: 1, To: 9}).InOut()})
		must(t, g.Wait())
		if want := []uint32{1, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1}; !slices.Equal(got, want) {
			t.Errorf("%s gave %v", source, got)
		}
		if copied := slices.ContainsFunc(g.Stats().Links, func(l trace.LinkStats) bool { return l.From == l.To }); copied != packs {
			t.Errorf("%s has the statistics\n%v", source, g.Stats())
		}
		must(t, rt.Close())
	}
}
