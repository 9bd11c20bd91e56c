package ops

import (
	"reflect"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops/internal/kernels"
	"github.com/starling-go/starling/runtime"
)

// Sort sorts x in ascending order. As in slices.Sort, NaNs come first. While it runs, it takes as much memory again as x.
func Sort[T Number](g *runtime.Group, x data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "Sort", options, untyped(x))
	return c.run(func() { sortByKey(c, x, none[uint32]()) })
}

// SortByKey is [Sort] for keys, and moves each of the values with its key. It is stable: keys that
// cmp.Compare finds equal keep their order. To sort anything else, sort its indices as the values.
func SortByKey[K, V Number](g *runtime.Group, keys data.Handle[K], values data.Handle[V], options ...runtime.Option) runtime.Task {
	c := begin(g, "SortByKey", options, untyped(keys), untyped(values))
	c.needSameLength(untyped(keys), untyped(values))
	return c.run(func() { sortByKey(c, keys, values) })
}

func sortByKey[K, V Number](c *call, keys data.Handle[K], values data.Handle[V]) {
	switch narrowKeys, narrowValues := isNarrow[K](), isNarrow[V](); {
	case narrowKeys && narrowValues:
		sortBits(c, ascending[uint32, K](), inOut[uint32](c, keys), inOut[uint32](c, values))
	case narrowKeys:
		sortBits(c, ascending[uint32, K](), inOut[uint32](c, keys), inOut[uint64](c, values))
	case narrowValues:
		sortBits(c, ascending[uint64, K](), inOut[uint64](c, keys), inOut[uint32](c, values))
	default:
		sortBits(c, ascending[uint64, K](), inOut[uint64](c, keys), inOut[uint64](c, values))
	}
}

const digitBits = 8

// sortBits sorts data that has no gaps. The passes go to a copy and back, and there is an even number of them.
func sortBits[K, V kernels.Bits](c *call, order kernels.Order[K], keys data.Handle[K], values data.Handle[V]) {
	n := keys.Len()
	if n <= kernels.Few {
		submit(c, ".few", kernels.FewArgs[K, V]{Order: order, Keys: keys.InOut(), Values: values.InOut()}, kernels.SortFew[K, V], kernels.SortFewOnCores[K, V])
		return
	}
	otherKeys, otherValues := temporary[K](c, n), temporary[V](c, values.Len())
	counts, totals := data.NewScratch[int](kernels.Digits*kernels.Stripes(n)), data.NewScratch[int](kernels.Digits)
	for shift := 0; shift < reflect.TypeFor[K]().Bits(); shift += digitBits {
		submit(c, ".pass", kernels.PassArgs[K, V]{
			Order: order, Shift: uint8(shift), Keys: keys.In(), Values: values.In(), ToKeys: otherKeys.Out(), ToValues: otherValues.Out(),
			Counts: counts, Totals: totals,
		}, kernels.Pass[K, V], kernels.PassOnCores[K, V])
		keys, otherKeys = otherKeys, keys
		values, otherValues = otherValues, values
	}
}

// TopK sets values to the greatest elements of x, in descending order, and indices to where they are in x. The length of values
// says how many, and may not exceed that of x. Of equal elements the earliest comes first, and NaNs come last.
func TopK[T Number](g *runtime.Group, values data.Handle[T], indices data.Handle[int], x data.Handle[T], options ...runtime.Option) runtime.Task {
	c := begin(g, "TopK", options, untyped(values), untyped(indices))
	c.needSameLength(untyped(values), untyped(indices))
	c.need(values.Len() <= x.Len(), "data %v has too few elements to fill data %v", untyped(x), untyped(values))
	c.needApart(untyped(values), untyped(x))
	c.needApart(untyped(indices), untyped(x))
	find := topK[uint64, T]
	if isNarrow[T]() {
		find = topK[uint32, T]
	}
	return c.run(func() { find(c, values, indices, x) })
}

func topK[B kernels.Bits, T Number](c *call, values data.Handle[T], indices data.Handle[int], x data.Handle[T]) {
	order, elements := descending[B, T](), input[B](c, x)
	found, places := output[B](c, values), output[int](c, indices)
	if k := values.Len(); 0 < k && k <= kernels.MostKept && keepsToCores(c, ".narrow", kernels.Narrow[B], kernels.NarrowOnCores[B]) {
		heaps := data.NewScratch[kernels.Kept[B]](k * kernels.Heaps(x.Len(), k))
		submit(c, ".heap", kernels.SelectFewArgs[B]{Order: order, X: elements.In(), Values: found.Out(), Indices: places.Out(), Heaps: heaps}, kernels.SelectFew[B])
		return
	}
	cut := temporary[kernels.Cut[B]](c, 1)
	runtime.Fill(c.g, cut, kernels.Cut[B]{Ties: values.Len()}, c.options...)
	least := temporary[B](c, kernels.Blocks(x.Len()))
	runtime.Fill(c.g, least, 0, c.options...)
	for shift := reflect.TypeFor[B]().Bits() - digitBits; shift >= 0; shift -= digitBits {
		submit(c, ".narrow", kernels.NarrowArgs[B]{Order: order, Shift: uint8(shift), X: elements.In(), Cut: cut.InOut(), Least: least.InOut()}, kernels.Narrow[B], kernels.NarrowOnCores[B])
	}
	tiles := kernels.Tiles(x.Len())
	submit(c, ".gather", kernels.GatherArgs[B]{
		Order: order, X: elements.In(), Cut: cut.In(), Least: least.In(), Values: found.Out(), Indices: places.Out(),
		Before: data.NewScratch[int](tiles), TiesBefore: data.NewScratch[int](tiles),
	}, kernels.Gather[B], kernels.GatherOnCores[B])
	sortBits(c, order, found, as[uint64](places))
}
