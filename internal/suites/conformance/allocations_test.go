//go:build !race

// The race detector empties sync.Pools at random.

package conformance

import (
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestADeviceTaskAllocatesAtMostOnce(t *testing.T) {
	for _, m := range []machine{onePoCL, nvidiaOpenCL, cudaPTX} {
		m.run(t, func(t *testing.T, r rig) {
			const tasks = 4000
			g, in, x := r.rt.Group(t.Context()), data.CloneValue(uint32(1)), data.CloneValue(uint32(0))
			perRun := testing.AllocsPerRun(2, func() {
				for range tasks {
					runtime.Submit(g, r.update, updateArgs{1, in.In(), x.InOut()}, runtime.On(r.devices[0]))
				}
				succeed(t, g.Wait())
			})
			if perRun > tasks {
				t.Errorf("%d tasks made %v allocations", tasks, perRun)
			}
		})
	}
}
