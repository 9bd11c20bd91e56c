package ops_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/backends"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

type celsius float32

func TestOperationsAgreeWithGo(t *testing.T) {
	backends.Each(t, func(r backends.Rig) {
		checkType[float32](r)
		if r.Emulated && !testenv.Long() {
			return // each type takes them a dozen builds
		}
		checkType[float64](r)
		checkType[int32](r)
		checkType[uint32](r)
		checkType[int](r)
		checkType[uint64](r)
		checkType[celsius](r)
	})
}

// trial is one size of one type on one back end.
type trial[T ops.Number] struct {
	*testing.T
	g      *runtime.Group
	on     runtime.Option
	n      int
	random *rand.Rand
	// gaps puts each vector in a matrix, as a tile.
	gaps   bool
	onCUDA bool
}

func checkType[T ops.Number](r backends.Rig) {
	sizes := []int{0, 1, 251, 257, 3328, 3329, 100003}
	if r.Simulated {
		sizes = []int{251, 3331}
	}
	for i, n := range sizes {
		r.Run(fmt.Sprintf("%T/%d", T(0), n), func(t *testing.T) {
			c := &trial[T]{T: t, g: r.Runtime.Group(t.Context()), on: runtime.On(r.Backend), n: n, random: rand.New(rand.NewPCG(uint64(n), 2)), gaps: i%2 == 0}
			c.onCUDA = r.Backend == "cuda"
			c.sums()
			c.extremes()
			c.filters(r.Simulated)
			c.histograms()
			c.sorts()
			c.topK()
			c.matrices(r.Simulated)
		})
	}
}

func isFloat[T ops.Number]() bool { return T(1)/2 != 0 }

// awkward returns numbers of every size, with ties, both zeros and the type's extremes, and perhaps with NaNs.
func (c *trial[T]) awkward(nans bool) []T {
	special := []T{0, 1, 2, 3}
	for _, bits := range []uint64{1<<31 - 1, 1 << 31, 1<<63 - 1, 1 << 63, 1<<64 - 1} {
		special = append(special, T(bits))
	}
	if isFloat[T]() {
		special = append(special, T(math.Copysign(0, -1)), T(math.Inf(1)), T(math.Inf(-1)), T(math.Float32frombits(1)))
	}
	if isFloat[T]() && nans {
		special = append(special, T(math.NaN()), T(-math.NaN()))
	}
	values := make([]T, c.n)
	for i := range values {
		values[i] = T(c.random.Int64()>>c.random.IntN(64)) - T(c.random.Int32()>>c.random.IntN(32))
		if c.random.IntN(4) == 0 {
			values[i] = special[c.random.IntN(len(special))]
		}
	}
	return values
}

// summable returns numbers whose sums and products do not depend on their order.
func (c *trial[T]) summable(n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(c.random.Int64())
		if isFloat[T]() {
			values[i] = T(c.random.IntN(13) - 5)
		}
	}
	return values
}

// vector returns data with some contents.
func vector[E any, T ops.Number](c *trial[T], contents []E) data.Handle[E] {
	if !c.gaps {
		return data.Clone(contents)
	}
	return matrix(c, contents, len(contents), 1)
}

func matrix[E any, T ops.Number](c *trial[T], contents []E, rows, columns int) data.Handle[E] {
	if !c.gaps {
		return data.Clone(contents, data.Shape(rows, columns))
	}
	h := data.New[E]((rows+1)*(columns+3), data.Shape(rows+1, columns+3)).Part(data.Span{From: 1, To: rows + 1}, data.Span{From: 1, To: columns + 1})
	if err := runtime.Write(c.g, h, contents); err != nil {
		c.Fatal(err)
	}
	return h
}

func blank[E any, T ops.Number](c *trial[T], n int) data.Handle[E] { return vector(c, make([]E, n)) }

// expect compares the start of some data. It tells the zeros apart, and takes all NaNs for the same.
func expect[E, T ops.Number](c *trial[T], what string, h data.Handle[E], want ...E) {
	c.Helper()
	expectAlike(c, what, h, want, func(got, want E) bool { return want != 0 || math.Signbit(float64(got)) == math.Signbit(float64(want)) })
}

// expectProduct is expect, except on CUDA, where cuBLAS's sums need not start from 0, and so may be -0.
func expectProduct[T ops.Number](c *trial[T], what string, h data.Handle[T], want []T) {
	c.Helper()
	if !c.onCUDA {
		expect(c, what, h, want...)
		return
	}
	expectAlike(c, what, h, want, func(_, _ T) bool { return true })
}

// expectAlike fails unless the elements compare as equal, and pass a further test.
func expectAlike[E, T ops.Number](c *trial[T], what string, h data.Handle[E], want []E, alike func(got, want E) bool) {
	c.Helper()
	got := make([]E, h.Len())
	if err := cmp.Or(runtime.Read(c.g, h, got), c.g.Wait()); err != nil {
		c.Fatalf("%s: %v", what, err)
	}
	for i, w := range want {
		if g := got[i]; cmp.Compare(g, w) != 0 || !alike(g, w) {
			c.Fatalf("%s: element %d is %v, want %v", what, i, g, w)
		}
	}
}

func (c *trial[T]) sums() {
	x, y := c.summable(c.n), c.summable(c.n)
	var sum, dot T
	before := make([]T, c.n+1)
	for i := range x {
		sum += x[i]
		dot += x[i] * y[i]
		before[i+1] = sum
	}
	hx, result, scanned := vector(c, x), data.New[T](1), blank[T](c, c.n)
	ops.Sum(c.g, result, hx, c.on)
	expect(c, "Sum", result, sum)
	ops.Dot(c.g, result, hx, vector(c, y), c.on)
	expect(c, "Dot", result, dot)
	ops.Scan(c.g, scanned, hx, c.on)
	expect(c, "Scan", scanned, before[:c.n]...)
	ops.CumSum(c.g, hx, hx, c.on)
	expect(c, "CumSum in place", hx, before[1:]...)
}

func (c *trial[T]) extremes() {
	if c.n == 0 {
		return
	}
	zeros := make([]T, c.n)
	zeros[c.n/2] = -zeros[0]
	value, index := data.New[T](1), data.New[int](1)
	for _, x := range [][]T{c.awkward(false), c.awkward(true), zeros} {
		placeOf := func(want T) int {
			return slices.IndexFunc(x, func(v T) bool { return fmt.Sprint(v) == fmt.Sprint(want) })
		}
		ops.Min(c.g, value, index, vector(c, x), c.on)
		expect(c, "Min", value, slices.Min(x))
		expect(c, "Min's index", index, placeOf(slices.Min(x)))
		ops.Max(c.g, value, index, vector(c, x), c.on)
		expect(c, "Max", value, slices.Max(x))
		expect(c, "Max's index", index, placeOf(slices.Max(x)))
	}
}

func (c *trial[T]) filters(fewer bool) {
	x := c.awkward(true)
	hx, kept, count := vector(c, x), blank[T](c, c.n), data.New[int](1)
	keep := make([]bool, c.n)
	check := func(what string) {
		var want []T
		for i, v := range x {
			if keep[i] {
				want = append(want, v)
			}
		}
		expect(c, what+"'s count", count, len(want))
		expect(c, what, kept, want...)
	}
	for i := range keep {
		keep[i] = c.random.IntN(3) == 0
	}
	ops.FilterBy(c.g, kept, count, hx, vector(c, keep), c.on)
	check("FilterBy")
	if fewer || c.n == 0 {
		return
	}
	others := slices.DeleteFunc(slices.Clone(x), func(v T) bool { return math.IsNaN(float64(v)) })
	for _, value := range append([]T{0, slices.Max(x)}, slices.Min(append(others, 1)), slices.Max(append(others, 1))) {
		for is := ops.Less; is <= ops.Greater; is++ {
			for i, v := range x {
				keep[i] = [...]bool{v < value, v <= value, v == value, v != value, v >= value, v > value}[is-ops.Less]
			}
			ops.Filter(c.g, kept, count, hx, is, value, c.on)
			check(fmt.Sprint("Filter ", is, " of ", value))
		}
	}
}

func (c *trial[T]) histograms() {
	x := c.awkward(true)
	low := min(T(2)-T(c.n%7+3), 2) // below 0 if the type has a sign
	for _, shape := range []struct {
		bins  int
		width T
	}{{7, 1}, {4096, 3}, {4099, 1000}} {
		want := make([]int, shape.bins)
		for _, v := range x {
			if v >= low && v < low+T(shape.bins)*shape.width {
				want[int((v-low)/shape.width)]++
			}
		}
		bins := vector(c, slices.Repeat([]int{9}, shape.bins))
		ops.Histogram(c.g, bins, vector(c, x), low, shape.width, c.on)
		expect(c, "Histogram", bins, want...)
	}
}

// order returns the indices of x, stably sorted by its elements, and those elements. sign is -1 for the descending order.
func order[T ops.Number](x []T, sign int) (indices []int, sorted []T) {
	for i := range x {
		indices = append(indices, i)
	}
	slices.SortStableFunc(indices, func(i, j int) int { return sign * cmp.Compare(x[i], x[j]) })
	for _, i := range indices {
		sorted = append(sorted, x[i])
	}
	return indices, sorted
}

func (c *trial[T]) sorts() {
	x := c.awkward(true)
	indices, sorted := order(x, 1)
	keys := vector(c, x)
	ops.Sort(c.g, keys, c.on)
	expect(c, "Sort", keys, sorted...)

	unsorted, _ := order(make([]T, c.n), 1)
	keys, values := vector(c, x), vector(c, unsorted)
	ops.SortByKey(c.g, keys, values, c.on)
	expect(c, "SortByKey's keys", keys, sorted...)
	expect(c, "SortByKey's values", values, indices...)
}

func (c *trial[T]) topK() {
	hill := make([]T, c.n) // most of whose blocks have none of the greatest
	for i := range hill {
		hill[i] = T(min(i, c.n-i) / 3)
	}
	c.topKOf(hill)
	c.topKOf(c.awkward(true))
}

func (c *trial[T]) topKOf(x []T) {
	indices, sorted := order(x, -1)
	for _, k := range slices.Compact([]int{0, min(c.n, 10), c.n / 2, c.n}) {
		values, places := blank[T](c, k), blank[int](c, k)
		ops.TopK(c.g, values, places, vector(c, x), c.on)
		expect(c, "TopK's values", values, sorted[:k]...)
		expect(c, "TopK's indices", places, indices[:k]...)
	}
}

func (c *trial[T]) matrices(smaller bool) {
	if smaller {
		c.products(67, c.n%37, 13)
	} else {
		c.products(c.n%601, c.n%37, c.n%541)
	}
	c.products(c.n%5, c.n%1000, 3)
	c.products(c.n%301, 2, 2)
	c.products(2, c.n%23, 13)
	switch { // these cut their sums into parts
	case c.n > 100000:
		c.products(3, c.n, 13)
		c.products(17, c.n/50, 131)
	case c.n > 3000 && smaller:
		c.products(13, 521, 13)
		c.products(2, 4099, 1)
	}
}

func (c *trial[T]) products(rows, inner, columns int) {
	a, b := c.summable(rows*inner), c.summable(inner*columns)
	transposed, product, ofVector := make([]T, len(a)), make([]T, rows*columns), make([]T, rows)
	x := c.summable(inner)
	for y := range rows {
		for k, v := range a[y*inner:][:inner] {
			transposed[k*rows+y] = v
			ofVector[y] += v * x[k]
			for column := range columns {
				product[y*columns+column] += v * b[k*columns+column]
			}
		}
	}
	ha, result := matrix(c, a, rows, inner), matrix(c, make([]T, len(a)), inner, rows)
	ops.Transpose(c.g, result, ha, c.on)
	expect(c, "Transpose", result, transposed...)
	result = matrix(c, c.summable(len(product)), rows, columns)
	ops.MatMul(c.g, result, ha, matrix(c, b, inner, columns), c.on)
	expectProduct(c, "MatMul", result, product)
	result = vector(c, c.summable(rows))
	ops.MatVec(c.g, result, ha, vector(c, x), c.on)
	expectProduct(c, "MatVec", result, ofVector)
}

func TestTopKOfManyStripesKeepsTheEarliestOfEqualElements(t *testing.T) {
	const n, k = 1_000_003, 301
	x, want := make([]int32, n), make([]int, k)
	for i := range x {
		x[i] = int32(i % 100_003) // which rises, so that every element enters a heap
	}
	for i := range want {
		want[i] = 100_002 - i/10 + i%10*100_003
	}
	want = slices.DeleteFunc(want, func(at int) bool { return at >= n })
	g, got := onCores(t).Group(t.Context()), make([]int, len(want))
	ops.TopK(g, data.Temp[int32](len(got)), data.Wrap(got), data.Wrap(x))
	if err := g.Wait(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", err, got, want)
	}
}
