package ops

import (
	"math"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/runtime"
)

// Comparison is one of Go's operators, with an element on its left. As in Go, a NaN passes only NotEqual.
type Comparison uint8

// The comparisons.
const (
	Less Comparison = iota + 1
	LessOrEqual
	Equal
	NotEqual
	GreaterOrEqual
	Greater
)

// Filter copies the elements of src that pass a comparison with a value to the start of dst, in their order, and sets count to their number.
// dst must be as long as src, and be other data. Its elements from count on are unspecified.
func Filter[T Number](g *runtime.Group, dst data.Handle[T], count data.Handle[int], src data.Handle[T], is Comparison, value T, options ...runtime.Option) runtime.Task {
	c := begin(g, "Filter", options, untyped(dst), untyped(count))
	c.need(is >= Less && is <= Greater, "there is no comparison %d: use one such as ops.Less", is)
	return filterAny(c, dst, count, src, test[T]{keep: none[bool](), is: is, value: value})
}

// FilterBy is [Filter] for the elements whose place in keep is true. A kernel of your own can so apply any test.
func FilterBy[T Number](g *runtime.Group, dst data.Handle[T], count data.Handle[int], src data.Handle[T], keep data.Handle[bool], options ...runtime.Option) runtime.Task {
	c := begin(g, "FilterBy", options, untyped(dst), untyped(count))
	c.needSameLength(untyped(src), untyped(keep))
	return filterAny(c, dst, count, src, test[T]{keep: keep})
}

// test is keep if that has elements, and otherwise a comparison.
type test[T Number] struct {
	keep  data.Handle[bool]
	is    Comparison
	value T
}

func filterAny[T Number](c *call, dst data.Handle[T], count data.Handle[int], src data.Handle[T], t test[T]) runtime.Task {
	c.needSameLength(untyped(dst), untyped(src))
	c.needOneElement(untyped(count))
	c.needApart(untyped(dst), untyped(src))
	apply := filter[uint64, T]
	if isNarrow[T]() {
		apply = filter[uint32, T]
	}
	return c.run(func() { apply(c, dst, count, src, t) })
}

func filter[B kernels.Bits, T Number](c *call, dst data.Handle[T], count data.Handle[int], src data.Handle[T], t test[T]) {
	args := kernels.FilterArgs[B]{
		Keep: input[bool](c, t.keep).In(), Order: ascending[B, T](),
		From: input[B](c, src).In(), To: output[B](c, dst).Out(), Count: count.Out(), Before: data.NewScratch[int](kernels.Tiles(src.Len()) + 1),
	}
	low, high := passingKeys(args.Order, t.is, t.value)
	isEmpty := low > high
	args.Low, args.Span = low, high-low // which for an empty range is every key
	if isEmpty != (t.is == NotEqual) {
		args.Outside = 1
	}
	submit(c, "", args, kernels.Filter[B], kernels.FilterOnCores[B])
}

// passingKeys returns the range of the plain keys that pass a comparison with a value, or that fail NotEqual. An empty one has low one above high.
func passingKeys[B kernels.Bits, T Number](order kernels.Order[B], is Comparison, value T) (low, high B) {
	keyOf := func(x T) B { return order.PlainKey(valueAs[B](x)) }
	// Numbers have the keys from least to greatest, and those that equal the value from first to last.
	least, greatest := B(0), ^B(0)
	first, last := keyOf(value), keyOf(value)
	if isFloat[T]() {
		least, greatest = keyOf(T(math.Inf(-1))), keyOf(T(math.Inf(1)))
	}
	if isFloat[T]() && value == 0 {
		first, last = keyOf(0)-1, keyOf(0)
	}
	switch {
	case first < least, last > greatest, is == Less && first == least, is == Greater && last == greatest:
		return 1, 0
	case is == Less:
		return least, first - 1
	case is == LessOrEqual:
		return least, last
	case is == GreaterOrEqual:
		return first, greatest
	case is == Greater:
		return last + 1, greatest
	}
	return first, last
}
