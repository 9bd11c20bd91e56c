package kernels

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

// On the cores, selecting a few elements takes one pass. Each stripe keeps its best so far in a heap, whose root is
// the one that comes last, and nearly every element is only compared with that.

// MostKept is the most elements that SelectFew is good for.
const MostKept = 1024

// Kept is an element in a heap.
type Kept[B Bits] struct {
	Key   B
	Index int
}

func (k Kept[B]) comesBefore(other Kept[B]) bool {
	return k.Key < other.Key || k.Key == other.Key && k.Index < other.Index
}

// Heaps returns how many stripes share the selection of k elements of n. Each has at least k.
func Heaps(n, k int) int { return max(1, min(64, n/max(1<<16, 256*k))) }

// SelectFewArgs sets Values, which is not empty, to the first elements of X in an order, and Indices to where they are.
type SelectFewArgs[B Bits] struct {
	Order   Order[B]
	X       data.In[B]
	Values  data.Out[B]
	Indices data.Out[int]
	// Heaps has as many elements as Values for each stripe.
	Heaps data.Scratch[Kept[B]]
}

// SelectFew returns the kernel.
func SelectFew[B Bits]() codelet.Impl[SelectFewArgs[B]] { return selectFewKernel[B]() }

//starling:kernel cores uint32 uint64
func selectFew[B Bits](r par.Range, a SelectFewArgs[B]) {
	x, values, indices, heaps := a.X.Slice(), a.Values.Slice(), a.Indices.Slice(), a.Heaps.Slice()
	k := len(values)
	stripes := len(heaps) / k
	for stripe := range r.Each(stripes) {
		from, to := len(x)*stripe/stripes, len(x)*(stripe+1)/stripes
		heap, order := heaps[stripe*k:][:k], a.Order
		for i := k - 1; i >= 0; i-- {
			sink(heap, i, Kept[B]{order.Key(x[from+i]), from + i})
		}
		last := heap[0].Key
		for i, element := range x[from+k : to] {
			if key := order.Key(element); key < last {
				sink(heap, 0, Kept[B]{key, from + k + i})
				last = heap[0].Key
			}
		}
	}
	heap := heaps[:k]
	for _, other := range heaps[k:] {
		if other.comesBefore(heap[0]) {
			sink(heap, 0, other)
		}
	}
	for i := k - 1; i >= 0; i-- {
		values[i], indices[i] = x[heap[0].Index], heap[0].Index
		if i > 0 {
			sink(heap[:i], 0, heap[i])
		}
	}
}

// sink puts an element in the place of one of a heap's, and moves it down until nothing below it comes later.
func sink[B Bits](heap []Kept[B], at int, element Kept[B]) {
	for child := 2*at + 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && heap[child].comesBefore(heap[child+1]) {
			child++
		}
		if !element.comesBefore(heap[child]) {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = element
}
