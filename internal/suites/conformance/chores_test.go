package conformance

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func checkChores(t *testing.T, r rig, device string) {
	const n = 33
	r = r.restart(t, runtime.Config{})
	on := runtime.On(device)
	succeed(t, r.rt.Prepare(t.Context(), r.update, on))

	g, got := r.rt.Group(t.Context()), make([]uint32, n)
	x, y := data.Temp[uint32](n), data.Temp[uint32](n)
	runtime.Fill(g, x, 0x01020304, on)
	runtime.Copy(g, y, x)
	runtime.Fill(g, x, 1)
	runtime.Submit(g, r.update, updateArgs{0, x.In(), y.InOut()}, on)
	runtime.Copy(g, data.Wrap(got), y)
	succeed(t, g.Wait())
	same(t, "the result", got, slices.Repeat([]uint32{3*0x01020304 + 1}, n))
	copied(t, g.Stats(), device+" host 1")

	g = r.rt.Group(t.Context())
	wide, odd := make([]float64, n), make([]uint8, n)
	runtime.Fill(g, data.Wrap(wide), 0.1, on)
	runtime.Fill(g, data.Wrap(odd), 7, on)
	succeed(t, g.Wait())
	same(t, "a value of two words", wide, slices.Repeat([]float64{0.1}, n))
	same(t, "a length that is not whole words", odd, slices.Repeat([]uint8{7}, n))

	g, held := r.rt.Group(t.Context()), data.Clone(counting(1, n))
	runtime.Prefetch(g, held, on)
	succeed(t, g.Wait())
	copied(t, g.Stats(), "host "+device+" 1")
	runtime.Submit(g, r.update, updateArgs{0, held.In(), held.InOut()}, on)
	runtime.WontUse(g, held)
	succeed(t, runtime.Read(g, held, got))
	runtime.Submit(g, r.update, updateArgs{0, held.In(), held.InOut()}, on)
	succeed(t, g.Wait())
	copied(t, g.Stats(), "host "+device+" 2", device+" host 1")
}

func checkScratch(t *testing.T, r rig, device string) {
	const n, tasks = 5, 200
	r = r.restart(t, limited(3*n))
	g, got, spare := r.rt.Group(t.Context()), make([]uint32, n), data.NewScratch[uint32](n)
	ones, sum := data.Wrap(slices.Repeat([]uint32{1}, n)), data.Wrap(got)
	for range tasks {
		runtime.Submit(g, r.add, addArgs{ones.In(), spare, sum.Commute()}, runtime.On(device))
	}
	succeed(t, g.Wait())
	same(t, "the sum", got, slices.Repeat([]uint32{tasks}, n))
	copied(t, g.Stats(), "host "+device+" 2", device+" host 1")
}
