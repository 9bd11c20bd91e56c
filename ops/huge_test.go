package ops_test

import (
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/backends"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

// It takes 17 GiB.
func TestMoreElementsThanAnInt32Counts(t *testing.T) {
	if !testenv.Long() {
		t.Skip("it needs STARLING_TEST_LONG=1")
	}
	backends.Each(t, func(r backends.Rig) {
		if r.Emulated {
			r.Skip("its largest buffer is smaller")
		}
		const n = 1<<31 + 11
		c := &trial[uint32]{T: r.T, g: r.Runtime.Group(r.Context()), on: runtime.On(r.Backend)}
		x, value, index := data.New[uint32](n), data.New[uint32](1), data.New[int](1)
		last := func(h data.Handle[uint32], k int) data.Handle[uint32] { return h.Part(data.Span{From: n - k, To: n}) }
		runtime.Fill(c.g, x, 1)
		ops.Scan(c.g, x, x, c.on)
		expect(c, "Scan", last(x, 2), n-2, n-1)
		ops.Sum(c.g, value, x, c.on)
		expect(c, "Sum", value, n*(n-1)/2%(1<<32))
		ops.Max(c.g, value, index, x, c.on)
		expect(c, "Max", index, n-1)
		ops.TopK(c.g, value, index, x, c.on)
		expect(c, "TopK", index, n-1)
		bins := data.New[int](2)
		ops.Histogram(c.g, bins, x, 0, 1<<31+1, c.on)
		expect(c, "Histogram", bins, 1<<31+1, 10)

		runtime.Fill(c.g, x.Part(data.Span{To: 1}), n)
		ops.Sort(c.g, x, c.on)
		expect(c, "Sort", last(x, 2), n-1, n)
	})
}
