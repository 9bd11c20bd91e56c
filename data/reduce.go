package data

import (
	"context"
	"math"
	"reflect"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// Reduce is an argument that many tasks contribute to at the same time. Each gets a
// private copy, which holds the reducer's identity or other tasks' contributions, and
// must combine its own with what is there. Whatever uses the data next finds its earlier
// contents combined with every copy, in no particular order.
type Reduce[T any] struct {
	_ [0]access.Reduce
	elements[T]
	reducer Reducer[T]
}

// Reduce returns an access that contributes to the data, which must have contents.
func (h Handle[T]) Reduce(r Reducer[T]) Reduce[T] {
	return Reduce[T]{elements: elements[T]{ref: h.ref()}, reducer: r}
}

// Reducer combines contributions, element by element. Use [Sum], [Min], [Max] or codelet.NewReducer.
type Reducer[T any] spec.TypedReducer[T]

// Fold is the signature of a reducer's codelet, which combines each element of From with that of Into.
type Fold[T any] struct {
	Into InOut[T]
	From In[T]
}

// Number is an integer or a float.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Sum returns the reducer that adds, on every back end. It also takes complex numbers.
func Sum[T Number | ~complex64 | ~complex128]() Reducer[T] {
	return builtin(device.Sum, 0, func(a, b T) T { return a + b })
}

// Min returns the reducer that keeps the least, or a NaN, on every back end.
func Min[T Number]() Reducer[T] {
	_, greatest := bounds[T]()
	return builtin(device.Min, greatest, func(a, b T) T { return min(a, b) })
}

// Max returns the reducer that keeps the greatest, or a NaN, on every back end.
func Max[T Number]() Reducer[T] {
	least, _ := bounds[T]()
	return builtin(device.Max, least, func(a, b T) T { return max(a, b) })
}

// builtins maps an element type to its reducer, for each operation, because only tasks with the same one share copies.
var builtins = map[device.FoldOp]*sync.Map{device.Sum: {}, device.Min: {}, device.Max: {}}

func builtin[T any](op device.FoldOp, identity T, combine func(a, b T) T) Reducer[T] {
	r, found := builtins[op].Load(reflect.TypeFor[T]())
	if !found {
		r, _ = builtins[op].LoadOrStore(reflect.TypeFor[T](), elementwise(op, identity, combine))
	}
	return r.(Reducer[T])
}

func bounds[T Number]() (least, greatest T) {
	switch zero := reflect.ValueOf(least); {
	case zero.CanFloat():
		return T(math.Inf(-1)), T(math.Inf(1))
	case zero.CanInt():
		least = T(int64(-1) << (zero.Type().Bits() - 1))
	}
	return least, least - 1
}

func elementwise[T any](op device.FoldOp, identity T, combine func(a, b T) T) Reducer[T] {
	fold := func(_ context.Context, f Fold[T]) error {
		into, from := f.Into.Strided(), f.From.Slice()
		for at, n := range f.Into.ref.View.Runs() {
			for i, given := range from[:n] {
				into[at+i] = combine(into[at+i], given)
			}
			from = from[n:]
		}
		return nil
	}
	c := spec.Define("data."+string(op), []spec.Impl[Fold[T]]{spec.FuncImpl(fold, false)})
	return Reducer[T](spec.NewReducer(identity, c.Codelet(), op))
}
