package ops_test

import (
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/backends"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

// It takes 33 GiB.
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

		ops.Dot(c.g, value, x, x, c.on)
		expect(c, "Dot", value, (n-1)*n*(2*n-1)/6%(1<<32))
		other := data.New[uint32](n)
		ops.Filter(c.g, other, index, x, ops.GreaterOrEqual, 3, c.on)
		expect(c, "Filter's count", index, n-3)
		expect(c, "Filter", last(other, 5), n-2, n-1)

		runtime.Copy(c.g, other, x, c.on)
		runtime.Fill(c.g, other.Part(data.Span{To: 1}), n)
		ops.SortByKey(c.g, other, x, c.on)
		expect(c, "SortByKey", last(x, 2), n-1, 0)
		runtime.Free(c.g, other)

		runtime.Fill(c.g, last(x, 1), 1)
		runtime.Fill(c.g, x.Part(data.Span{To: 1}), n)
		ops.Sort(c.g, x, c.on)
		expect(c, "Sort", last(x, 2), n-1, n)
		runtime.Free(c.g, x)
		checkHugeMatrices(c)
	})
}

// checkHugeMatrices uses a matrix of ones whose last element is 2.
func checkHugeMatrices(c *trial[uint32]) {
	const rows, columns = 1<<16 + 1, 1 << 15
	filled := func(rows, columns int) data.Handle[uint32] {
		h := data.New[uint32](rows*columns, data.Shape(rows, columns))
		runtime.Fill(c.g, h, 1, c.on)
		return h
	}
	corner := func(h data.Handle[uint32]) data.Handle[uint32] {
		return h.Part(data.Span{From: h.Size(0) - 1, To: h.Size(0)}, data.Span{From: h.Size(1) - 1, To: h.Size(1)})
	}
	a, transposed := filled(rows, columns), filled(columns, rows)
	runtime.Fill(c.g, corner(a), 2, c.on)
	ops.Transpose(c.g, transposed, a, c.on)
	expect(c, "Transpose", corner(transposed), 2)
	vector, product := filled(rows, 1), filled(rows, 16)
	ops.MatVec(c.g, vector, a, filled(columns, 1), c.on)
	expect(c, "MatVec", corner(vector), columns+1)
	ops.MatMul(c.g, product, a, filled(columns, 16), c.on)
	expect(c, "MatMul", corner(product), columns+1)
}
