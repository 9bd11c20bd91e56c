package cuda

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

// The driver's calls are those that two cards get, but for enabling access between them.
func TestGPUOpenedTwiceCopiesDirectly(t *testing.T) {
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	card := firstGPU(t)
	backend.Devices = func() ([]device.Device, error) { return []device.Device{card, card}, nil }
	type args struct{ X data.InOut[uint32] }
	step := codelet.New("step", Kernel[args]{
		Name: "step", Source: "__global__ void step(unsigned *x) { unsigned &v = x[blockIdx.x * blockDim.x + threadIdx.x]; v = 3 * v + 1; }",
	})
	rt, err := runtime.New(runtime.Config{})
	must(t, err)
	defer rt.Close()

	const side = 32
	got, release, err := runtime.PageLocked[uint32](rt, side*side*side)
	must(t, err)
	for i := range got {
		got[i] = uint32(i)
	}
	want, g := slices.Clone(got), rt.Group(t.Context())
	x := data.Wrap(got, data.Shape(side, side, side))
	for i, span := range []data.Span{{To: side}, {To: side}, {From: 3, To: 20}, {From: 10, To: side}, {To: side}} {
		runtime.Submit(g, step, args{x.Part(span, span, span).InOut()}, runtime.On([]string{"cuda0", "cuda1"}[i%2]))
		for at := range want {
			if point := []int{at / side / side, at / side % side, at % side}; slices.Min(point) >= span.From && slices.Max(point) < span.To {
				want[at] = 3*want[at] + 1
			}
		}
	}
	must(t, g.Wait())
	if !slices.Equal(got, want) {
		t.Error("the result is wrong")
	}
	stats := rt.Stats()
	var links []string
	for _, link := range stats.Links {
		if link.From != link.To {
			links = append(links, link.From+" "+link.To)
		}
	}
	if !slices.Equal(links, []string{"cuda0 cuda1", "cuda0 host", "cuda1 cuda0", "host cuda0"}) || len(stats.Warnings) > 0 {
		t.Errorf("the statistics are\n%v", stats)
	}
	if len(registered.blocks) != 1 {
		t.Errorf("two devices made %d registrations of one slice", len(registered.blocks))
	}
	if release(); len(registered.blocks) != 0 {
		t.Error("the slice is still registered after its release")
	}
}
